"""What is drawn for the robot, its soil and its senses takes effect, on every engine."""

import math

import numpy as np
import pytest

from moonyard import MoonyardError
from moonyard.envs import EpisodeLoop
from moonyard.robots import load_robot
from moonyard.state import Command, Pose
from moonyard.tasks import Navigate
from moonyard.tasks.ground.surface import pose_on_ground
from support.scenes import ROVER, ROVER_MASS, flat

RADIUS = 0.15
WHEELS = [[joint.name for joint in ROVER.model.movable].index(name) for name in ROVER.drive.wheels]
AHEAD = ROVER.command(0.4, 0)


def begin(engine, heading=0.0, lift=0.01, robot=ROVER, **overrides):
    world = flat(terrain__size=16, task__min_distance=3, **overrides)
    pose = pose_on_ground(world, robot, 0, 0, heading)
    start = Pose(np.add(pose.position, (0, 0, lift)), pose.orientation)
    return EpisodeLoop(engine, world, robot, Navigate, ["robot"], [start])


def drive(episode, seconds, command=AHEAD):
    for _ in range(round(seconds * 10)):
        episode.advance({"robot": command})
    return episode.robot_episodes["robot"].body


@pytest.mark.parametrize("scale", [0.8, 1.2])
def test_wheel_size_sets_speed_and_ride_height_unknown_to_odometry(engine, scale):
    body = drive(begin(engine, lift=0.04, physics__wheel_scale=scale), 2)
    assert body.linear_velocity[0] == pytest.approx(0.4 * scale, rel=0.01)
    assert body.pose.position[2] == pytest.approx(RADIUS * scale, abs=0.002)
    assert body.joint_velocities[WHEELS] == pytest.approx([0.4 / RADIUS] * 4, rel=0.01)


@pytest.mark.parametrize(("axis", "shift"), [(0, 0.05), (1, -0.08), (2, 0.1)])
def test_a_free_robot_spins_about_its_moved_centre_of_mass(engine, axis, shift):
    def centre(shift):
        """Spun by a pure torque, the base frame circles the centre of mass."""
        moved = {f"physics__centre_of_mass__{'xyz'[axis]}": shift}
        episode = begin(engine, lift=2, physics__gravity=0, **moved)
        body = drive(episode, 0.1, Command(wrench=(0, 0, 0, *np.eye(3)[axis - 1])))
        spin = body.angular_velocity
        return np.cross(spin, body.linear_velocity)[axis] / (spin @ spin)

    assert centre(shift) - centre(0) == pytest.approx(shift, rel=0.05)


@pytest.mark.parametrize("delay", [0, 3])
def test_the_wheels_start_after_the_action_delay(engine, delay):
    episode = begin(engine, delay__action=delay)
    speeds = [drive(episode, 0.1).joint_velocities[WHEELS[0]] for _ in range(5)]
    assert [speed > 0.1 for speed in speeds] == [step >= delay for step in range(5)]


def test_a_bad_command_is_refused_at_once_and_not_after_its_delay(engine):
    episode = begin(engine, delay__action=2)
    with pytest.raises(MoonyardError, match="finite"):
        drive(episode, 0.1, Command([math.nan] * 4))
    assert drive(episode, 1).linear_velocity[0] > 0.3


def observed(engine, steps, **overrides):
    """The observations of a drive, and the true ones."""
    episode, seen, true = begin(engine, **overrides), [], []
    robot_episode = episode.robot_episodes["robot"]
    for _ in range(steps):
        drive(episode, 0.1, ROVER.command(0.4, 0.3))
        seen.append(robot_episode.observe())
        true.append(robot_episode.task.observe(robot_episode.now))
    return np.array(seen), np.array(true)


def test_observations_lag_by_the_observation_delay(engine):
    seen, true = observed(engine, 12, delay__observation=3)
    assert (seen[3:] == true[:-3]).all()
    assert (seen[3:, 2] != true[3:, 2]).all()


