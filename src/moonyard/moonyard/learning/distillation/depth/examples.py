"""Training data for a student: its observations, with the true state as labels."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from moonyard import storage
from moonyard.agents.student.weights import SURROUND
from moonyard.tasks.built_in.push.instructions import Name, referent
from moonyard.tasks.built_in.push.task import SPANS, decode


@dataclass(frozen=True, eq=False)
class Example:
    """One episode, with a row for each decision. Positions are complex numbers, as in `Belief`."""

    instruction: str
    outcome: str
    rgb: np.ndarray
    depth: np.ndarray
    up: np.ndarray
    places: np.ndarray
    """The positions of the crate, and then of each landmark."""
    codes: np.ndarray
    """The landmarks' names, as the Push task encodes them in its state vector."""
    lags: np.ndarray
    """The rotation from the robot's axes to its delayed image's, as a unit complex number."""
    actions: np.ndarray
    """The expert's actions."""

    @classmethod
    def of(
        cls,
        instruction: str,
        outcome: str,
        observations: Mapping[str, np.ndarray],
        truth: np.ndarray,
        actions: np.ndarray,
    ) -> "Example":
        count = len(actions)
        state, truth = observations["state"][:count], truth[:count]
        places = np.hstack([truth[:, SPANS["crate"]], truth[:, SPANS["landmarks"]]])
        true, sensed = (rows[:, SPANS["heading"]] @ (1, 1j) for rows in (truth, state))
        return cls(
            instruction,
            outcome,
            observations[f"{SURROUND}_rgb"][:count],
            observations[f"{SURROUND}_depth"][:count].astype(np.float16),
            state[:, SPANS["up"]],
            places.astype(np.float32).view(np.complex64),
            truth[0, SPANS["names"]],
            np.exp(1j * np.angle(true / sensed)).astype(np.complex64),
            actions,
        )._checked()

    @property
    def names(self) -> list[Name]:
        return decode(self.codes)

    @property
    def target(self) -> int:
        return [*self.names, None].index(referent(self.instruction))

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, path: Path) -> "Example":
        with storage.refusing(path, "Remove it, and repeat the command."):
            arrays = storage.parse_arrays(storage.read_file(path.parent, path.name))
            words = str(arrays["instruction"]), str(arrays["outcome"])
            example = cls(*words, *(arrays[field.name] for field in fields(cls)[len(words) :]))
            rows = example.rgb, example.depth, example.up, example.places, example.lags
            if {len(one) for one in rows} != {len(example.actions)} - {0}:
                raise ValueError("its arrays differ in length")
            return example._checked()

    def _checked(self) -> "Example":
        if referent(self.instruction) not in self.names:
            raise ValueError(f"{self.instruction!r:.200} names none of its landmarks")
        return self


class TrainingBuffer:
    """Examples to sample batches from. Half of the samples are mirrored left to right."""

    def __init__(self) -> None:
        self.examples: list[Example] = []
        self._tokens: dict[Name | None, list[np.ndarray]] = {}
        self._names: list[list[Name]] = []

    def add(self, examples: Sequence[Example], tokens: np.ndarray) -> None:
        """Add examples. `tokens` holds the encoded instruction of each one."""
        self.examples += examples
        self._names += [example.names for example in examples]
        for example, sentence in zip(examples, tokens, strict=True):
            self._tokens.setdefault(referent(example.instruction), []).append(sentence)
        self._places = np.concatenate([one.places[:, [0, 1 + one.target]] for one in self.examples])
        self._actions = np.concatenate([one.actions for one in self.examples])

    def pictures(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Sample a batch for the vision network.

        Return RGB images, depth images, up vectors, instruction tokens, positions as (x, y) pairs,
        and a mask of the landmarks whose tokens are real and not padding.

        Every landmark is queried, using the instruction of some episode whose target had the same
        name. Each world is equally likely, however long its episode was.
        """
        rows, most = [], max(map(len, self._names))
        blank = next(iter(self._tokens.values()))[0]
        for index in rng.integers(len(self.examples), size=count):
            one, names = self.examples[index], self._names[index]
            step = rng.integers(len(one.actions))
            sentences = [self._tokens.get(name) for name in names] + [None] * (most - len(names))
            tokens = [known[rng.integers(len(known))] if known else blank for known in sentences]
            rgb, depth, up = one.rgb[step], one.depth[step], one.up[step]
            places = one.places[step, : 1 + most] * one.lags[step]
            if rng.random() < 0.5:
                rgb, depth = rgb[:, ::-1], depth[:, ::-1]
                up, places = up * (1, -1, 1), places.conj()
            rows.append((rgb, depth, up, tokens, _pairs(places), list(map(bool, sentences))))
        kinds = np.uint8, np.float32, np.float32, np.float32, np.float32, bool
        return tuple(map(np.array, zip(*rows, strict=True), kinds))

    def decisions(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Sample (x, y) positions of the crate and the target, with the expert's actions."""
        rows = rng.integers(len(self._actions), size=count)
        mirror = np.column_stack([np.ones(count), rng.choice([-1, 1], count)]).astype(np.float32)
        return _pairs(self._places[rows]) * mirror[:, None], self._actions[rows] * mirror


def _pairs(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag], -1)
