"""The stages of distillation: training on the recording, and then each round of DAgger."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import torch

from moonyard.agents import checkpoint
from moonyard.agents.student.network import Network
from moonyard.agents.student.sentences import load_encoder
from moonyard.agents.student.weights import FILE_NAME, StudentHeader
from moonyard.errors import MoonyardError
from moonyard.learning.distillation.dagger import DaggerWorker, example_file
from moonyard.learning.distillation.examples import Example, TrainingBuffer
from moonyard.learning.distillation.job import DistillJob
from moonyard.learning.distillation.losses import loss, validation_metrics
from moonyard.runtime.jobs import SeedJob
from moonyard.runtime.workers.executor import Executor
from moonyard.seed import Seed
from moonyard.storage.folders import replace_file
from moonyard.storage.result_log import ResultLog

LEARNING_RATE, WARM_UP, DECAY = 4e-3, 100, 0.02
SAVE_PERIOD = 20.0
"""Seconds between checkpoints, which is the most training that an interruption can lose."""
ROUNDS_LOG = "rounds.jsonl"

Report = Callable[[str, int, int], None]
"""A progress callback. It takes a label, the number of items done, and the total."""


class StudentTrainer:
    """Trains a student, stage by stage.

    Each batch is seeded by its step number, so a resumed run gives the same result as an
    uninterrupted one.
    """

    def __init__(self, job: DistillJob, folder: Path, executor: Executor, report: Report) -> None:
        self._job, self._settings, self._folder = job, job.settings, folder
        self._executor, self._report = executor, report
        self._encoder = load_encoder(self._settings.encoder)
        camera = job.core.robot.settings.sensors.surround_camera
        assert camera is not None
        header = StudentHeader(
            encoder=self._settings.encoder,
            width=self._encoder.width,
            camera=camera,
            control_rate=job.core.control_rate,
            origin=job.summary(),
            **job.senses,
        )
        torch.manual_seed(self._settings.seed)
        self.network = Network(header)
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.99), weight_decay=DECAY, fused=True
        )
        self._step = 0
        self.stages: list[dict[str, Any]] = []
        """The metrics of each finished stage."""
        self._checkpoint = folder / checkpoint.FILE_NAME
        if self._checkpoint.exists():
            checkpoint.read_checkpoint(self._checkpoint, self._restore)

    def run(self) -> None:
        if len(self.stages) > self._settings.rounds:
            self._save()
            return
        buffer, unseen = TrainingBuffer(), TrainingBuffer()
        self._add(unseen, list(self._job.examples("validation")))
        for stage in range(self._settings.rounds + 1):
            examples = self._collect(stage) if stage else list(self._job.examples("train"))
            self._add(buffer, examples)
            if stage < len(self.stages):
                continue
            self._descend(buffer, stage)
            successes = sum(example.outcome == "success" for example in examples)
            self.stages.append(
                {
                    "driver": "student" if stage else "recording",
                    "episodes": len(examples),
                    "success_rate": round(successes / len(examples), 4),
                    "steps": self._step,
                    **(
                        validation_metrics(self.network, unseen)._asdict()
                        if unseen.examples
                        else {}
                    ),
                }
            )
            self._save()

    def _add(self, buffer: TrainingBuffer, examples: Sequence[Example]) -> None:
        if examples:
            buffer.add(examples, self._encoder([example.instruction for example in examples]))

    def _descend(self, buffer: TrainingBuffer, stage: int) -> None:
        """Take gradient steps until the end of a stage."""
        settings, saved = self._settings, time.monotonic()
        while self._step < settings.steps_by(stage):
            cooling = (1 + math.cos(math.pi * self._step / settings.steps)) / 2
            rate = LEARNING_RATE * min((self._step + 1) / WARM_UP, cooling)
            self._optimizer.param_groups[0]["lr"] = rate
            self._optimizer.zero_grad()
            loss(
                self.network, buffer, Seed(settings.seed).child("batch", self._step).rng()
            ).backward()
            for part in self.network.children():
                torch.nn.utils.clip_grad_norm_(part.parameters(), 1.0, error_if_nonfinite=True)
            self._optimizer.step()
            self._step += 1
            self._report("Training", self._step, settings.steps)
            if time.monotonic() > saved + SAVE_PERIOD:
                self._save()
                saved = time.monotonic()

    def _collect(self, stage: int) -> list[Example]:
        """Run a DAgger round's missing episodes, and return all of its examples.

        Each episode is saved when it ends. None is added once training on the round has started.
        """
        paths = {
            seed: self._folder / example_file(stage, seed) for seed in self._settings.seeds(stage)
        }
        if len(self.stages) == stage and self._step == self._settings.steps_by(stage - 1):
            # Version 0.1.0 writes the files but no log, so the files decide which seeds are done.
            due = [seed for seed, path in paths.items() if not path.exists()]
            arguments = self._job.env_factory, self.network.weights(), stage
            with closing(ResultLog(self._folder, ROUNDS_LOG)) as log:
                # Seeds that give no episode are not logged, so a resumed round meets them in a row.
                job = SeedJob(log, due, max_errors=len(due) + 1)
                with closing(job.run(DaggerWorker.source(self._executor, *arguments))) as finished:
                    for _ in finished:
                        self._report(f"Round {stage}", len(paths) - job.missing, len(paths))
        if examples := [Example.load(path) for path in paths.values() if path.exists()]:
            return examples
        raise MoonyardError(f"round {stage}: has no episode. Try the scenario with `moonyard run`.")

    def _save(self) -> None:
        parts = {"network": self.network.state_dict(), "optimizer": self._optimizer.state_dict()}
        progress = {"step": self._step, "stages": self.stages}
        checkpoint.write_checkpoint(self._checkpoint, parts | progress)
        replace_file(self._folder / FILE_NAME, self.network.weights().to_bytes())

    def _restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        checkpoint.check_optimizer(self._optimizer)
        self._step, self.stages = int(state["step"]), list(map(dict, state["stages"]))
