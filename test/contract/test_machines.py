"""The robots that are no four-wheelers, against closed forms."""

import math
from dataclasses import replace

import numpy as np
import pytest

import moonyard
from moonyard.control import RobotController
from moonyard.control.randomized_body import build_body
from moonyard.envs import EpisodeLoop
from moonyard.robots import Model, load_robot
from moonyard.robots.model import Link
from moonyard.seed import Seed
from moonyard.state import BRAKE, Moment, Pose
from moonyard.tasks.props import fixtures
from moonyard.world.props import Prop
from support.scenes import ROVER, driving, flat, rover
from support.tasks import TASKS

ARM, STATION, HELICOPTER, FLYER, SIX_WHEELER = map(
    load_robot, ("arm", "station_arm", "helicopter", "free_flyer", "rocker_bogie")
)
ALOFT = Pose((0, 0, 10))


class Rig:
    """A robot with its chassis, and no task."""

    def __init__(self, engine, world, robot, pose=ALOFT):
        body = build_body(robot, "robot", pose, world.settings)
        self.engine, self.robot, self.controller = (
            engine,
            robot,
            RobotController(robot, body, world),
        )
        self.body = self.controller.report(engine.reset(world, [body]).bodies["robot"], {})

    def hold(self, seconds, *controls):
        command = self.robot.command(*controls) if controls else BRAKE
        for _ in range(round(10 * seconds)):
            state = self.engine.step(
                {"robot": self.controller.compute_command(command, [Moment(0, self.body)])}
            )
            self.body = self.controller.report(state.bodies["robot"], state.props)
        return self.body


def orbit(**overrides):
    fixed = {"physics.mass_scale": 1, "physics.motor_strength": 1}
    return moonyard.generate(
        "orbit", 0, fixed | {k.replace("__", "."): v for k, v in overrides.items()}
    )


def momentum(model, body):
    """Linear and angular, about the origin, from the links' poses a moment apart."""
    moment, total = 1e-6, np.zeros(6)
    base = Pose.from_turn(
        moment * body.angular_velocity, body.pose.position + moment * body.linear_velocity
    )
    first = model.link_poses(body.pose, body.joint_positions)
    second = model.link_poses(
        base @ Pose(orientation=body.pose.orientation),
        body.joint_positions + moment * body.joint_velocities,
    )
    for link in model.links:
        here, there = first[link.name] @ link.centre, second[link.name] @ link.centre
        linear = link.mass * (there.position - here.position) / moment
        spin = here.rotation @ link.tensor @ here.rotation.T @ here.turn_to(there) / moment
        total += np.append(linear, spin + np.cross(here.position, linear))
    return total


def test_momentum_is_conserved_as_an_arm_swings_and_catches_debris(engine):
    episode = EpisodeLoop(
        engine,
        orbit(task__drift=0.03, physics__step=0.0025),
        STATION,
        TASKS["debris_capture"].task,
        ["robot"],
    )
    robot_episode, solid = episode.robot_episodes["robot"], episode.world.props[0].solid
    inertia = tuple(solid.inertia[np.triu_indices(3)])
    debris = Model((Link("debris", solid.mass, Pose(solid.centre), inertia),))
    expert = TASKS["debris_capture"].expert
    expert = expert() if isinstance(expert, type) else expert

    def shares():
        return momentum(STATION.model, robot_episode.body), momentum(
            debris, robot_episode.now.props["debris_0"]
        )

    own, carried = shares()
    while not robot_episode.outcome:
        action = np.float32(expert(robot_episode.task, robot_episode.history))
        episode.advance({"robot": STATION.act(action.tolist())})
    assert robot_episode.outcome == "success"
    for part in (slice(3), slice(3, 6)):
        brought = np.linalg.norm(carried[part])
        assert np.linalg.norm(shares()[0][part] - own[part]) > 0.8 * brought  # the station took it
        assert np.linalg.norm(sum(shares())[part] - (own + carried)[part]) < 0.02 * brought


@pytest.mark.parametrize(("density", "scale"), [(0.014, 1.15), (0.02, 0.85)])
def test_in_a_hover_the_rotors_thrust_equals_the_weight(engine, density, scale):
    world = flat(physics__gravity=3.72, air__density=density, physics__mass_scale=scale)
    body = Rig(engine, world, HELICOPTER).hold(9, 0, 0, 0, 0)
    tip_speed = 2700 / 60 * math.tau * 0.605
    thrust = body.collective * 0.022 * density * math.pi * 0.605**2 * tip_speed**2
    assert np.linalg.norm(body.linear_velocity) < 0.01
    assert thrust == pytest.approx(1.8 * scale * 3.72, rel=0.01)


def test_a_helicopter_falls_freely_in_a_vacuum(engine):
    body = Rig(engine, flat(), HELICOPTER).hold(1, 0, 0, 1.5, 0)
    assert body.linear_velocity[2] == pytest.approx(-1.62, rel=0.01)


def test_wind_pushes_a_helicopter_in_proportion_to_the_density(engine):
    def pushed(density):
        world = flat(
            physics__gravity=3.72, air__density=density, air__wind_speed=8, air__wind_azimuth=90
        )
        return Rig(engine, world, HELICOPTER).hold(0.1, 0, 0, 0, 0).linear_velocity[1]

    assert pushed(0.014) > 0.005
    assert pushed(0.021) / pushed(0.014) == pytest.approx(1.5, rel=0.01)


