"""The settings and inputs of a distillation job, which are validated without importing torch."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from moonyard import storage
from moonyard.agents.student.weights import CAMERA
from moonyard.config import Config, Document
from moonyard.datasets import open_dataset
from moonyard.envs.factory import EnvFactory
from moonyard.errors import MoonyardError
from moonyard.learning.distillation.examples import Example
from moonyard.seed import HELD_OUT, SEED_LIMIT, Seed
from moonyard.storage.folders import RunFolder

FORMAT, VERSION = "moonyard-distillation", 1
FOR_TRAINING = {"wordings": "training", "pairs": "training", "misleading": False}
RECORD = (
    "moonyard record Push-v0 --observations visual --cameras surround --image-size 32 "
    "--action-repeat 5 --out DIR"
)


class DistillSettings(Config):
    steps: Annotated[int, Field(ge=1, le=10**8)]
    """Gradient steps: half before the first DAgger round, and the rest divided among the rounds."""
    rounds: Annotated[int, Field(ge=0, le=100)]
    episodes: Annotated[int, Field(ge=1, le=100_000)]
    """The number of episodes in each DAgger round."""
    encoder: Annotated[str, Field(max_length=500)]
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] = 0

    def steps_by(self, stage: int) -> int:
        """Return the total gradient steps by the end of a stage. Stage 0 uses the recording."""
        share = (self.rounds + stage) / (2 * self.rounds) if self.rounds else 1
        return round(self.steps * share)

    def seeds(self, stage: int) -> list[int]:
        """Return the world seeds of a DAgger round. They are never those of a suite."""
        return [Seed(self.seed).child("dagger", stage).episode(k + 1) for k in range(self.episodes)]


class DistillJob:
    def __init__(
        self, path: Path, settings: DistillSettings, remote: bool = False, **changes: Any
    ) -> None:
        """Validate the job. `changes` sets another engine, scenario or robot for DAgger rounds."""
        self.settings, self._dataset = settings, open_dataset(path)
        dataset, senses = self._dataset, self._dataset.manifest.senses
        if dataset.env_id != "moonyard/Push-v0" or CAMERA not in (senses.cameras or ()):
            raise MoonyardError(f"{path}: is not of Push with the {CAMERA} camera. Run: {RECORD}")
        if senses.image_size % 4 or senses.image_size > 256:
            raise MoonyardError(
                f"{path}: needs an --image-size that is a multiple of 4, up to 256."
            )
        training = dataset.split("train").entries
        if not any(entry.steps for entry in training):
            raise MoonyardError(f"{path}: has no episode in its train split. Record more.")
        if any(entry.seed in HELD_OUT for entry in training):
            raise MoonyardError(f"{path}: holds a suite's worlds. Record from another --seed.")
        with closing(dataset.make_env(**changes)) as env:
            core = env.get_wrapper_attr("core")
        for scenario in (
            Document.parse(dataset.manifest.scenario, str(path)),
            core.scenario.document,
        ):
            task = scenario.tree.get("task")
            for key, usual in FOR_TRAINING.items():
                if isinstance(task, dict) and task.get(key, usual) != usual:
                    raise MoonyardError(
                        f"{path}: task.{key} is set, in the recording or for the rounds, "
                        "and is for scoring only. Leave it out."
                    )
        if core.robot.settings.sensors.surround_camera != dataset.manifest.surround_camera:
            raise MoonyardError(
                f"robot: needs the sensors.surround_camera that {path} was recorded with."
            )
        if len(core.robot.controls) > 2:
            raise MoonyardError(f"robot: a student learns only to drive, and {core.robot.summary}.")
        self.engine = changes.get("engine") or dataset.manifest.engine
        self.senses = {"image_size": senses.image_size, "action_repeat": senses.action_repeat}
        self.env_factory, self.core = EnvFactory.validate(
            remote,
            task="push",
            engine=self.engine,
            scenario=core.scenario,
            robot=core.robot,
            observations="visual",
            cameras=[CAMERA],
            **self.senses,
        )

    def examples(self, split: str) -> Iterator[Example]:
        for one in self._dataset.split(split):
            verdict = f"seed {one.seed} cannot be learned from"
            with storage.refusing(self._dataset.path, "Record it again.", verdict):
                if len(one):
                    yield Example.of(
                        one.instruction, one.outcome, one.channels, one.truth, one.actions
                    )

    def summary(self) -> dict[str, Any]:
        """Return a description that is equal for two jobs that would train the same student."""
        entries = self._dataset.split("train").entries
        return {
            "plan": self.settings,
            "engine": self.engine,
            "recorded_episodes": len(entries),
            "recording_digest": storage.digest([entry.files for entry in entries]),
            "robot_digest": self.core.robot.digest(),
            "scenario_digest": self.core.scenario.digest(),
        }

    def open_folder(self, path: Path) -> RunFolder:
        """Open a new output folder, or one from an earlier run of the same job."""
        return RunFolder(path, {**storage.stamp(FORMAT, VERSION), **self.summary()})
