"""Navigate-v1 ends when the rover touches an obstacle, and not when it only comes near one."""

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.tasks import Navigate, NavigateV1


def drive_at(kind, engine, engine_name, overrides, aside=0.0):
    """Drive east past the world's only object, and return the outcome and the last moment."""

    class Placed(kind):
        def set_up(self, seed, others):
            super().set_up(seed, others)
            world = self.world
            rocks = world.rocks[["x", "y"]].tolist()
            x, y = (rocks or [world.props[0].pose.position[:2]])[0]
            self.start = self.pose_on_ground(x - 1.6, y + aside)
            self.goal = np.array([x + 2, y + aside, 0])

    moonyard.register_task("test/Placed-v0", Placed)
    env = gymnasium.make("test/Placed-v0", engine=engine_name, overrides=overrides)
    env.unwrapped.core.engine = engine
    _, info = env.reset(seed=0)
    while "outcome" not in info:
        info = env.step([1, 0])[4]
    return info["outcome"], env.unwrapped.now


@pytest.fixture(autouse=True)
def unregistered():
    yield
    del moonyard.tasks.registry._TASKS["test/Placed-v0"], gymnasium.registry["test/Placed-v0"]


@pytest.fixture
def one_rock(monkeypatch):
    """Return a function that makes every world's rocks one, of a given width and height."""

    def set_rock(diameter, exposed):
        rock = (0, 0, diameter, diameter, 2 * exposed, exposed, 0, 0, 0)
        rocks = np.array([rock], moonyard.terrain.catalogues.rocks.ROCK)
        monkeypatch.setattr(moonyard.terrain.ground.Terrain, "_draw_rocks", lambda *_: rocks.copy())

    return set_rock


def test_a_tall_rock_ends_it_at_the_touch(engine, engine_name, one_rock):
    one_rock(0.6, 0.3)
    outcome, now = drive_at(NavigateV1, engine, engine_name, {})
    assert outcome == "collision"
    assert "rock" in {contact.other for contact in now.contacts}


def test_a_rock_that_passes_under_the_chassis_is_no_collision_as_it_is_in_v0(
    engine, engine_name, one_rock
):
    one_rock(0.16, 0.085)
    assert drive_at(Navigate, engine, engine_name, {})[0] == "collision"
    assert drive_at(NavigateV1, engine, engine_name, {})[0] == "success"


def test_a_wheel_may_roll_over_a_low_rock(engine, engine_name, one_rock):
    one_rock(0.2, 0.04)
    track = abs(moonyard.robots.load_robot("rover").drive.centres[0, 1])
    assert drive_at(NavigateV1, engine, engine_name, {}, track)[0] == "success"


def test_a_tall_prop_ends_it_too(engine, engine_name):
    block = {
        "base": "lunar_rock",
        "fixed": True,
        "radius": 0.1,
        "vary": {"geometry": {"size": 0.8}},
    }
    outcome, now = drive_at(NavigateV1, engine, engine_name, {"props": {"block": block}})
    assert outcome == "collision"
    assert "block_0" in {contact.other for contact in now.contacts}
