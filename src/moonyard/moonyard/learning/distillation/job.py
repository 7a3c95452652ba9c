"""The settings and inputs of a distillation job, which are validated without importing torch."""

import warnings
from collections import Counter
from contextlib import AbstractContextManager, closing
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from moonyard import storage
from moonyard.agents.student.agent import motion_spans
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import (
    CELL,
    IMAGE_ENCODER,
    MAX_CATEGORIES,
    SURROUND,
    Category,
    Name,
)
from moonyard.config import Config, Document
from moonyard.datasets import open_dataset
from moonyard.datasets.recording.episode import Episode
from moonyard.envs.factory import EnvFactory
from moonyard.errors import MoonyardError
from moonyard.seed import HELD_OUT, SEED_LIMIT, Seed
from moonyard.storage.folders import RunFolder
from moonyard.tasks import Push, PushV1

FORMAT, VERSION, DEPTH_VERSION = "moonyard-distillation", 2, 1
FOR_TRAINING = dict.fromkeys(("wordings", "pairs", "kinds"), "training") | {"misleading": False}
RECORD = "--observations visual --cameras body_rgb --image-size 128 --action-repeat 3"


class DistillSettings(Config):
    steps: Annotated[int, Field(ge=1, le=10**8)]
    rounds: Annotated[int, Field(ge=0, le=100)]
    episodes: Annotated[int, Field(ge=1, le=100_000)]
    """The number of episodes in each DAgger round."""
    encoder: Name
    image_encoder: Name | None = None
    """None stands for the depth student if the recording suits it, and otherwise for the default."""
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] = 0

    def seeds(self, stage: int) -> list[int]:
        """Return the world seeds of a DAgger round. They are never those of a suite."""
        return [Seed(self.seed).child("dagger", stage).episode(k + 1) for k in range(self.episodes)]


