"""Joints behave as their descriptions say, in every mode, against closed forms."""

import math
from dataclasses import replace

import numpy as np
import pytest

from moonyard.robots import load_robot
from moonyard.state import Command, JointCommand, Pose
from support import rigs
from support.rigs import BOB_ARM, BOB_INERTIA, BOB_MASS, limit, pendulum
from support.scenes import flat, hold, rover

GRAVITY = 3.0
WEIGHT = BOB_MASS * GRAVITY * BOB_ARM
"""The torque with which the level bob turns its joint."""


def mount(engine, robot, gravity=GRAVITY):
    body = replace(robot.body("robot", Pose((0, 0, 2))), anchored=True)
    engine.reset(flat(physics__gravity=gravity, physics__step=0.005), [body])


def pivot(mode, target):
    return Command(joints={"pivot": JointCommand(mode, target)})


def test_friction_holds_a_joint_below_its_torque_and_slows_it_above(engine, tmp_path):
    mount(engine, pendulum(tmp_path, limit(-1.5, 1.5) + f'<dynamics friction="{1.2 * WEIGHT}"/>'))
    body = hold(engine, 5)
    assert body.joint_positions[0] == pytest.approx(0, abs=0.002)
    assert body.joint_efforts[0] == pytest.approx(-WEIGHT, rel=0.01)
    mount(engine, pendulum(tmp_path, limit(-1.5, 1.5) + f'<dynamics friction="{0.6 * WEIGHT}"/>'))
    speed = hold(engine, 0.2).joint_velocities[0]
    assert speed == pytest.approx(0.2 * 0.4 * WEIGHT / BOB_INERTIA, rel=0.03)


@pytest.mark.parametrize("control", [None, "effort"])
def test_a_spring_and_a_damper_settle_where_they_carry_the_weight(engine, tmp_path, control):
    spring = "<springStiffness>20</springStiffness><springReference>-0.3</springReference>"
    more, extra = (
        limit(-1.5, 1.5) + '<dynamics damping="4"/>',
        [f'<gazebo reference="pivot">{spring}</gazebo>'],
    )
    mount(engine, pendulum(tmp_path, more, control, extra))
    angle = hold(engine, 4).joint_positions[0]
    assert 20 * (angle + 0.3) == pytest.approx(WEIGHT * math.cos(angle), rel=0.01)


def test_an_effort_accelerates_a_joint_up_to_its_limits(engine, tmp_path):
    robot = pendulum(tmp_path, limit(-3, 3, effort=1, velocity=2), "effort")
    for asked, exerted in (0.5, 0.5), (-50, -1):
        mount(engine, robot, gravity=0)
        body = hold(engine, 0.5, pivot("effort", asked))
        assert body.joint_velocities[0] == pytest.approx(0.5 * exerted / BOB_INERTIA, rel=0.01)
        assert body.joint_efforts[0] == pytest.approx(exerted, rel=0.01)
    assert hold(engine, 0.8, pivot("effort", -1)).joint_velocities[0] == pytest.approx(-2, rel=0.01)


@pytest.mark.parametrize("damping", [4, 400])
def test_damping_sets_the_speed_under_an_effort(engine, tmp_path, damping):
    more = limit(-9, 9) + f'<dynamics damping="{damping}"/>'
    mount(engine, pendulum(tmp_path, more, "effort"), gravity=0)
    for effort in 2, -1:
        speed = hold(engine, 1.5, pivot("effort", effort)).joint_velocities[0]
        assert speed == pytest.approx(effort / damping, rel=0.01)


def test_a_position_is_approached_at_the_velocity_limit_and_held(engine, tmp_path):
    mount(engine, pendulum(tmp_path, limit(-1, 1, velocity=0.5), "position"))
    assert hold(engine, 1, pivot("position", -0.8)).joint_positions[0] == pytest.approx(
        -0.5, abs=0.005
    )
    body = hold(engine, 1, pivot("position", -0.8))
    assert body.joint_positions[0] == pytest.approx(-0.8, abs=0.001)
    assert body.joint_efforts[0] == pytest.approx(-WEIGHT * math.cos(0.8), rel=0.01)
    assert hold(engine, 1, pivot("position", -5)).joint_positions[0] == pytest.approx(-1, abs=0.001)
    assert hold(engine, 1, pivot("velocity", 9)).joint_positions[0] == pytest.approx(
        -0.5, abs=0.005
    )


