"""Approximation of each prop by an ellipse and a top height, so that tasks treat it as a rock."""

import math
from functools import lru_cache

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.state import PropStates
from moonyard.terrain.catalogues.rocks import ROCK
from moonyard.world import World
from moonyard.world.props import Prop


def outlines(world: World, states: PropStates | None = None) -> np.ndarray:
    """Return a `World.rocks` record for each prop, at its pose in `states` or else at its start."""
    rows = np.zeros(len(world.props), ROCK)
    if world.props:
        values = (states or world.prop_starts).array
        _fit(rows, *_corners(world.props), values)
        rows["exposed"] = rows["top"] - world.height_at(rows["x"], rows["y"])
    rows.flags.writeable = False  # like world.rocks, so that numba compiles only one version
    return rows


@lru_cache(16)
def _corners(props: tuple[Prop, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices of all props' envelopes in one array, and each prop's start index."""
    corners = [prop.solid.envelope.vertices for prop in props]
    return np.concatenate(corners), np.cumsum([0, *map(len, corners)])


@compiled
def _fit(
    rows: np.ndarray,
    corners: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
) -> None:
    """Fill `rows` with ellipses that lie along the corners' principal axes and enclose them all."""
    plan = np.empty((len(corners), 2))
    for k in range(len(rows)):
        a, b, c, w = states[k, 3], states[k, 4], states[k, 5], states[k, 6]
        own, top, bottom = range(starts[k], starts[k + 1]), -math.inf, math.inf
        mean_x = mean_y = 0.0
        for i in own:
            x, y, z = corners[i, 0], corners[i, 1], corners[i, 2]
            tx, ty, tz = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
            plan[i, 0], plan[i, 1] = x + w * tx + b * tz - c * ty, y + w * ty + c * tx - a * tz
            z += w * tz + a * ty - b * tx + states[k, 2]
            top, bottom = max(top, z), min(bottom, z)
            mean_x, mean_y = mean_x + plan[i, 0] / len(own), mean_y + plan[i, 1] / len(own)
        spread = skew = 0.0
        for i in own:
            x, y = plan[i, 0] - mean_x, plan[i, 1] - mean_y
            spread, skew = spread + x * x - y * y, skew + 2 * x * y
        yaw = math.atan2(skew, spread) / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        front, back, left, right = -math.inf, math.inf, -math.inf, math.inf
        for i in own:
            x, y = cos * plan[i, 0] + sin * plan[i, 1], cos * plan[i, 1] - sin * plan[i, 0]
            plan[i, 0], plan[i, 1] = x, y
            front, back, left, right = max(front, x), min(back, x), max(left, y), min(right, y)
        u, v, long, short, growth = (
            (front + back) / 2,
            (left + right) / 2,
            front - back,
            left - right,
            0.0,
        )
        for i in own:
            growth = max(growth, 2 * math.hypot((plan[i, 0] - u) / long, (plan[i, 1] - v) / short))
        row = rows[k]
        row["x"], row["y"] = states[k, 0] + cos * u - sin * v, states[k, 1] + sin * u + cos * v
        row["diameter"], row["width"] = growth * max(long, short), growth * min(long, short)
        row["yaw"] = yaw if long >= short else yaw + math.pi / 2
        row["top"], row["height"] = top, top - bottom
