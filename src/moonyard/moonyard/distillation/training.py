"""The stages of a course: the recording, and then each round of DAgger."""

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
from moonyard.agents.student.weights import FILE_NAME, Header
from moonyard.distillation.course import Course
from moonyard.distillation.dagger import Tutor
from moonyard.distillation.examples import Example, Pool
from moonyard.distillation.losses import loss, mark
from moonyard.errors import MoonyardError
from moonyard.folders import replace_file
from moonyard.seed import Seed
from moonyard.workers.executor import Executor

LEARNING_RATE, WARM_UP, DECAY = 4e-3, 100, 0.02
SAVE_PERIOD = 20.0
"""Seconds of training that an interruption can cost."""
TIMEOUT = 600.0

Report = Callable[[str, int, int], None]
"""Hears what is being done, and how many of how many."""


class Training:
    """Each step's batch follows from its number, so a run that was cut ends as a whole one does."""

    def __init__(self, course: Course, folder: Path, executor: Executor, report: Report) -> None:
        self._course, self._plan, self._folder = course, course.plan, folder
        self._executor, self._report = executor, report
        self._encoder = load_encoder(self._plan.encoder)
        camera = course.yard.robot.settings.sensors.surround_camera
        assert camera is not None
        header = Header(
            encoder=self._plan.encoder,
            width=self._encoder.width,
            camera=camera,
            origin=course.summary(),
            **course.senses,
        )
        torch.manual_seed(self._plan.seed)
        self.network = Network(header)
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.99), weight_decay=DECAY, fused=True
        )
        self._step = 0
        self.stages: list[dict[str, Any]] = []
        """The figures of each that has ended."""
        self._checkpoint = folder / checkpoint.FILE_NAME
        if self._checkpoint.exists():
            checkpoint.read_checkpoint(self._checkpoint, self._restore)

    def run(self) -> None:
        if len(self.stages) > self._plan.rounds:
            self._save()
            return
        pool, unseen = Pool(), Pool()
        self._add(unseen, list(self._course.examples("validation")))
        for stage in range(self._plan.rounds + 1):
            examples = self._collect(stage) if stage else list(self._course.examples("train"))
            self._add(pool, examples)
            if stage < len(self.stages):
                continue
            self._descend(pool, stage)
            successes = sum(example.outcome == "success" for example in examples)
            self.stages.append(
                {
                    "driver": "student" if stage else "recording",
                    "episodes": len(examples),
                    "success_rate": round(successes / len(examples), 4),
                    "steps": self._step,
                    **(mark(self.network, unseen)._asdict() if unseen.examples else {}),
                }
            )
            self._save()

    def _add(self, pool: Pool, examples: Sequence[Example]) -> None:
        if examples:
            pool.add(examples, self._encoder([example.instruction for example in examples]))

    def _descend(self, pool: Pool, stage: int) -> None:
        plan, saved = self._plan, time.monotonic()
        while self._step < plan.steps_by(stage):
            cooling = (1 + math.cos(math.pi * self._step / plan.steps)) / 2
            rate = LEARNING_RATE * min((self._step + 1) / WARM_UP, cooling)
            self._optimizer.param_groups[0]["lr"] = rate
            self._optimizer.zero_grad()
            loss(self.network, pool, Seed(plan.seed).child("batch", self._step).rng()).backward()
            for part in self.network.children():
                torch.nn.utils.clip_grad_norm_(part.parameters(), 1.0, error_if_nonfinite=True)
            self._optimizer.step()
            self._step += 1
            self._report("Training", self._step, plan.steps)
            if time.monotonic() > saved + SAVE_PERIOD:
                self._save()
                saved = time.monotonic()

    def _collect(self, stage: int) -> list[Example]:
        """Each episode is kept as it ends. Once the round has been learned from, none is added."""
        paths = {
            seed: self._folder / f"round{stage}/{seed}.npz" for seed in self._plan.seeds(stage)
        }
        due = [seed for seed, path in paths.items() if not path.exists()]
        if due and len(self.stages) == stage and self._step == self._plan.steps_by(stage - 1):
            tutor = f"{Tutor.__module__}:Tutor", (self._course.blueprint, self.network.weights())
            with closing(self._executor.map(*tutor, due, TIMEOUT)) as played:
                for done, (seed, example) in enumerate(played, len(paths) - len(due) + 1):
                    if example:
                        replace_file(paths[seed], example.to_bytes())
                    self._report(f"Round {stage}", done, len(paths))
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
