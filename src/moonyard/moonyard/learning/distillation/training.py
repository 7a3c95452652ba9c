"""The stages of a general student's training.

The detector learns first, from the recording's images. It is then fixed, so the action network
learns from the memory's summaries, and a DAgger round needs to keep no images.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from moonyard import storage
from moonyard.agents.student.agent import motion_spans
from moonyard.agents.student.memory import Memory, Summary
from moonyard.agents.student.network import Network
from moonyard.agents.student.pretrained import DEVICE
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import StudentHeader
from moonyard.learning.distillation import losses
from moonyard.learning.distillation.clips import Clip, ImageSampler
from moonyard.learning.distillation.dagger import DaggerWorker
from moonyard.learning.distillation.trainer import Trainer

DECAY = 0.05
ENCODER_SHARE, ACTION_SHARE = 0.3, 0.6
"""The learning rates of the image encoder and of the action network, as shares of the trainer's."""


@dataclass(frozen=True, eq=False)
class Decisions:
    """One episode, as the arrays of a Summary and then the expert's actions, with a row for each step."""

    outcome: str
    columns: list[np.ndarray]

    @classmethod
    def of(cls, outcome: str, summaries: Sequence[Summary], actions: np.ndarray) -> Self:
        return cls(outcome, [*map(np.array, zip(*summaries, strict=True)), actions.astype("f4")])

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = dict(zip((*Summary._fields, "actions"), self.columns, strict=True))
        np.savez_compressed(file := io.BytesIO(), outcome=self.outcome, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, path: Path, like: "Decisions") -> Self:
        with storage.refusing(path, "Remove it, and repeat the command."):
            arrays = storage.parse_arrays(storage.read_file(path.parent, path.name))
            columns = [arrays[name].astype("f4") for name in (*Summary._fields, "actions")]
            shapes = [(len(columns[0]), *column.shape[1:]) for column in like.columns]
            if [column.shape for column in columns] != shapes:
                raise ValueError("its arrays have the wrong shapes")
            return cls(str(arrays["outcome"]), columns)


def joined(episodes: Sequence[Decisions]) -> list[np.ndarray]:
    return list(map(np.concatenate, zip(*(one.columns for one in episodes), strict=True)))


class SummaryWorker(DaggerWorker):
    def row(self, observation: Any) -> Summary:
        return self._student.summary

    def pack(self, rows: Sequence[Summary], labels: np.ndarray) -> bytes:
        return Decisions.of(str(self._env.robot_episode.outcome), rows, labels).to_bytes()


class StudentTrainer(Trainer):
    learning_rate = 3e-3

    def build(self) -> None:
        job, settings = self.job, self.settings
        self._viewpoint = Viewpoint.of(job.core.robot, job.camera, job.senses["image_size"])
        header = StudentHeader(
            task=job.core.spec.env_id,
            encoder=settings.encoder,
            width=self._encoder.width,
            image_encoder=settings.image_encoder or "",
            camera=job.camera,
            optics=self._viewpoint.optics,
            categories=job.categories,
            control_rate=job.core.control_rate,
            origin=job.summary(),
            **job.senses,
        )
        self.network = network = Network(header).to(DEVICE)
        pretrained = [k for k in network.detector.encoder.parameters() if k.requires_grad]
        head = [v for k, v in network.detector.named_parameters() if not k.startswith("encoder.")]
        groups = (
            (head, 1.0),
            (pretrained, ENCODER_SHARE),
            (network.actions.parameters(), ACTION_SHARE),
        )
        self.optimizer = torch.optim.AdamW(
            [{"params": parameters, "share": share} for parameters, share in groups],
            betas=(0.9, 0.99),
            weight_decay=DECAY,
            fused=True,
        )

    def steps_by(self, stage: int) -> int:
        return (stage + 2) * self.settings.steps

    def train(self) -> None:
        network, clips, unseen = self.network, self.clips("train"), self.clips("validation")
        network.train()
        loss = partial(losses.detector_loss, network, ImageSampler(clips, self._viewpoint))
        self.descend(self.settings.steps, loss)
        network.eval()
        seeing = (
            losses.detector_metrics(network, ImageSampler(unseen, self._viewpoint))
            if unseen
            else {}
        )
        episodes, checks = self._remembered(clips), joined(self._remembered(unseen))
        del clips, unseen, loss  # The rounds' workers may need the memory.
        added = episodes
        for stage in range(self.settings.rounds + 1):
            if stage:
                paths = self.collect(stage, SummaryWorker)
                added = [Decisions.load(path, episodes[0]) for path in paths]
                episodes = episodes + added
            if stage >= len(self.stages):
                imitation = partial(losses.action_loss, network, joined(episodes))
                self.descend(self.steps_by(stage), imitation)
                acting = {"action_error": losses.action_error(network, checks)} if checks else {}
                self.finish_stage([one.outcome for one in added], seeing | acting)

    def clips(self, split: str) -> list[Clip]:
        clips, dataset, core = [], self.job.dataset.split(split), self.job.core
        known = self.network.header, self._viewpoint, motion_spans(core.task, core.robot)
        names = {category.name for category in self.job.categories}
        for episode in filter(len, dataset):
            with self.job.learning_from(episode):
                if names.issuperset(episode.referents["categories"]):
                    clips.append(Clip.of(episode, *known, self._encoder))
            self.report(f"Reading the {split} split", len(clips), len(dataset))
        return clips

    def _remembered(self, clips: Sequence[Clip]) -> list[Decisions]:
        """Run the detector and the memory over recorded episodes."""
        episodes, header = [], self.network.header
        for clip in clips:
            memory, summaries = Memory(header.categories), []
            headings, velocities, up = clip.motion
            for first in range(0, len(up), losses.IMAGES):
                part = slice(first, first + losses.IMAGES)
                votes = self.network.votes(
                    self._viewpoint, clip.images[part], up[part], clip.instruction
                )
                for one, heading, velocity in zip(
                    votes, headings[part], velocities[part], strict=True
                ):
                    memory.odometer.advance(heading, velocity, header.hold)
                    summaries.append(memory.update(one))
            episodes.append(Decisions.of(clip.outcome, summaries, clip.actions))
            self.report("Tracking", len(episodes), len(clips))
        return episodes
