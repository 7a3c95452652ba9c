"""The student's memory tracks what its detector reports."""

import numpy as np
import pytest

from moonyard.agents.student.memory import Memory, Votes
from moonyard.agents.student.weights import Category

CART, OBJECT = 0, 1
CATEGORIES = (
    Category(name="cart", is_single=True, is_named=False),
    Category(name="object", is_single=False, is_named=True),
)
AZIMUTHS = np.exp(1j * np.linspace(0.7, -0.7, 16))


def votes(*things):
    """Return three cells for each category, place and match."""
    categories, places, matches = (np.repeat([one[k] for one in things], 3) for k in range(3))
    probabilities = 0.9 * (categories == np.array([[CART], [OBJECT]]))
    return Votes(probabilities, places + 0j, np.full(len(places), 0.3), matches, 0j, AZIMUTHS)


def test_a_thing_out_of_view_is_remembered_by_dead_reckoning():
    memory = Memory(CATEGORIES)
    memory.odometer.advance((1, 0), np.array([1.0, 0]), 0)
    memory.update(votes((CART, 2, 0), (OBJECT, 4 + 1j, -3), (OBJECT, 4 - 1j, 3)))
    memory.odometer.advance((1, 0), np.array([1.0, 0]), 1)
    memory.odometer.advance((0, 1), np.zeros(2), 0)
    summary = memory.update(votes())
    assert summary.anchors[:, :2] == pytest.approx(np.array([[0, -1], [-1, -3]]))
    assert (summary.things[:, 2] > 0).sum() == 3
    assert summary.turned == pytest.approx(0.25)


def test_one_wrong_match_does_not_change_the_target():
    memory = Memory(CATEGORIES)
    for first, second in (2, -2), (2, -2), (2, -2), (-3, 3):
        summary = memory.update(votes((OBJECT, 4 + 1j, first), (OBJECT, 4 - 1j, second)))
    assert summary.anchors[1, :2] == pytest.approx((4, 1))
    assert len(memory.tracks) == 2
    memory.forget_matches()
    summary = memory.update(votes((OBJECT, 4 + 1j, -3), (OBJECT, 4 - 1j, 3)))
    assert summary.anchors[1, :2] == pytest.approx((4, -1))


def test_a_false_sighting_is_dropped_when_its_place_is_seen_empty():
    memory = Memory(CATEGORIES)
    assert memory.update(votes((CART, 3 + 0.1j, 0))).anchors[0, 2] > 0
    assert not [memory.update(votes()) for _ in range(2)][-1].anchors.any()
