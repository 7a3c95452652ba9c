"""One recorded episode, and its file."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from moonyard import storage
from moonyard.datasets.splits import Split
from moonyard.errors import MoonyardError

STOPPED = "stopped"
"""The outcome of an episode that its operator ended."""
SERIES = ("actions", "rewards", "truth", "times", "body")
DIMENSIONS = (2, 1, 2, 1, 2)
"""Of each of the SERIES."""
MAX_BYTES = 4_000_000_000
"""Of an episode's arrays, which a reader holds at once."""


@dataclass(frozen=True, eq=False)
class Episode:
    """T steps. Action t was taken on observation t, and led to reward t and observation t + 1."""

    seed: int
    split: Split
    outcome: str
    instruction: str
    parameters: dict[str, Any] = field(repr=False)
    observations: Any = field(repr=False)
    """T + 1 rows: one array, or a dict of them where the environment's observation is a dict."""
    actions: np.ndarray = field(repr=False)
    rewards: np.ndarray = field(repr=False)
    truth: np.ndarray = field(repr=False)
    """T + 1 rows of the task's whole state vector, with no noise and no delay."""
    times: np.ndarray = field(repr=False)
    """T + 1 simulated seconds."""
    body: np.ndarray = field(repr=False)
    """T + 1 rows of the robot's true state, as `BodyState.from_array` reads them."""
    cameras: dict[str, np.ndarray] = field(repr=False)
    """For each, T + 1 rows of the position and the orientation from which the picture was taken."""

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def channels(self) -> dict[str, np.ndarray]:
        """The observations by name, even if they are one array."""
        named = isinstance(self.observations, dict)
        return self.observations if named else {"state": self.observations}

    @property
    def terminations(self) -> np.ndarray:
        return self._at_end(self.outcome not in ("timeout", STOPPED))

    @property
    def truncations(self) -> np.ndarray:
        return self._at_end(self.outcome in ("timeout", STOPPED))

    def notes(self) -> dict[str, Any]:
        """All but the arrays."""
        names = ("seed", "split", "outcome", "instruction", "parameters")
        totals = {"steps": len(self), "total_reward": float(self.rewards.sum())}
        return {name: getattr(self, name) for name in names} | totals

    def arrays(self) -> dict[str, np.ndarray]:
        """By their names in the file."""
        arrays = {name: getattr(self, name) for name in SERIES}
        arrays |= {f"cameras.{name}": poses for name, poses in self.cameras.items()}
        if not isinstance(self.observations, dict):
            return arrays | {"observations": self.observations}
        return arrays | {f"observations.{name}": rows for name, rows in self.observations.items()}

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = self.arrays()
        if sum(rows.nbytes + 1024 for rows in arrays.values()) > MAX_BYTES:  # with their headers
            raise MoonyardError(
                f"seed {self.seed}: makes over {MAX_BYTES:,} bytes. Lower --image-size, or raise "
                "--action-repeat."
            )
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, **notes: Any) -> "Episode":
        arrays: dict[str, Any] = storage.parse_arrays(content, MAX_BYTES)
        for name, dimensions in zip(SERIES, DIMENSIONS, strict=True):
            rows = arrays[name]
            if rows.dtype.kind != "f" or rows.ndim != dimensions or not np.isfinite(rows).all():
                raise ValueError(f"{name} is not rows of finite numbers")
        for name, rows in arrays.items():
            if name not in SERIES and not name.startswith(("observations", "cameras.")):
                continue  # a later release's
            count = len(arrays["actions"]) + (name not in ("actions", "rewards"))
            if len(rows) != count or rows.dtype.kind not in "fiuU":
                raise ValueError(f"{name} has the wrong length or type")
        if arrays["body"].shape[1] < 13:
            raise ValueError("body lacks a pose and its velocities")
        return cls(
            observations=arrays.get("observations", _under("observations.", arrays)),
            cameras=_under("cameras.", arrays),
            **{name: arrays[name] for name in SERIES},
            **notes,
        )

    def _at_end(self, flag: bool) -> np.ndarray:
        return (np.arange(len(self)) == len(self) - 1) & flag


def file_name(seed: int) -> str:
    return f"episodes/{seed:06d}.npz"


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        key.removeprefix(prefix): rows for key, rows in arrays.items() if key.startswith(prefix)
    }
