"""Four instances of two robots."""

import math
from contextlib import ExitStack, closing

import gymnasium
import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry

import moonyard
from moonyard_ros.launch.processes import Instance
from support.scenes import NAVIGATE

ROBOTS = [(f"/env{i}", f"robot{k}") for i in range(4) for k in range(2)]


@pytest.fixture(scope="module")
def instances():
    with ExitStack() as stack:
        started = [Instance(f"/env{i}", scenario="flat", robots=2, seed=i) for i in range(4)]
        for instance in started:
            stack.callback(instance.close)
        yield started


def test_each_robot_obeys_its_own_topic_and_each_instance_its_own_clock(instances, client):
    for i in range(4):
        client.reset(f"/env{i}", seed=i)
    truths = [client.listen(Odometry, f"{env}/{name}/ground_truth") for env, name in ROBOTS]
    cmd_vels = [client.publisher(Twist, f"{env}/{name}/cmd_vel") for env, name in ROBOTS]
    speeds = [0.0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.15]
    for cmd_vel, speed in zip(cmd_vels, speeds, strict=True):
        cmd_vel.publish(Twist(linear=Vector3(x=speed)))
    client.idle(0.5)
    steps = [5, 3, 4, 5]
    for i, count in enumerate(steps):
        client.step(f"/env{i}", count)
    client.until(lambda: [len(truth) for truth in truths] == np.repeat(steps, 2).tolist())
    assert [truth[-1].twist.twist.linear.x for truth in truths] == pytest.approx(speeds, abs=0.005)


def test_pettingzoo_over_ros_equals_gazebo_and_a_killed_simulator_is_a_clear_error(instances):
    actions = {"robot0": np.float32([1, 0.3]), "robot1": np.float32([0.5, -1])}

    def drive(env):
        env.reset(seed=6)
        return [env.step(actions)[0] for _ in range(10)][-1]

    with pytest.raises(moonyard.MoonyardError, match="runs robots=2, not 3"):
        moonyard.parallel_env(robots=3, engine="ros", namespace="/env3")
    with ExitStack() as stack:
        remote = moonyard.parallel_env(robots=2, engine="ros", namespace="/env3")
        direct = moonyard.parallel_env(robots=2, scenario="flat")
        stack.callback(remote.close)
        stack.callback(direct.close)
        ours, theirs = drive(direct), drive(remote)
        assert all(np.array_equal(ours[name], theirs[name]) for name in actions)
        assert math.dist(ours["robot0"], ours["robot1"]) > 0.1

        instances[3].nodes["simulator"].kill()
        with pytest.raises(moonyard.EngineError, match="/env3/simulator has ended"):
            remote.step(actions)


def test_a_vector_environment_starts_an_instance_for_each_world(instances):
    def observations(engine):
        with closing(
            gymnasium.make_vec(NAVIGATE, 2, engine=engine, workers=2, scenario="flat")
        ) as envs:
            envs.reset(seed=0)
            return envs.step(np.ones((2, 2)))[0]

    assert np.array_equal(observations("ros"), observations("gazebo"))
