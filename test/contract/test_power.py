"""Batteries, solar panels and radios, on every engine."""

import math

import gymnasium
import numpy as np
import pytest
import yaml

import moonyard
from moonyard.envs import EpisodeLoop
from moonyard.robots import load_robot
from moonyard.state import Pose
from moonyard.tasks import Reading, Task
from support.scenes import ROVER_MASS, flat
from support.soil_rigs import slope

NOON = {"sun": {"elevation": 90}}
FLAT_PANEL = {"top": {"position": [0, 0, 0.25], "pitch": -90, "area": 0.5, "efficiency": 0.2}}
NEAR_SIDE = {"body": "moon", "latitude": -88, "longitude": 0, "time": "2027-01-14"}


class Wait(Task):
    def set_up(self, seed, others):
        self.start = Pose()

    @classmethod
    def readings(cls, robot):
        return (Reading("nothing", 1, 0),)

    def measure(self, now):
        return [0]

    def judge(self, history):
        return None

    def shaping(self, before, now):
        return {}


@pytest.fixture
def begin(engine, tmp_path):
    """Start a rover with more keys, and return a function that holds a command for some seconds."""

    def begin(world, x=0.0, y=0.0, heading=0.0, **keys):
        (tmp_path / "robot.yaml").write_text(yaml.safe_dump({"extends": "rover", **keys}))
        robot = load_robot(tmp_path / "robot.yaml")
        start = Wait(world, robot, None).pose_on_ground(x, y, heading)
        loop = EpisodeLoop(engine, world, robot, Wait, ["robot"], [start])

        def hold(seconds, *controls):
            for _ in range(round(10 * seconds)):
                loop.advance({"robot": robot.command(*controls)} if controls else {})
            return loop.robot_episodes["robot"].body

        return hold

    return begin


@pytest.mark.parametrize(("soil", "most"), [(None, 1.25), ("lunar", 4)])
def test_a_climb_draws_at_least_its_potential_energy(begin, soil, most):
    power = {"capacity": 1, "efficiency": 1, "camera_load": 0}
    hold = begin(slope(12, soil=soil), -5, power=power)
    start, end = hold(0), hold(20, 0.4, 0)
    work = ROVER_MASS * 1.62 * (end.pose.position[2] - start.pose.position[2])
    assert 20 < work <= 3600 * end.battery.used < most * work
    assert end.battery.charge == pytest.approx(1 - end.battery.used)
    lossy = begin(slope(12, soil=soil), -5, power=power | {"efficiency": 0.5})(20, 0.4, 0)
    assert lossy.battery.used == pytest.approx(2 * end.battery.used, rel=0.01)


def test_rolling_over_level_rigid_ground_costs_next_to_nothing(begin):
    hold = begin(flat(), -10, power={"capacity": 1, "efficiency": 1, "camera_load": 0})
    before, after = hold(5, 0.6, 0).battery.used, hold(20, 0.6, 0).battery.used
    assert (after - before) * 3600 / 20 < 1


def test_lights_cameras_and_the_base_load_add_up(begin):
    power = {"capacity": 10, "base_load": 8, "camera_load": 3, "light_efficiency": 0.25}
    hold = begin(flat(), power=power, lights={"lamp": {"power": 2}})
    assert hold(2, 0, 0, 1).battery.consumed == pytest.approx(8 + 3 + 8, abs=0.01)
    battery = hold(2, 0, 0, -1).battery
    assert battery.consumed == pytest.approx(11, abs=0.01)
    assert battery.used == pytest.approx((19 + 11) * 2 / 3600, rel=0.01)


def test_an_empty_battery_stops_the_robot_until_its_panel_has_recharged_it(begin):
    power = {"capacity": 0.5, "base_load": 733, "restart": 0.3, "panels": FLAT_PANEL}
    hold = begin(flat(**NOON), -5, power=power, lights={"lamp": {"power": 0.001}})
    assert hold(2.8, 0.5, 0, 1).battery.generated == pytest.approx(136.1, rel=0.001)
    empty = hold(1.5, 0.5, 0, 1)  # The 1,800 J last for 3 s.
    waiting = hold(2, 0.5, 0, 1)
    assert waiting.battery.is_empty and not waiting.lights and not waiting.battery.consumed
    assert waiting.pose.position[0] == pytest.approx(empty.pose.position[0], abs=0.003)
    again = hold(1.3, 0.5, 0, 1)  # 540 J take 4 s.
    assert again.lights and again.linear_velocity[0] > 0.3


def test_a_panel_gets_the_light_of_its_attitude_and_none_behind_a_prop(begin):
    power = {"capacity": 1, "panels": FLAT_PANEL}
    tilted = begin(slope(10, sun={"elevation": 30, "azimuth": 180}), power=power)(0.5).battery
    assert tilted.generated == pytest.approx(136.1 * math.sin(math.radians(40)), rel=0.01)
    wall = {"base": "cubesat", "count": 1, "centre": [5, 0], "radius": 0, "fixed": True}
    wall["vary"] = {"geometry": {"scale": 12}}
    world = flat(sun={"elevation": 8, "azimuth": 0}, props={"wall": wall})
    assert [begin(world, 0, y, power=power)(0.1).battery.sunlight for y in (0, 6)] == [0, 1]
    dusty = begin(flat(**NOON, appearance__dust=2.0), power=power)(0.1).battery
    assert 136.1 * math.exp(-2) < dusty.generated < 0.8 * 136.1


def test_a_link_needs_a_line_of_sight(begin):
    ridge = {"type": "support.landforms:Ridge", "x": 0, "height": 30, "half_width": 100}
    keys = {
        "terrain": {"size": 4000, "layers": {"ridge": ridge}},
        "lander": {"position": [-500, 0]},
    }
    world = moonyard.generate("flat", 0, keys | {"sky": NEAR_SIDE | {"north": 0}})
    earth = world.sky.at(0).earth
    assert earth[0] > 0.98 and 30 / 400 < earth[2] < 30 / 150
    radio = {"position": [0, 0, 0.5], "range": 1000}
    links = {x: begin(world, x, radio=radio)(0.1).radio for x in (-1700, -450, -150, -5, 200)}
    assert [one.earth for one in links.values()] == [True, True, False, False, True]
    assert [one.lander for one in links.values()] == [False, True, True, True, False]


def test_a_helicopter_draws_its_rotors_power_and_falls_without_it(engine, engine_name, tmp_path):
    power = {"capacity": 0.5, "efficiency": 1, "camera_load": 0}
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump({"extends": "helicopter", "power": power}))
    env = gymnasium.make("moonyard/Fly-v0", engine=engine_name, robot=tmp_path / "robot.yaml")
    env.unwrapped.core.engine = engine
    env.reset(seed=1)
    for step in range(100):
        env.step(np.float32([0, 0, 1 if step < 30 else 0, 0]))
    own, world = env.unwrapped, env.unwrapped.world.settings
    weight = own.robot.model.mass * world.physics.mass_scale * world.physics.gravity
    ideal = weight**1.5 / math.sqrt(
        2 * world.air.density * math.pi * own.robot.rotor.disc.radius**2
    )
    assert own.now.body.battery.consumed == pytest.approx(ideal, rel=0.1)
    while not own.now.body.battery.is_empty:
        env.step(np.zeros(4, np.float32))
    for _ in range(5):
        env.step(np.float32([0, 0, 1, 0]))
    assert own.now.body.linear_velocity[2] == pytest.approx(-0.5 * world.physics.gravity, rel=0.15)
