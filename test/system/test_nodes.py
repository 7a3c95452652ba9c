"""Two instances, seen by an independent rclpy client."""

import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3
from moonyard_interfaces.msg import Episode, PhysicsParameters, Props, RobotCommand
from moonyard_interfaces.srv import GenerateWorld, Reset, Step
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

import moonyard
from moonyard_ros.launch.processes import Instance
from support.client import seconds
from support.processes import descendants, python
from support.scenes import make, trajectory

FORWARD = Twist(linear=Vector3(x=0.5))


@pytest.fixture(scope="module", autouse=True)
def instances():
    started = [Instance("/env0", scenario="moon_mare"), Instance("/env1", scenario="flat")]
    yield started
    for instance in started:
        instance.close()


def place(state):
    return np.array([state.pose.position.x, state.pose.position.y])


def test_each_namespace_has_its_three_nodes(client):
    names = ("world_generator", "randomizer", "simulator")
    expected = {(name, f"/env{i}") for name in names for i in (0, 1)}
    client.until(lambda: expected <= set(client.node.get_node_names_and_namespaces()))


def test_each_reset_publishes_the_physics_and_the_sdf_that_it_applied(client):
    client.reset("/env0", seed=10)
    physics = client.listen(PhysicsParameters, "/env0/physics_parameters", latched=True)
    episodes = client.listen(Episode, "/env0/episode", latched=True)
    client.reset("/env0", seed=11)
    client.until(lambda: len(physics) == len(episodes) == 2)

    assert (
        [message.seed for message in physics] == [message.seed for message in episodes] == [10, 11]
    )
    assert physics[0].friction != physics[1].friction
    assert physics[1].friction == moonyard.generate("moon_mare", 11).parameters["physics.friction"]
    assert f"0 0 -{physics[1].gravity}" in Path(episodes[1].bundle, "world.sdf").read_text()


def test_a_reset_without_a_seed_gives_a_new_world(client):
    assert len({client.reset("/env0").episode.seed for _ in range(3)}) == 3


def test_a_command_to_env0_moves_nothing_in_env1(client):
    starts = [place(client.reset(f"/env{i}", seed=0, scenario="flat").robots[0]) for i in (0, 1)]
    cmd_vel = client.publisher(Twist, "/env0/robot/cmd_vel")
    for _ in range(20):
        cmd_vel.publish(FORWARD)
        ends = [place(client.step(f"/env{i}").robots[0]) for i in (0, 1)]
    client.step("/env0", 5, commands=[RobotCommand(twist=FORWARD)])
    assert np.linalg.norm(ends[0] - starts[0]) > 0.7
    assert client.step("/env1").time == pytest.approx(2.1)
    assert np.linalg.norm(place(client.step("/env1").robots[0]) - starts[1]) < 1e-3


def test_the_clock_advances_one_control_period_a_step_and_never_goes_back(client):
    client.reset("/env1")
    clock = client.listen(Clock, "/env1/clock")
    for _ in range(2):
        client.step("/env1", 3)
        client.reset("/env1")
    client.until(lambda: len(clock) == 8)
    assert np.diff([seconds(tick.clock) for tick in clock]) == pytest.approx(0.1)


def test_in_real_time_the_robot_follows_cmd_vel_and_stops_when_it_goes_stale(client):
    client.reset("/env1", seed=0)
    truth = client.listen(Odometry, "/env1/robot/ground_truth")
    cmd_vel = client.publisher(Twist, "/env1/robot/cmd_vel")
    timer = client.node.create_timer(0.05, lambda: cmd_vel.publish(FORWARD))
    assert client.set("/env1/simulator", "realtime", True).successful
    try:
        client.until(lambda: truth and truth[-1].twist.twist.linear.x > 0.49, timeout=30)
        timer.cancel()
        client.until(lambda: abs(truth[-1].twist.twist.linear.x) < 0.001, timeout=30)
        assert "real time" in client.call(Step, "/env1/step").message
    finally:
        client.set("/env1/simulator", "realtime", False)


