"""The folder of a training run."""

from pathlib import Path

from moonyard import folders, stored
from moonyard.agents.checkpoint import FILE_NAME
from moonyard.learn.recipe import Recipe
from moonyard.robots import load_robot
from moonyard.tasks import find_task
from moonyard.world import Scenario

FORMAT, VERSION = "moonyard-training", 1


class RunFolder(folders.RunFolder):
    def __init__(self, path: Path, recipe: Recipe, scenario: Scenario) -> None:
        robot = load_robot(recipe.robot or find_task(recipe.task).robot)
        digests = {"scenario_digest": scenario.digest(), "robot_digest": robot.digest()}
        super().__init__(path, {**stored.stamp(FORMAT, VERSION), "recipe": recipe, **digests})
        self.checkpoint = self.path / FILE_NAME
