"""Planning a route over a map of costs, and following it, with no ROS in it."""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

UNKNOWN, STEEP, ROCK = -1, 90, 100
SPEED, TURN_RATE = 0.6, 1.0  # the rover's limits, in m/s and rad/s
RADIUS, HALF_TRACK = 0.55, 0.4  # m
LOOKAHEAD, DETOUR = 0.7, 5.0  # m
STRIDE = 2  # a route is searched on every second cell


def plan(
    costs: np.ndarray, corner: np.ndarray, cell: float, start: np.ndarray, goal: np.ndarray
) -> np.ndarray:
    """Return the x and y of the cheapest route. Nothing is impassable, so there always is one."""
    ends = (np.array([start, goal]) - corner) / cell
    low = np.clip(ends.min(axis=0) - DETOUR / cell, 0, None).astype(int) // STRIDE * STRIDE
    high = (ends.max(axis=0) + DETOUR / cell).astype(int)
    costs = costs[low[1] : high[1], low[0] : high[0]]
    to_rock = ndimage.distance_transform_edt(np.pad(costs != ROCK, 1))[1:-1, 1:-1] * cell
    steepness = np.where(costs == UNKNOWN, 0.25, np.minimum(costs, STEEP) / STEEP)
    # A rover that has slid into a crater may never climb out, so its walls cost far more.
    danger = steepness**2 + 2 * (costs == STEEP)
    under_wheels = ndimage.uniform_filter(danger, round(2 * HALF_TRACK / cell) | 1)
    price = 1 + 25 * under_wheels + 400 * np.clip((RADIUS + 0.3 - to_rock) / RADIUS, 0, None) ** 3
    price = price[::STRIDE, ::STRIDE]

    index = np.arange(price.size).reshape(price.shape)
    pairs = [
        (index[:, :-1], index[:, 1:], 1.0),
        (index[:-1], index[1:], 1.0),
        (index[:-1, :-1], index[1:, 1:], math.sqrt(2)),
        (index[:-1, 1:], index[1:, :-1], math.sqrt(2)),
    ]
    first, second = (np.concatenate([pair[k].ravel() for pair in pairs]) for k in (0, 1))
    lengths = np.repeat([pair[2] for pair in pairs], [pair[0].size for pair in pairs])
    weights = (price.flat[first] + price.flat[second]) * lengths
    graph = sparse.csr_matrix((weights, (first, second)), shape=(price.size, price.size))
    here, there = np.ravel_multi_index(
        tuple(((ends - low) // STRIDE).astype(int).T[::-1]), price.shape, "clip"
    )
    _, towards = dijkstra(graph, False, there, return_predecessors=True)
    route = [here]
    while route[-1] != there:
        route.append(towards[route[-1]])
    cells = np.column_stack(np.unravel_index(route, price.shape)[::-1]) * STRIDE + low
    return np.vstack([corner + (cells[:-1] + 0.5) * cell, goal])


class Follower:
    """Pure pursuit, which backs up when the rover makes no headway."""

    def __init__(self) -> None:
        self.wasted = 0.0  # the metres commanded since the rover was at `anchor`
        self.anchor, self.backing = np.full(2, np.inf), 0.0

    def command(
        self, route: np.ndarray, place: np.ndarray, heading: float, period: float
    ) -> tuple[float, float]:
        """Return the speed and the turn rate."""
        distances = np.linalg.norm(route - place, axis=1)
        ahead = np.flatnonzero(
            (distances > LOOKAHEAD) & (np.arange(len(route)) > distances.argmin())
        )
        x, y = route[ahead[0] if len(ahead) else -1] - place
        bearing = math.remainder(math.atan2(y, x) - heading, math.tau)
        speed = SPEED * max(1 - (bearing / 0.8) ** 2, 0)
        self.wasted += speed * period
        if math.dist(place, self.anchor) > 0.2:
            self.anchor, self.wasted = place, 0.0
        if self.wasted > 1.0:
            self.wasted, self.backing = 0.0, 1.5
        self.backing -= period
        if self.backing > 0:
            return -0.4, 0.0
        return float(speed), min(max(2 * bearing, -TURN_RATE), TURN_RATE)