@pytest.mark.parametrize(
    ("kind", "service", "fields", "message"),
    [
        (Step, "step", {"episode": 10**6}, "is running"),
        (Step, "step", {"commands": [RobotCommand(name="ghost")]}, "no robot 'ghost'"),
        (Step, "step", {"commands": [RobotCommand(), RobotCommand()]}, "same robot"),
        (Step, "step", {"commands": [RobotCommand(motors=[1.0])]}, "4 motors"),
        (
            Step,
            "step",
            {"commands": [RobotCommand(twist=Twist(linear=Vector3(x=math.nan)))]},
            "NaN",
        ),
        (Step, "step", {"commands": [RobotCommand()] * 17}, "17 items; the limit is 16"),
        (Step, "step", {"commands": [RobotCommand(name="r" * 201)]}, "name: has 201 characters"),
        (Step, "step", {"commands": [RobotCommand(motors=[0.0] * 301)]}, "limit is 300"),
        (Reset, "reset", {"starts": [Pose(position=Point(x=math.inf))]}, "position.x: must be"),
        (Reset, "reset", {"scenario": "#" * 100_001}, "the limit is 100,000"),
        (Reset, "reset", {"seed": -5}, "seed: -5"),
        (Reset, "reset", {"scenario": "terrain: {sise: 3}"}, "Did you mean 'size'"),
        (Reset, "reset", {"scenario": "task: {time_limt: 3}"}, "Did you mean 'time_limit'"),
        (Reset, "reset", {"scenario": "terrain: {size: 4}"}, "no safe start"),
        (
            Reset,
            "reset",
            {"starts": [Pose(position=Point(z=1.0), orientation=Quaternion(w=0.0))]},
            "unit quaternion",
        ),
        (Reset, "reset", {"starts": [Pose()]}, "Raise z to 0.15"),
        (Reset, "reset", {"starts": [Pose(position=Point(x=500.0))]}, "within 16 m"),
        (
            Reset,
            "reset",
            {"scenario": "terrain: {dem: {path: /some.tif}}"},
            "not named at start-up",
        ),
        (Reset, "reset", {"scenario": "orbit"}, "needs ground"),
        (GenerateWorld, "generate_world", {"scenario": "extends: ../some.yaml"}, "not a preset"),
    ],
)
def test_a_bad_request_gets_the_reason_and_the_episode_goes_on(
    client, kind, service, fields, message
):
    number = client.reset("/env1").episode.number
    response = client.call(kind, f"/env1/{service}", **fields)
    assert not response.success
    assert message in response.message
    assert client.step("/env1", episode=number).time == pytest.approx(0.1)


def test_the_ros_engine_gives_the_trajectory_of_the_gazebo_engine(tmp_path):
    np.save(tmp_path / "hills.npy", 0.3 * np.sin(np.arange(60) / 6) * np.ones((60, 1)))
    overrides = {
        "terrain.dem": {"path": tmp_path / "hills.npy", "pixel_size": 1},
        "terrain.size": {"uniform": [28, 36]},
        "task.rewards.time": -1,
    }
    with (
        make(engine="gazebo", overrides=overrides) as direct,
        make(engine="ros", overrides=overrides) as remote,
    ):
        assert [trajectory(remote, seed) for seed in (7, 8)] == [
            trajectory(direct, seed) for seed in (7, 8)
        ]
        assert remote.unwrapped.core.engine.namespace == "/env2"


def test_props_reach_gymnasium_and_their_topic_from_the_simulator(client):
    stones = {"base": "lunar_rock", "count": 2, "vary": {"texture": {"size": 32}}}
    received = client.listen(Props, "/env1/props")
    with make(
        engine="ros", namespace="/env1", scenario="flat", overrides={"props.a": stones}
    ) as env:
        env.reset(seed=3)
        for _ in range(3):
            env.step(np.zeros(2, np.float32))
        now, start = env.unwrapped.robot_episode.now.props, env.unwrapped.world.prop_starts
    assert now.array[:, :3] == pytest.approx(start.array[:, :3] - (0, 0, 0.001), abs=0.0008)
    client.until(lambda: len(received) == 4)
    assert {one.name: one.pose.position.z for one in received[-1].props} == {
        name: now[name].pose.position[2] for name in ("a_0", "a_1")
    }


def test_a_joined_instance_keeps_its_scenario_and_outlives_the_client(client):
    client.set("/env0/simulator", "realtime", True)
    try:
        with make(engine="ros", namespace="/env0") as joined, make(scenario="moon_mare") as direct:
            assert trajectory(joined, 3) == trajectory(direct, 3)
        assert "real time" in client.call(Step, "/env0/step").message
    finally:
        client.set("/env0/simulator", "realtime", False)


def test_a_second_client_cannot_silently_take_over_an_episode(client):
    with make(engine="ros", namespace="env1") as joined:
        joined.reset(seed=1)
        with pytest.raises(moonyard.MoonyardError, match="driven by another"):
            make(engine="ros", namespace="env1")
        client.reset("/env1", seed=2)
        with pytest.raises(moonyard.MoonyardError, match="is running"):
            joined.step(np.zeros(2, np.float32))


def test_real_time_resumes_after_a_joined_client_is_killed(client):
    client.set("/env1/simulator", "realtime", True)
    try:
        code = (
            "from support import scenes; "
            + "env = scenes.make(engine='ros', namespace='env1'); print(flush=True); input()"
        )
        with python(code, stdin=subprocess.PIPE) as program:
            program.stdout.readline()
            client.step("/env1")
            program.kill()
        client.until(lambda: "real time" in client.call(Step, "/env1/step").message, timeout=20)
    finally:
        client.set("/env1/simulator", "realtime", False)


def test_a_dead_gazebo_shows_in_the_diagnostics_until_the_next_reset(client, instances):
    reports = client.listen(DiagnosticArray, "/diagnostics")

    def level():
        return [r.status[0].level for r in reports if "env1" in r.status[0].name][-1:]

    client.reset("/env1")
    client.set("/env1/simulator", "realtime", True)
    try:
        descendants(instances[1].nodes["simulator"].pid)[0].kill()
        client.until(lambda: level() == [DiagnosticStatus.ERROR], timeout=20)
        client.reset("/env1")
        client.until(lambda: level() == [DiagnosticStatus.OK], timeout=30)
    finally:
        client.set("/env1/simulator", "realtime", False)
