"""The folder of a training run."""

from pathlib import Path

from moonyard import storage
from moonyard.agents.checkpoint import FILE_NAME
from moonyard.learning.rl.settings import TrainSettings
from moonyard.storage import folders
from moonyard.tasks.registry import find_task
from moonyard.world import Scenario

FORMAT, VERSION = "moonyard-training", 1
DIGESTED = ("recipe.scenario", "recipe.overrides", "recipe.robot")
"""Keys that may differ when a run is resumed, since their digests are compared instead."""


class TrainingFolder(folders.RunFolder):
    def __init__(self, path: Path, settings: TrainSettings, scenario: Scenario) -> None:
        spec = find_task(settings.env)
        robot = spec.load_robot(settings.robot)
        digests: dict[str, str] = {
            "scenario_digest": scenario.digest(),
            "robot_digest": robot.digest(),
        }
        if code := spec.code_digests():
            digests["task_digest"] = storage.digest(code)
        manifest = {**storage.stamp(FORMAT, VERSION), "recipe": settings, **digests}
        super().__init__(path, manifest, DIGESTED)
        self.checkpoint = self.path / FILE_NAME
