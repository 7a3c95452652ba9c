"""What the training of both kinds of student shares: gradient steps, DAgger rounds and resuming."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch

from moonyard.agents import checkpoint
from moonyard.agents.student.sentences import load_encoder
from moonyard.agents.student.weights import FILE_NAME
from moonyard.errors import MoonyardError
from moonyard.learning.distillation.dagger import DaggerWorker, example_file
from moonyard.learning.distillation.job import DistillJob
from moonyard.runtime.jobs import SeedJob
from moonyard.runtime.workers.executor import Executor
from moonyard.seed import Seed
from moonyard.storage.folders import replace_file
from moonyard.storage.result_log import ResultLog

SAVE_PERIOD = 20.0
"""Seconds between checkpoints, which is the most training that an interruption can lose."""
WARM_UP = 100
"""The gradient steps over which the learning rate rises."""
ROUNDS_LOG = "rounds.jsonl"

Report = Callable[[str, int, int], None]
"""A progress callback. It takes a label, the number of items done, and the total."""


class Trainer(ABC):
    """Trains a student, stage by stage. Stage 0 uses the recording, and each later one is a round.

    Each batch is seeded by its step number, so on a CPU a resumed run gives the same result as an
    uninterrupted one.
    """

    learning_rate: float
    """The peak rate. The `share` of a group of parameters scales it."""
    network: Any
    optimizer: torch.optim.Optimizer

    def __init__(self, job: DistillJob, folder: Path, executor: Executor, report: Report) -> None:
        self.job, self.settings, self.report = job, job.settings, report
        self._folder, self._executor = folder, executor
        self._encoder = load_encoder(self.settings.encoder)
        torch.manual_seed(self.settings.seed)
        self.build()
        self.step = 0
        self.stages: list[dict[str, Any]] = []
        """The metrics of each finished stage."""
        self._checkpoint = folder / checkpoint.FILE_NAME
        if self._checkpoint.exists():
            checkpoint.read_checkpoint(self._checkpoint, self._restore)

    @abstractmethod
    def build(self) -> None:
        """Create `network` and `optimizer`."""

    @abstractmethod
    def train(self) -> None:
        """Do the stages that are not in `stages`."""

    @abstractmethod
    def steps_by(self, stage: int) -> int:
        """Return the total gradient steps by the end of a stage."""

    def run(self) -> None:
        if len(self.stages) > self.settings.rounds:
            self._save()
        else:
            self.train()

    def descend(self, until: int, loss: Callable[[np.random.Generator], torch.Tensor]) -> None:
        """Take gradient steps until there have been `until` in all."""
        saved = time.monotonic()
        while self.step < until:
            for group in self.optimizer.param_groups:
                group["lr"] = self._rate() * group.get("share", 1)
            self.optimizer.zero_grad()
            loss(Seed(self.settings.seed).child("batch", self.step).rng()).backward()
            for part in self.network.children():
                torch.nn.utils.clip_grad_norm_(part.parameters(), 1.0, error_if_nonfinite=True)
            self.optimizer.step()
            self.step += 1
            self.report("Training", self.step, self.steps_by(self.settings.rounds))
            if time.monotonic() > saved + SAVE_PERIOD:
                self._save()
                saved = time.monotonic()

    def finish_stage(self, outcomes: Sequence[str], metrics: dict[str, float]) -> None:
        """Record a stage, given the outcomes of the episodes that it added."""
        self.stages.append(
            {
                "driver": "student" if self.stages else "recording",
                "episodes": len(outcomes),
                "success_rate": round(outcomes.count("success") / len(outcomes), 4),
                "steps": self.step,
                **metrics,
            }
        )
        self._save()

    def collect(self, stage: int, worker: type[DaggerWorker]) -> list[Path]:
        """Run a DAgger round's missing episodes, and return the files of all.

        Each episode is saved when it ends. None is added once training on the round has started.
        """
        paths = {
            seed: self._folder / example_file(stage, seed) for seed in self.settings.seeds(stage)
        }
        if len(self.stages) == stage and self.step == self.steps_by(stage - 1):
            # Version 0.1.0 writes the files but no log, so the files decide which seeds are done.
            due = [seed for seed, path in paths.items() if not path.exists()]
            arguments = self.job.env_factory, self.network.weights(), stage
            with closing(ResultLog(self._folder, ROUNDS_LOG)) as log:
                # Seeds that give no episode are not logged, so a resumed round meets them in a row.
                job = SeedJob(log, due, max_errors=len(due) + 1)
                with closing(job.run(worker.source(self._executor, *arguments))) as finished:
                    for _ in finished:
                        self.report(f"Round {stage}", len(paths) - job.missing, len(paths))
        if found := [path for path in paths.values() if path.exists()]:
            return found
        raise MoonyardError(f"round {stage}: has no episode. Try the scenario with `moonyard run`.")

    def _rate(self) -> float:
        """Return the learning rate, which rises and falls once in every `settings.steps` steps."""
        step = self.step % self.settings.steps
        cooling = (1 + math.cos(math.pi * step / self.settings.steps)) / 2
        return self.learning_rate * min((step + 1) / WARM_UP, cooling)

    def _save(self) -> None:
        parts = {"network": self.network.learned(), "optimizer": self.optimizer.state_dict()}
        progress = {"step": self.step, "stages": self.stages}
        checkpoint.write_checkpoint(self._checkpoint, parts | progress)
        replace_file(self._folder / FILE_NAME, self.network.weights().to_bytes())

    def _restore(self, state: dict[str, Any]) -> None:
        self.network.load(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        checkpoint.check_optimizer(self.optimizer)
        self.step, self.stages = int(state["step"]), list(map(dict, state["stages"]))
