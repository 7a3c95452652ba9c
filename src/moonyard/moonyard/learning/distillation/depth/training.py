"""The stages of a depth student's training. Half of the steps come before the first round."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from moonyard.agents.student.depth.network import DepthNetwork
from moonyard.agents.student.weights import DepthHeader
from moonyard.learning.distillation.dagger import DaggerWorker
from moonyard.learning.distillation.depth.examples import Example, TrainingBuffer
from moonyard.learning.distillation.depth.losses import loss, validation_metrics
from moonyard.learning.distillation.trainer import Trainer

DECAY = 0.02


class DepthWorker(DaggerWorker):
    def row(self, observation: Any) -> Any:
        robot_episode = self._env.robot_episode
        return observation, robot_episode.task.observe(robot_episode.now)

    def pack(self, rows: Sequence[Any], labels: np.ndarray) -> bytes:
        (seen, truth), ended = zip(*rows, strict=True), self._env.robot_episode
        columns = {key: np.array([one[key] for one in seen]) for key in seen[0]}
        words = ended.task.instruction, str(ended.outcome)
        return Example.of(*words, columns, np.array(truth), labels).to_bytes()


class DepthTrainer(Trainer):
    learning_rate = 4e-3

    def build(self) -> None:
        job = self.job
        camera = job.core.robot.settings.sensors.surround_camera
        assert camera is not None
        header = DepthHeader(
            encoder=self.settings.encoder,
            width=self._encoder.width,
            camera=camera,
            control_rate=job.core.control_rate,
            origin=job.summary(),
            **job.senses,
        )
        self.network = DepthNetwork(header)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.99), weight_decay=DECAY, fused=True
        )

    def steps_by(self, stage: int) -> int:
        rounds = self.settings.rounds
        return round(self.settings.steps * ((rounds + stage) / (2 * rounds) if rounds else 1))

    def train(self) -> None:
        buffer, unseen = TrainingBuffer(), TrainingBuffer()
        self.add(unseen, self.recorded("validation"))
        for stage in range(self.settings.rounds + 1):
            paths = self.collect(stage, DepthWorker) if stage else []
            examples = list(map(Example.load, paths)) if stage else self.recorded("train")
            self.add(buffer, examples)
            if stage >= len(self.stages):
                self.descend(self.steps_by(stage), partial(loss, self.network, buffer))
                metrics = (
                    validation_metrics(self.network, unseen)._asdict() if unseen.examples else {}
                )
                self.finish_stage([example.outcome for example in examples], metrics)

    def recorded(self, split: str) -> list[Example]:
        examples = []
        for one in filter(len, self.job.dataset.split(split)):
            with self.job.learning_from(one):
                arrays = one.channels, one.truth, one.actions
                examples.append(Example.of(one.instruction, one.outcome, *arrays))
        return examples

    def add(self, buffer: TrainingBuffer, examples: Sequence[Example]) -> None:
        if examples:
            buffer.add(examples, self._encoder([example.instruction for example in examples]))
