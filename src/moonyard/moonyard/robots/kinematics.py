"""Forward and differential inverse kinematics of serial chains."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots.model import IDENTITY, Joint, Model
from moonyard.runtime.compiled import compiled
from moonyard.runtime.vectors import ZERO, Vec, add, cross, dot, get, put, scaled, turned

SINGULAR = 0.06
"""The singular value below which the Jacobian's inverse is damped.

Lengths in the Jacobian are in units of the chain's length.
"""
NULL_SPACE_GAIN = 0.5
"""The null-space gain, in 1/s, that pulls redundant joints towards home while the tool moves."""
ROW = np.dtype(
    [
        ("origin", "f8", 7),  # The position and the quaternion in the previous joint's child link.
        ("axis", "f8", 3),
        ("slides", "i8"),
        *((name, "f8") for name in ("low", "high", "velocity")),
    ]
)


@dataclass(frozen=True, eq=False)
class Chain:
    """The joints from the base to a tool link. Poses and twists are in the base frame."""

    joints: tuple[Joint, ...]
    """The movable joints, from the base outwards."""
    offsets: tuple[Pose, ...]
    """The combined transform of the fixed joints before each movable joint, and after the last."""

    @classmethod
    def of(cls, model: Model, tool: str, offset: Pose = IDENTITY) -> Self:
        """Return the chain to the frame at `offset` from the link `tool`."""
        joints, offsets = [], [offset]
        for joint in reversed(model.ancestry(tool)):
            if joint.kind == "fixed":
                offsets[0] = joint.origin @ offsets[0]
            else:
                joints.append(joint)
                offsets.insert(0, IDENTITY)
        return cls(tuple(reversed(joints)), tuple(offsets))

    @cached_property
    def length(self) -> float:
        """The distance from the second joint to the tool with the chain stretched out, in m."""
        places = [frame.position for frame in self.frames(np.zeros(len(self.joints)))]
        return sum(map(math.dist, places[1:], places[2:]))

    @cached_property
    def shoulder(self) -> np.ndarray:
        return np.array(self.frames(np.zeros(len(self.joints)))[1].position)

    def tool(self, positions: Vector) -> Pose:
        *position, x, y, z, w = _frames(self._table, np.array(positions, float))[-1].tolist()
        return Pose(np.array(position), (x, y, z, w))

    def frames(self, positions: Vector) -> list[Pose]:
        """Return the pose of each joint's child link, followed by the tool's."""
        return [Pose(row[:3], row[3:]) for row in _frames(self._table, np.array(positions, float))]

    def jacobian(self, positions: Vector) -> np.ndarray:
        """Return the (6, n) matrix from joint speeds to the tool's linear and angular velocity."""
        return _jacobian(self._table, np.array(positions, float))

    def speeds(
        self, positions: np.ndarray, twist: Vector, home: Vector, limit: float, period: float
    ) -> np.ndarray:
        """Return the joint speeds to hold for `period` seconds to give the tool a twist.

        The joints stay within their position limits. The whole motion is slowed so that no joint
        is faster than `limit` or than its own velocity limit.
        """
        given = np.array(positions, float), np.array(twist, float), np.array(home, float)
        return _speeds(self._table, *given, self.length, float(limit), float(period))

    @cached_property
    def _table(self) -> np.ndarray:
        """A ROW for each joint, and one for the tool."""
        table = np.zeros(len(self.offsets), ROW)
        for row, joint, offset in zip(table, self.joints, self.offsets, strict=False):
            origin = offset @ joint.origin
            row["origin"], row["axis"] = (*origin.position, *origin.orientation), joint.axis
            row["slides"], row["velocity"] = joint.kind == "prismatic", joint.velocity
            row["low"], row["high"] = joint.limits
        table[-1]["origin"] = *self.offsets[-1].position, *self.offsets[-1].orientation
        return table


@dataclass(frozen=True, eq=False)
class Chains:
    """Several chains of one model, such as its legs, which are evaluated together."""

    each: tuple[Chain, ...]
    rows: tuple[np.ndarray, ...]
    """The indices of each chain's joints in a `BodyState`'s joint arrays."""

    @classmethod
    def of(cls, model: Model, tools: Sequence[tuple[str, Pose]]) -> Self:
        """Return the chains to some frames, each given as a link and an offset from it."""
        chains = tuple(Chain.of(model, link, offset) for link, offset in tools)
        return cls(chains, tuple(np.array(model.rows(j.name for j in c.joints)) for c in chains))

    def motions(self, positions: np.ndarray, velocities: np.ndarray) -> np.ndarray:
        """Return each tool's position, linear velocity and angular velocity (k, 9).

        They are relative to the base and along its axes, for the state of every movable joint.
        """
        return _motions(*self._tables, positions, velocities)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table = np.concatenate([chain._table for chain in self.each])
        return table, np.array(list(map(len, self.rows))), np.concatenate(self.rows)