class DistillJob:
    def __init__(
        self, path: Path, settings: DistillSettings, remote: bool = False, **changes: Any
    ) -> None:
        """Validate the job. `changes` sets another engine, scenario or robot for DAgger rounds."""
        self.dataset = dataset = open_dataset(path)
        with closing(dataset.make_env(**changes)) as env:
            core = env.get_wrapper_attr("core")
        images = core.observe.camera_observer
        cameras = [k for k in images.cameras if f"{k}_rgb" in images.keys] if images else []
        if not (cameras := [name for name in cameras if name != "scene"]):
            raise MoonyardError(
                f"{path}: has no colours from a robot's camera. Record with: {RECORD}"
            )
        panorama = {f"{SURROUND}_rgb", f"{SURROUND}_depth"}
        suits_depth = dataset.env_id == "moonyard/Push-v0" and panorama <= images.keys
        self.is_depth = suits_depth and settings.image_encoder is None
        if not (self.is_depth or settings.image_encoder):
            settings = settings.model_copy(update={"image_encoder": IMAGE_ENCODER})
        self.settings, self.camera = settings, SURROUND if self.is_depth else cameras[0]
        if len(cameras) > 1 and not self.is_depth:
            warnings.warn(
                f"{path}: a student learns from one camera, '{self.camera}'.", stacklevel=1
            )
        senses = dataset.manifest.senses
        self.senses = {"image_size": senses.image_size, "action_repeat": senses.action_repeat}
        self.engine = changes.get("engine") or dataset.manifest.engine
        self.env_factory, self.core = EnvFactory.validate(
            remote,
            task=core.spec,
            engine=self.engine,
            scenario=core.scenario,
            robot=core.robot,
            observations="visual",
            cameras=[self.camera if self.is_depth else f"{self.camera}_rgb"],
            **self.senses,
        )
        self._check_recording()
        self._check_robot()
        if not self.is_depth:
            self._check_task()

    def _check_recording(self) -> None:
        path, size = self.dataset.path, self.senses["image_size"]
        step, least, most = (4, 8, 256) if self.is_depth else (CELL, 4 * CELL, 512)
        if size % step or not least <= size <= most:
            raise MoonyardError(
                f"{path}: needs an --image-size that is a multiple of {step}, from {least} to {most}."
            )
        training = self.dataset.split("train").entries
        if not any(entry.steps for entry in training):
            raise MoonyardError(f"{path}: has no episode in its train split. Record more.")
        if any(entry.seed in HELD_OUT for entry in training):
            raise MoonyardError(f"{path}: holds a suite's worlds. Record from another --seed.")
        if not issubclass(self.core.task, Push | PushV1):
            return
        recorded = Document.parse(self.dataset.manifest.scenario, str(path))
        for scenario in recorded, self.core.scenario.document:
            task = scenario.tree.get("task")
            for key, usual in FOR_TRAINING.items():
                if isinstance(task, dict) and task.get(key, usual) != usual:
                    raise MoonyardError(
                        f"{path}: task.{key} is set, in the recording or for the rounds, "
                        "and is for scoring only. Leave it out."
                    )

    def _check_robot(self) -> None:
        robot, recorded = self.core.robot, self.dataset.manifest.surround_camera
        if self.camera == SURROUND and robot.settings.sensors.surround_camera != recorded:
            raise MoonyardError(
                f"robot: needs the sensors.surround_camera that {self.dataset.path} was recorded with."
            )
        if not (robot.is_driven and len(robot.controls) == 2):
            raise MoonyardError(f"robot: a student learns only to drive, and {robot.summary}.")

    def _check_task(self) -> None:
        core, path = self.core, self.dataset.path
        if self.settings.rounds and core.spec.expert is None:
            raise MoonyardError(f"--rounds: {core.spec.env_id} has no expert. Give --rounds 0.")
        first = next(filter(len, self.dataset.split("train")))
        if not first.referents:
            raise MoonyardError(
                f"{path}: has no referents, from which a student learns to see. Record it again, "
                "with a task that defines `referents`."
            )
        motion_spans(core.task, core.robot)
        manifest = self.dataset.manifest
        if not core.robot.digest().matches(manifest.robot_digest, manifest.moonyard):
            raise MoonyardError(
                f"robot: should be the one that {path} was recorded with, unchanged."
            )
        Viewpoint.of(core.robot, self.camera, self.senses["image_size"])
        if len(self.categories) > MAX_CATEGORIES:
            raise MoonyardError(f"{path}: has over {MAX_CATEGORIES} categories of referent.")

    @cached_property
    def categories(self) -> tuple[Category, ...]:
        """The categories of the train split's referents."""
        counts, named = [], set()
        for episode in filter(len, self.dataset.split("train")):
            with self.learning_from(episode):
                kinds = episode.referents["categories"]
                counts.append(Counter(kinds.tolist()))
                named |= set(kinds[(episode.referents["instructions"] != "").any(1)].tolist())
        return tuple(
            Category(name=k, is_single=all(one[k] == 1 for one in counts), is_named=k in named)
            for k in sorted(set().union(*counts))
        )

    def learning_from(self, episode: Episode) -> AbstractContextManager[None]:
        """Return a context that turns an error from a damaged episode into a MoonyardError."""
        verdict = f"seed {episode.seed} cannot be learned from"
        return storage.refusing(self.dataset.path, "Record it again.", verdict)

    def summary(self) -> dict[str, Any]:
        """Return a description that is equal for two jobs that would train the same student."""
        entries = self.dataset.split("train").entries
        return {
            "plan": self.settings.model_dump(exclude_none=True),
            "engine": self.engine,
            "recorded_episodes": len(entries),
            "recording_digest": storage.digest([entry.files for entry in entries]),
            "robot_digest": self.core.robot.digest(),
            "scenario_digest": self.core.scenario.digest(),
        }

    def open_folder(self, path: Path) -> RunFolder:
        """Open a new output folder, or one from an earlier run of the same job."""
        stamp = storage.stamp(FORMAT, DEPTH_VERSION if self.is_depth else VERSION)
        return RunFolder(path, {**stamp, **self.summary()})
