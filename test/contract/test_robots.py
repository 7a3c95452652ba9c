"""Every kind of drive and description, in the engine."""

import math
from itertools import islice

import pytest
import yaml

import moonyard
from moonyard.agents.rollout import play
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.sensors.odometry import WheelOdometer
from support.processes import ROOT
from support.scenes import driving, flat, hold, make, rover

pytestmark = pytest.mark.filterwarnings("ignore:.*(colliders|meshes)")

BUGGY = ROOT / "examples/buggy/robot.yaml"
SHARED = ROOT.parent / "shared/data/robots"
THIRD_PARTY = {
    "leo_description/urdf/leo.urdf": {
        "type": "skid",
        "left": ["wheel_FL_joint", "wheel_RL_joint"],
        "right": ["wheel_FR_joint", "wheel_RR_joint"],
    },
    "diff_drive/model.sdf": {
        "type": "differential",
        "left": ["left_wheel_joint"],
        "right": ["right_wheel_joint"],
    },
}


def arrives(robot, engine_name):
    with make(engine=engine_name, robot=robot, scenario="moon_mare") as env:
        outcomes = (play(env, moonyard.make_agent("expert", env), s).outcome for s in range(3))
        return len(list(islice(filter("success".__eq__, outcomes), 2))) == 2


def test_the_example_buggy_reaches_a_goal(engine_name):
    assert arrives(BUGGY, engine_name)


@pytest.mark.skipif(
    not SHARED.exists(), reason="the third-party robots are not beside the repository"
)
@pytest.mark.parametrize("model", THIRD_PARTY)
def test_a_third_party_robot_reaches_a_goal_unedited(tmp_path, engine_name, model):
    (tmp_path / "robot.yaml").write_text(
        yaml.dump({"model": str(SHARED / model), "drive": THIRD_PARTY[model]})
    )
    assert arrives(tmp_path / "robot.yaml", engine_name)


@pytest.mark.parametrize("name", ["buggy", "cart.urdf", "cart.sdf"])
@pytest.mark.parametrize(("speed", "turn_rate"), [(0.4, 0.3), (-0.3, 0.2)])
def test_a_drive_gives_the_commanded_motion_and_odometry_agrees(
    engine, cart, name, speed, turn_rate
):
    robot, world = load_robot(BUGGY if name == "buggy" else cart(name)), flat()
    engine.reset(world, [rover(world, robot=robot)])
    odometer = WheelOdometer(robot, Seed(0))
    for _ in range(30):
        odometer.update(body := hold(engine, 0.1, driving(robot, speed, turn_rate)), 0.1)
    measured = (body.linear_velocity @ body.pose.rotation)[0], body.angular_velocity[2]
    assert measured == pytest.approx((speed, turn_rate), rel=0.04)
    assert (odometer.speed, odometer.turn_rate) == pytest.approx(measured, rel=0.1)
    assert body.pose.position[2] == pytest.approx(robot.drive.ride_height, abs=0.003)


def test_an_ackermann_drive_turns_no_tighter_than_its_lock(engine):
    robot, world = load_robot(BUGGY), flat()
    engine.reset(world, [rover(world, robot=robot)])
    body = hold(engine, 3, driving(robot, 0.2, 0.8))
    assert body.angular_velocity[2] == pytest.approx(0.2 / (0.25 + 0.6 / math.tan(0.9)), rel=0.05)
