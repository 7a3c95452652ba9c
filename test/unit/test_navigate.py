import math

import numpy as np
import pytest
from scipy import ndimage

import moonyard
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment, Pose
from moonyard.tasks import Navigate
from moonyard.tasks.ground.height_scan import SCAN
from support.scenes import ROVER, flat


def at(x, y, z=0.15, roll=0.0, pitch=0.0, yaw=0.0, velocity=(0, 0, 0)):
    body = BodyState(
        Pose.from_angles((x, y, z), roll, pitch, yaw), np.array(velocity), *np.zeros((3, 3))
    )
    return Moment(0.1, body)


def outcome(task, now):
    return task.outcome([now])


@pytest.mark.parametrize("size", [32, 100])
@pytest.mark.parametrize("seed", range(8))
def test_the_start_is_safe_and_the_goal_can_be_reached(seed, size):
    world = moonyard.generate("moon_crater_field", seed, {"terrain.size": size})
    task = Navigate(world, ROVER, Seed(seed))
    assert (
        10
        <= math.dist(task.start.position[:2], task.goal[:2])
        <= min(20, task.shortest_path + 0.5001)
    )
    assert task.start.tilt < math.radians(20)
    assert outcome(task, at(*task.start.position, yaw=task.start.heading)) is None

    # A flood fill that shares no code with the task's search.
    x, y = np.meshgrid(task.hazards.x, task.hazards.y)
    rise = [world.height_at(x + a, y + b) - world.height_at(x - a, y - b) for a, b in np.eye(2) / 4]
    free = np.hypot(*rise) / 0.5 < math.tan(math.radians(20.5))
    for rock in world.rocks[world.rocks["exposed"] > 0.08]:
        free &= np.hypot(x - rock["x"], y - rock["y"]) > rock["diameter"] / 2 + 0.54
    regions, _ = ndimage.label(free, np.ones((3, 3)))
    assert (
        regions[task.hazards.index(task.start.position)]
        == regions[task.hazards.index(task.goal)]
        > 0
    )


@pytest.mark.parametrize(
    "overrides",
    [
        {"terrain__size": 6},
        {"terrain__slope__angle": 30},
        {"terrain__rocks": {"min_diameter": 0.5, "density": 900}},
    ],
)
def test_a_world_with_no_route_is_refused_with_the_remedy(overrides):
    with pytest.raises(moonyard.MoonyardError, match=r"no safe start.*terrain\.size"):
        Navigate(flat(**overrides), ROVER, Seed(0))


@pytest.mark.slow
def test_the_goal_motion_and_tilt_are_observed_in_the_robots_frame():
    task = Navigate(flat(), ROVER, Seed(0))
    x, y, _ = task.goal
    facing_north = task.observe(at(x + 4, y, yaw=math.pi / 2, velocity=(0, 0.5, 0)))
    assert facing_north[:6] == pytest.approx([0, 1, 4 / 20, 0.5, 0, 0], abs=1e-6)
    nose_up = task.observe(at(0, 0, pitch=-0.2, yaw=1))
    assert nose_up[9:11] == pytest.approx([math.sin(0.2), 0], abs=1e-6)


def test_the_scan_turns_with_the_robot():
    task = Navigate(flat(terrain__slope__angle=10), ROVER, Seed(0))
    rise = math.tan(math.radians(10))
    assert task.observe(at(0, 0))[11:] == pytest.approx(rise * SCAN[:, 0], abs=1e-5)
    assert task.observe(at(0, 0, yaw=math.pi / 2))[11:] == pytest.approx(
        -rise * SCAN[:, 1], abs=1e-5
    )


def test_no_rock_hides_between_the_points_of_the_scan():
    world = flat(terrain__rocks={"min_diameter": 0.1, "max_diameter": 0.11, "density": 0.3})
    task, rock = Navigate(world, ROVER, Seed(0)), max(world.rocks, key=lambda rock: rock["top"])
    for ahead, left in np.random.default_rng(0).uniform((-0.8, -1.4), (2.4, 1.4), (50, 2)):
        assert task.observe(at(rock["x"] - ahead, rock["y"] - left))[11:].max() == pytest.approx(
            rock["top"]
        )


def test_the_scan_shows_where_the_world_ends():
    scan = Navigate(flat(), ROVER, Seed(0)).observe(at(15.1, 0))[11:].reshape(17, 15)
    assert scan[:9] == pytest.approx(0)
    assert scan[9:] == pytest.approx(-1)


def test_only_rocks_too_tall_to_cross_are_collisions():
    world = flat(terrain__rocks={"density": 0.2})
    task = Navigate(world, ROVER, Seed(0))
    inner = world.rocks[np.hypot(world.rocks["x"], world.rocks["y"]) < 14]
    low, tall = (inner[pick(inner["exposed"])] for pick in (np.argmin, np.argmax))
    assert outcome(task, at(low["x"] - 0.37, low["y"])) is None
    assert outcome(task, at(tall["x"] - 0.37, tall["y"])) == "collision"
    assert outcome(task, at(tall["x"] - 0.4 - tall["diameter"] / 2, tall["y"])) is None


def test_a_rover_on_its_side_has_tipped_even_at_the_goal():
    task = Navigate(flat(), ROVER, Seed(0))
    assert outcome(task, at(*task.goal[:2], roll=0.5)) == "success"
    assert outcome(task, at(*task.goal[:2], roll=1.2)) == "tipped"
