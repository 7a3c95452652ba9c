"""The rocks that the `obstacles` node's map finds in ground of a known shape."""

import numpy as np
import pytest

from moonyard_ros.elevation_map import ROCK, ElevationMap

X, Y = np.meshgrid(*[np.arange(-2, 2, 0.03)] * 2)
RADIUS = np.hypot(X - 0.05, Y - 0.05)
HOLLOW = -0.1 * np.exp(-((RADIUS / 0.35) ** 4))


@pytest.mark.parametrize(
    ("ground", "has_rock"),
    [
        (HOLLOW + 0.085 * (RADIUS < 0.045), True),
        (HOLLOW, False),
        (0.055 * np.exp(-((X / 0.1) ** 2)), False),
        (0.3 * X, False),
    ],
    ids=["a rock in a hollow", "an empty hollow", "a low ridge", "a slope"],
)
def test_only_a_peak_is_a_rock(ground, has_rock):
    grid, sensor = ElevationMap(4, 0.1, 4.5, 0.08, 20), np.array([-1.5, 0, 0.7])
    grid.add(np.column_stack([X.ravel(), Y.ravel(), ground.ravel()]), sensor)
    grid.classify(sensor)
    assert (grid.costs[12:28, 12:28] == ROCK).any() == has_rock
