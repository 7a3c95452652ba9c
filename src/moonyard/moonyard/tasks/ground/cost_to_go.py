"""The least cost from every cell of a grid to a goal, along paths in any direction.

A search over a grid's edges prefers eight directions. These paths do not, so an expert that follows
them can be imitated by a policy that knows nothing of the grid.
"""

import math

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.terrain.grid import height_of

ROUNDS = 3
"""The rounds of four sweeps. Each lets a path double back once more."""
UNREACHED, BEARINGS = 1e9, 120
STRAIGHT_CELLS = 2
"""Within this many cells of the goal, the cost is that of the straight line."""


@compiled
def cost_to_go(costs: np.ndarray, iy: int, ix: int) -> np.ndarray:
    """Solve the eikonal equation by fast sweeping, given the cost of crossing each cell."""
    count = len(costs)
    totals = np.full((count + 2, count + 2), UNREACHED)
    for row in range(max(iy - STRAIGHT_CELLS, 0), min(iy + STRAIGHT_CELLS + 1, count)):
        for column in range(max(ix - STRAIGHT_CELLS, 0), min(ix + STRAIGHT_CELLS + 1, count)):
            totals[row + 1, column + 1] = costs[iy, ix] * math.hypot(row - iy, column - ix)
    for sweep in range(4 * ROUNDS):
        for j in range(count):
            row = j + 1 if sweep & 2 else count - j
            for i in range(count):
                column = i + 1 if sweep & 1 else count - i
                a = min(totals[row, column - 1], totals[row, column + 1])
                b = min(totals[row - 1, column], totals[row + 1, column])
                cost, own = costs[row - 1, column - 1], totals[row, column]
                if min(a, b) + cost / math.sqrt(2) < own - 1e-3:
                    if abs(a - b) < cost:
                        total = (a + b + math.sqrt(2 * cost**2 - (a - b) ** 2)) / 2
                    else:
                        total = min(a, b) + cost
                    totals[row, column] = min(own, total)
    return totals[1:-1, 1:-1].copy()


@compiled
def best_bearing(
    totals: np.ndarray,
    costs: np.ndarray,
    width: float,
    x: float,
    y: float,
    length: float,
    facing: float,
    turn_cost: float,
) -> float:
    """Return the direction of the straight move from (x, y) that leaves the least cost in all.

    The gradient would mislead in a gap that is one cell wide.

    Args:
        totals, costs: The cost to the goal, and the cost per metre, on a grid about the origin.
        width: The distance from the grid's first cell to its last, in m.
        x, y, length: The start and the length of the move, in m.
        facing, turn_cost: A direction, and the cost of the squared angle between it and the move.
    """
    steps, best = math.ceil(2 * length / width * (len(totals) - 1)), (math.inf, 0.0)
    for k in range(-BEARINGS // 2, BEARINGS // 2):
        turn = k * math.tau / BEARINGS
        east, north = length * math.cos(facing + turn), length * math.sin(facing + turn)
        total = height_of(totals, width, x + east, y + north) + turn_cost * turn**2
        for step in range(steps):
            share = (step + 0.5) / steps
            total += height_of(costs, width, x + share * east, y + share * north) * length / steps
        if total < best[0]:
            best = total, facing + turn
    return best[1]