def test_noise_is_new_each_step_and_bias_is_not(engine):
    noise = np.subtract(*observed(engine, 40, sensing__noise=2))[:, 11:]
    assert noise.std(axis=0).mean() == pytest.approx(2 * 0.005, rel=0.05)
    bias = np.subtract(*observed(engine, 10, sensing__bias=3))[:, 11:]
    assert bias.std(axis=0).max() < 1e-6
    assert bias[0].std() == pytest.approx(3 * 0.005, rel=0.15)


def test_a_dropped_observation_repeats_the_last(engine):
    seen, true = observed(engine, 150, sensing__dropout=0.3)
    repeated, fresh = (seen[1:] == seen[:-1]).all(axis=1), (seen == true).all(axis=1)[1:]
    assert (repeated != fresh).all()
    assert repeated.mean() == pytest.approx(0.3, abs=0.1)


def test_range_sensors_and_the_imu_get_the_drawn_flaws_too(engine):
    def read(**overrides):
        episode = begin(engine, **overrides)
        drive(episode, 4, Command())
        robot_episode = episode.robot_episodes["robot"]
        sensors, history = robot_episode.sensors, robot_episode.history
        rates = [sensors.imu("imu", history, k).angular_velocity for k in range(14, 40)]
        return sensors.returns("camera", history, history[-1].time).ranges[-40:], np.array(rates)

    clean, steady = read()
    noisy, shaky = read(sensing__noise=10, sensing__dropout=0.2)
    assert np.isinf(noisy).mean() == pytest.approx(0.2, abs=0.02)
    assert (noisy - clean)[np.isfinite(noisy)].std() == pytest.approx(0.005 * 9, rel=0.1)
    assert shaky.std() == pytest.approx(10 * steady.std(), rel=0.05)
    biased, drifting = read(sensing__bias=20)
    assert abs((biased - clean).mean()) > 0.005 > 1000 * (biased - clean).std()
    assert (drifting - steady).std(axis=0).max() < 1e-9 < abs(drifting - steady).min()


@pytest.mark.parametrize("wheel", [0, 7])
def test_a_stuck_wheel_drags_and_so_halves_the_acceleration(engine, wheel):
    episode = begin(engine, physics__friction=0.3, fault__kind="stuck", fault__wheel=wheel)
    drive(episode, 0.5, Command())
    body = drive(episode, 1, ROVER.command(0.6, 0))
    assert abs(body.joint_positions[WHEELS[wheel % 4]]) < 0.02
    assert (np.delete(body.joint_velocities[WHEELS], wheel % 4) > 3).all()
    assert body.linear_velocity[0] == pytest.approx((3 - 1) / 4 * 0.3 * 1.62, rel=0.25)


@pytest.mark.parametrize("strength", [0, 0.5])
def test_a_weak_wheel_gives_its_share_of_the_push(engine, strength):
    episode = begin(
        engine, physics__motor_strength=0.1, fault__kind="weak", fault__strength=strength
    )
    drive(episode, 0.5, Command())
    push, rolling_mass = (3 + strength) * 0.3 / RADIUS, ROVER_MASS + 4 * 0.02 / RADIUS**2
    speed = drive(episode, 1, ROVER.command(0.6, 0)).linear_velocity[0]
    assert speed == pytest.approx(push / rolling_mass, abs=0.01)


def test_a_wheel_with_no_torque_limit_cannot_be_weakened(engine, cart):
    with pytest.warns(UserWarning):
        robot = load_robot(cart("cart.urdf"))
    with pytest.raises(MoonyardError, match="no torque limit"):
        begin(engine, robot=robot, fault__kind="weak")


def test_a_slope_that_rigid_ground_allows_stalls_the_rover_in_soil(engine):
    slope = {"angle": 19, "azimuth": 0}
    rigid = drive(begin(engine, terrain__slope=slope), 3)
    with pytest.warns(match="no route within the slopes that its soil allows"):
        loose = drive(begin(engine, terrain__slope=slope, soil={"shear_modulus": 0.025}), 3)
    assert rigid.pose.position[0] > 0.9
    assert loose.pose.position[0] < 0.2
    assert loose.joint_velocities[WHEELS].mean() == pytest.approx(0.4 / RADIUS, rel=0.1)