@compiled
def _motions(
    table: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    positions: np.ndarray,
    velocities: np.ndarray,
) -> np.ndarray:
    motions, first = np.zeros((len(counts), 9)), 0
    for chain, count in enumerate(counts):
        own, joints = table[first + chain :][: count + 1], rows[first:][:count]
        put(motions[chain], get(_frames(own, positions[joints])[-1]))
        jacobian = _jacobian(own, positions[joints])
        for k, joint in enumerate(joints):
            for axis in range(6):
                motions[chain, 3 + axis] += jacobian[axis, k] * velocities[joint]
        first += count
    return motions


@compiled
def _frames(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the position and the quaternion (n + 1, 7) of each child link, and of the tool."""
    frames, place, turn = np.empty((len(table), 7)), ZERO, (0.0, 0.0, 0.0, 1.0)
    for k, row in enumerate(table):
        place = add(place, _rotated(turn, get(row.origin)))
        turn = _product(turn, get(row.origin, 3), row.origin[6])
        position = positions[k] if k < len(positions) else 0.0
        if row.slides:
            place = add(place, _rotated(turn, get(row.axis)), position)
        else:
            sin, cos = math.sin(position / 2), math.cos(position / 2)
            turn = _product(turn, scaled(get(row.axis), sin), cos)
        put(frames[k], place)
        frames[k, 3], frames[k, 4], frames[k, 5], frames[k, 6] = turn
    return frames


@compiled
def _rotated(turn: Any, vector: Vec) -> Vec:
    return turned(vector, get(turn), turn[3])


@compiled
def _product(turn: Any, axis: Vec, w: float) -> tuple[float, float, float, float]:
    """Return a quaternion times another, which is given as its vector part and its w."""
    x, y, z = add(add(cross(get(turn), axis), axis, turn[3]), get(turn), w)
    return x, y, z, turn[3] * w - dot(get(turn), axis)


@compiled
def _jacobian(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    frames, jacobian = _frames(table, positions), np.zeros((6, len(table) - 1))
    for k in range(len(table) - 1):
        axis = _rotated(frames[k, 3:], get(table[k].axis))
        if table[k].slides:
            put(jacobian[:, k], axis)
        else:
            put(jacobian[:, k], cross(axis, add(get(frames[-1]), get(frames[k]), -1.0)))
            put(jacobian[3:, k], axis)
    return jacobian


@compiled
def _speeds(
    table: np.ndarray,
    positions: np.ndarray,
    twist: np.ndarray,
    home: np.ndarray,
    length: float,
    limit: float,
    period: float,
) -> np.ndarray:
    low, high = table["low"][:-1], table["high"][:-1]
    speeds, fastest = np.zeros(len(positions)), np.minimum(limit, table["velocity"][:-1])
    scale = np.array([1 / length, 1 / length, 1 / length, 1.0, 1.0, 1.0])
    wanted = scale * twist
    size = math.sqrt((wanted * wanted).sum())
    leaning = NULL_SPACE_GAIN * min(1.0, 10 * size) * (home - positions)
    leaning *= min(1.0, fastest.min())  # or a slow arm would spend all its speed on this
    free = np.ones(len(speeds))
    # The second pass is taken at the middle of the step, so that the tool goes straight.
    for _ in range(2 if size else 0):
        jacobian = scale.reshape(6, 1) * _jacobian(table, positions + speeds * period / 2) * free
        left, values, right = np.linalg.svd(jacobian, full_matrices=False)
        speeds = free * leaning
        for k, value in enumerate(values):
            along = (left[:, k] * wanted).sum() * value / max(value, SINGULAR) ** 2
            speeds += (along - (right[k] * free * leaning).sum()) * right[k]
        speeds /= max(1.0, (np.abs(speeds) / fastest).max())
        ends = positions + speeds * period
        free *= (low < ends) & (ends < high)
    return np.minimum(np.maximum(speeds, (low - positions) / period), (high - positions) / period)
