"""The folder of a training run."""

from pathlib import Path

from moonyard import folders, stored
from moonyard.agents.checkpoint import FILE_NAME
from moonyard.learn.recipe import Recipe
from moonyard.robots import load_robot
from moonyard.tasks import find_task
from moonyard.world import Scenario

FORMAT, VERSION = "moonyard-training", 1
DIGESTED = ("recipe.scenario", "recipe.overrides", "recipe.robot")
"""These may be written another way when a run is resumed, since the digests hold their meaning."""


class RunFolder(folders.RunFolder):
    def __init__(self, path: Path, recipe: Recipe, scenario: Scenario) -> None:
        robot = load_robot(recipe.robot or find_task(recipe.task).robot)
        digests = {"scenario_digest": scenario.digest(), "robot_digest": robot.digest()}
        settings = {**stored.stamp(FORMAT, VERSION), "recipe": recipe, **digests}
        super().__init__(path, settings, DIGESTED)
        self.checkpoint = self.path / FILE_NAME
