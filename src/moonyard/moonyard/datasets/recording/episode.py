"""One recorded episode, and its serialization."""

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
"""The number of array dimensions of each name in SERIES."""
MAX_BYTES = 4_000_000_000
"""The largest total size of an episode's arrays, since a reader holds them in memory together."""


@dataclass(frozen=True, eq=False)
class Episode:
    """One recorded episode of T steps, where T is `len(episode)`.

    Action t was taken on observation t, and led to reward t and observation t + 1. Units are SI,
    and quaternions are xyzw.

    Attributes:
        seed: The seed with which the environment was reset.
        split: "train", "validation" or "test".
        outcome: How the episode ended, such as "success" or "timeout". It is "stopped" if a
            teleoperator ended it.
        instruction: The task's instruction in words, or "" if it has none.
        parameters: The values sampled for this episode, by dotted key.
        observations: An array of T + 1 rows, or a dict of such arrays if the environment's
            observation is a dict.
        actions: The actions, from -1 to 1, with shape (T, number of controls).
        rewards: The rewards, with shape (T,).
        truth: T + 1 rows of the task's whole state vector, with no noise and no delay.
        times: The simulated time of each observation, in seconds, with shape (T + 1,).
        body: T + 1 rows of the robot's true state: the position, quaternion, linear velocity and
            angular velocity of its base in the world frame, then its joint positions and joint
            velocities. `BodyState.from_array` reads one row.
        cameras: For each camera, the position and quaternion in the world frame from which each
            image was taken, with shape (T + 1, 7). A camera looks along its x axis, with z up.
        soil: In loose soil, T + 1 rows of "sinkage", "slip" and "torque", each with a column for
            every wheel as in `BodyState.wheels`, and of a bucket's "payload". Otherwise it is empty.
        referents: If the task has n `referents`, their "positions" (T + 1, n, 3) in each image, and
            their "radii", "categories" and rows of "instructions", which are padded with "".
        delays: How many seconds before its time each observation was taken, with shape (T + 1,). It
            is None if none was late, and in a recording of the first release.
        truncated: True if an outcome other than "timeout" truncated it, as Walk's "success" does.
    """

    seed: int
    split: Split
    outcome: str
    instruction: str
    parameters: dict[str, Any] = field(repr=False)
    observations: Any = field(repr=False)
    actions: np.ndarray = field(repr=False)
    rewards: np.ndarray = field(repr=False)
    truth: np.ndarray = field(repr=False)
    times: np.ndarray = field(repr=False)
    body: np.ndarray = field(repr=False)
    cameras: dict[str, np.ndarray] = field(repr=False)
    soil: dict[str, np.ndarray] = field(repr=False, default_factory=dict)
    referents: dict[str, np.ndarray] = field(repr=False, default_factory=dict)
    delays: np.ndarray | None = field(repr=False, default=None)
    truncated: bool = field(repr=False, default=False)

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def channels(self) -> dict[str, np.ndarray]:
        """The observations as a dict. A single array is given the name "state"."""
        named = isinstance(self.observations, dict)
        return self.observations if named else {"state": self.observations}

    @property
    def capture_times(self) -> np.ndarray:
        """The simulated time that each observation shows, which a delay or a dropout makes earlier."""
        return self.times if self.delays is None else self.times - self.delays

    @property
    def terminations(self) -> np.ndarray:
        """T booleans. Only the last can be true, if the episode was not truncated."""
        return self._at_end(True) & ~self.truncations

    @property
    def truncations(self) -> np.ndarray:
        """T booleans. Only the last can be true, if the episode reached its time limit or was stopped."""
        return self._at_end(self.truncated or self.outcome in ("timeout", STOPPED))

    def notes(self) -> dict[str, Any]:
        """Return the episode's metadata: everything except its arrays."""
        names: tuple[str, ...] = ("seed", "split", "outcome", "instruction", "parameters")
        names += ("truncated",) * self.truncated
        totals = {"steps": len(self), "total_reward": float(self.rewards.sum())}
        return {name: getattr(self, name) for name in names} | totals

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays, by their names in the .npz file."""
        arrays = {name: getattr(self, name) for name in SERIES}
        arrays |= {} if self.delays is None else {"delays": self.delays}
        arrays |= {f"cameras.{name}": poses for name, poses in self.cameras.items()}
        arrays |= {f"soil.{name}": rows for name, rows in self.soil.items()}
        arrays |= {f"referents.{name}": rows for name, rows in self.referents.items()}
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
        series = dict(zip(SERIES, DIMENSIONS, strict=True))
        series |= {"delays": 1} if "delays" in arrays else {}
        for name, dimensions in series.items():
            rows = arrays[name]
            if rows.dtype.kind != "f" or rows.ndim != dimensions or not np.isfinite(rows).all():
                raise ValueError(f"{name} is not rows of finite numbers")
        for name, rows in arrays.items():
            if name not in series and not name.startswith(("observations", "cameras.", "soil.")):
                continue  # It has no row for each step, or a later release has added it.
            count = len(arrays["actions"]) + (name not in ("actions", "rewards"))
            if len(rows) != count or rows.dtype.kind not in "fiuU":
                raise ValueError(f"{name} has the wrong length or type")
        if arrays["body"].shape[1] < 13:
            raise ValueError("body lacks a pose and its velocities")
        return cls(
            observations=arrays.get("observations", _under("observations.", arrays)),
            cameras=_under("cameras.", arrays),
            soil=_under("soil.", arrays),
            referents=_under("referents.", arrays),
            **{name: arrays[name] for name in series},
            **notes,
        )

    def _at_end(self, flag: bool) -> np.ndarray:
        return (np.arange(len(self)) == len(self) - 1) & flag


def file_name(seed: int) -> str:
    return f"episodes/{seed:06d}.npz"


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the arrays whose names start with `prefix`, with the prefix removed."""
    return {
        key.removeprefix(prefix): rows for key, rows in arrays.items() if key.startswith(prefix)
    }