def test_fuel_use_follows_the_rocket_equation_and_ends(engine, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "extends: free_flyer\npropulsion: {fuel: 30, specific_impulse: 0.1}"
    )
    thirsty = load_robot(tmp_path / "a.yaml")
    rig, exhaust = Rig(engine, orbit(), thirsty), 0.1 * 9.80665
    body = rig.hold(2, 8, 0, 0, 0, 0, 0)
    assert 30 - body.fuel == pytest.approx(8 * 2 / exhaust, rel=1e-3)
    assert body.linear_velocity[0] == pytest.approx(
        exhaust * math.log(60 / (30 + body.fuel)), rel=1e-3
    )
    body = rig.hold(4, 8, 0, 0, 0, 0, 0)
    assert body.fuel == 0
    assert body.linear_velocity == pytest.approx([exhaust * math.log(2), 0, 0], abs=1e-3)
    assert np.linalg.norm(body.angular_velocity) < 1e-3


def test_an_arms_tool_follows_a_twist_in_a_straight_line_and_then_holds_still(engine):
    rig = Rig(engine, flat(physics__gravity=3.72), ARM)
    start, twist = ARM.arm.tool(rig.body), np.array([0.05, -0.1, -0.08, 0.2, 0, -0.3])
    moved = ARM.arm.tool(rig.hold(2, *twist, 0))
    assert moved.position - start.position == pytest.approx(2 * twist[:3], abs=0.003)
    assert start.turn_to(moved) == pytest.approx(2 * twist[3:], abs=0.01)
    rest = ARM.arm.tool(rig.hold(0.3))
    assert ARM.arm.tool(rig.hold(2)).position == pytest.approx(rest.position, abs=2e-4)
    assert ARM.gripper.gap(rig.hold(1.5, *np.zeros(6), 1)) == pytest.approx(0, abs=0.002)
    assert not rig.hold(0.2).holding


def test_an_arm_that_is_sent_out_of_reach_keeps_within_its_joints_limits(engine):
    body = Rig(engine, flat(), ARM).hold(5, 0.25, 0, 0.25, 0, 0, 1, 0)
    low, high = np.transpose([joint.limits for joint in ARM.arm.chain.joints])
    assert ((low - 0.02 < ARM.arm.angles(body)) & (ARM.arm.angles(body) < high + 0.02)).all()


def test_the_six_wheeler_turns_on_the_spot_and_along_an_arc(engine):
    world = flat(physics__gravity=3.72)
    rig = Rig(engine, world, SIX_WHEELER, rover(world, robot=SIX_WHEELER).pose)
    body = rig.hold(2, 0, 0.3)
    assert body.angular_velocity[2] == pytest.approx(0.3, rel=0.05)
    assert math.hypot(*body.pose.position[:2]) < 0.1
    body = rig.hold(2, 0.5, -0.1)
    assert body.angular_velocity[2] == pytest.approx(-0.1, rel=0.1)
    assert math.hypot(*body.linear_velocity) == pytest.approx(0.5, rel=0.05)
    motors = body.joint_velocities, body.joint_positions
    rows = [joint.name for joint in SIX_WHEELER.model.movable]
    sensed = [motors["kingpin" in name][rows.index(name)] for name in SIX_WHEELER.drive.motors]
    assert SIX_WHEELER.drive.kinematics.motion(np.array(sensed)) == pytest.approx(
        (0.5, -0.1), rel=0.05
    )


def after_a_step(engine, robot, height, left_only=False):
    """Where a robot is once it has been driven at a ledge for long enough to be on it."""
    world, edge = flat(physics__gravity=3.72, physics__motor_strength=2), 1.1 * robot.radius
    slab = fixtures.extruded([(0, edge + 5, 3.3 * left_only, 10, 6)], -0.5, height, "basalt")
    draft = fixtures.build_asset("ledge", slab, Seed(0), 1000)
    ledge = Prop.of(draft, "ledge_0", Pose(), fixed=True, machined=True)
    engine.reset(replace(world, props=(ledge,)), [rover(world, robot=robot)])
    for _ in range(round((0.85 if left_only else 3) * robot.radius / 0.05)):
        state = engine.step({"robot": driving(robot, 0.5, 0)})
    return state.bodies["robot"]


def test_the_rocker_bogie_climbs_a_step_that_stops_the_four_wheeler(engine):
    climbed, stopped = (after_a_step(engine, robot, 0.2).pose for robot in (SIX_WHEELER, ROVER))
    assert climbed.position[2] == pytest.approx(0.2 + SIX_WHEELER.drive.ride_height, abs=0.02)
    assert stopped.position[0] - ROVER.drive.centres[:, 0].max() < 1.1 * ROVER.radius  # rear axle


def test_the_rockers_move_oppositely_and_keep_all_six_wheels_down(engine):
    body = after_a_step(engine, SIX_WHEELER, 0.2, left_only=True)
    names = [joint.name for joint in SIX_WHEELER.model.movable]
    left, right = (
        body.joint_positions[names.index(f"{s}_rocker_pivot")] for s in ("left", "right")
    )
    assert left < -0.01
    assert abs(left + right) < 0.015
    links = SIX_WHEELER.model.link_poses(body.pose, body.joint_positions)
    heights = sorted(pose.position[2] - 0.2625 for name, pose in links.items() if "wheel" in name)
    assert heights == pytest.approx([0, 0, 0, 0, 0, 0.2], abs=0.01)