@pytest.mark.parametrize("mode", ["position", "velocity", "effort"])
def test_an_overloaded_motor_rests_on_its_stop_and_can_leave_it(engine, tmp_path, mode):
    """At 0.6 of the level weight, the motor holds the bob only beyond 0.93 rad."""
    mount(engine, pendulum(tmp_path, limit(-0.2, 0.5, effort=0.6 * WEIGHT), mode))
    body = hold(engine, 2, pivot(mode, 0))
    assert body.joint_positions[0] == pytest.approx(0.5, abs=0.005)
    efforts = [engine.resume(1).bodies["robot"].joint_efforts[0] for _ in range(100)]
    assert np.mean(efforts) == pytest.approx(-WEIGHT * math.cos(0.5), rel=0.05)
    mount(engine, pendulum(tmp_path, limit(-0.2, 0.5, effort=2 * WEIGHT, velocity=1), mode))
    assert hold(engine, 2, pivot("effort", 0)).joint_positions[0] == pytest.approx(0.5, abs=0.005)
    assert hold(engine, 2, pivot(mode, -10)).joint_positions[0] == pytest.approx(-0.2, abs=0.005)


@pytest.mark.parametrize("parent", ["base_link", "bob"])
def test_a_mimic_joint_follows_a_motor(engine, tmp_path, parent):
    mimic = limit(-3, 3) + '<mimic joint="pivot" multiplier="-0.5" offset="0.2"/>'
    extra = [
        rigs.link("flap", 1, centre=".2 0 0"),
        rigs.joint("flap", "revolute", parent, "flap", "0 .3 .5", more=mimic),
    ]
    mount(engine, pendulum(tmp_path, limit(-1, 1, velocity=1), "position", extra))
    for target in 0.6, 0.6, -0.4, -0.4, -0.4:
        leader, _, follower = hold(engine, 0.4, pivot("position", target)).joint_positions
        assert follower == pytest.approx(0.2 - 0.5 * leader, abs=0.003)
    assert leader == pytest.approx(-0.4, abs=0.002)


def test_a_mimic_joint_passes_its_load_to_the_motor(engine, tmp_path):
    """The twin's weight adds to the bob's, which the motor alone could hold."""
    mimic = limit(-1, 1) + '<mimic joint="pivot"/>'
    twin = rigs.link("twin", BOB_MASS, centre=f"{BOB_ARM} 0 0")
    extra = [twin, rigs.joint("twin", "revolute", "base_link", "twin", "0 .3 1", more=mimic)]
    for effort, falls in (2.2 * WEIGHT, False), (1.5 * WEIGHT, True):
        mount(engine, pendulum(tmp_path, limit(-1, 1, effort=effort), "velocity", extra))
        leader, _, follower = hold(engine, 0.5).joint_positions
        assert leader == pytest.approx(falls * 0.125 * WEIGHT / 4 / BOB_INERTIA, abs=0.01)
        assert follower == pytest.approx(leader, abs=0.003)


def test_mimic_rockers_keep_a_body_level(engine, tmp_path):
    parts = rigs.rocker_parts('<mimic joint="l" multiplier="-1"/>')
    robot, world = load_robot(rigs.write(tmp_path, parts, rigs.SKID)), flat(physics__gravity=9.81)
    engine.reset(world, [rover(world, robot=robot)])
    assert math.degrees(hold(engine, 5).pose.tilt) < 0.5
    assert math.degrees(hold(engine, 3, Command([2, 2, 3, 3])).pose.tilt) < 1


def test_a_control_step_in_pieces_is_the_same_step(engine):
    world, command, ends = flat(), Command([2, 2, 4, 4]), []
    for pieces in [10], [1, 3, 6]:
        engine.reset(world, [rover(world)])
        for _ in range(5):
            state = engine.step({"robot": command}, pieces[0])
            for updates in pieces[1:]:
                state = engine.resume(updates)
        ends.append(np.append(state.time, state.bodies["robot"].to_array()))
    assert np.array_equal(*ends)
