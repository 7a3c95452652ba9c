"""Learning over ROS: the policy node, curricula, and all that the randomizer draws."""

import math
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from moonyard_interfaces.msg import PhysicsParameters

import moonyard
from moonyard_ros.launch.processes import Instance
from support.scenes import make

NEAR = "extends: moon_crater_field\ntask: {min_distance: 5, max_distance: 7}"


@pytest.fixture(scope="module", autouse=True)
def instance():
    instance = Instance("/learner")
    yield
    instance.close()


def test_the_node_drives_to_the_goal_as_the_policy_would(client):
    command = [
        sys.executable,
        "-m",
        "moonyard_ros.nodes.policy",
        "--ros-args",
        "-r",
        "__ns:=/learner/robot",
    ]
    ideal = "\ndelay: {observation: 0}\nsensing: {noise: 0, bias: 0, dropout: 0}"
    policy = moonyard.load_policy()
    with subprocess.Popen(command) as node:
        try:
            commands = client.listen(Twist, "/learner/robot/cmd_vel")
            client.until(lambda: client.step("/learner") and commands)
            client.idle(0.5)
            commands.clear()
            # Topics race with the steps. Here the policy arrives all the same, and `straight` crashes.
            (state,) = client.reset("/learner", seed=11, scenario=NEAR + ideal).robots
            client.idle(0.3)  # the latched goal and the first scan may come in either order
            states, start = [], state.pose.position
            while not state.outcome:
                states.append(state)
                client.until(lambda: len(commands) >= len(states))
                (state,) = client.step("/learner").robots
        finally:
            node.terminate()
    assert state.outcome == "success"
    assert math.hypot(state.pose.position.x - start.x, state.pose.position.y - start.y) > 4
    sent = np.array([(twist.linear.x / 0.6, twist.angular.z) for twist in commands[: len(states)]])
    wanted = np.array([policy(np.array(one.observation)) for one in states])
    agreeing = np.isclose(sent, wanted, atol=1e-5).all(axis=1)
    assert (
        max(agreeing[k :: policy.action_repeat].mean() for k in range(policy.action_repeat)) > 0.9
    )


def test_a_curriculum_and_a_fault_reach_the_randomizer_and_act_once(client):
    received = client.listen(PhysicsParameters, "/learner/physics_parameters", latched=True)
    options = {"curriculum": "adr", "overrides": {"fault.kind": "stuck", "delay.action": 2}}

    def drive(**arguments):
        with make(**options, **arguments) as env:
            parameters = env.reset(seed=5)[1]["parameters"]
            steps = [env.step(np.array([1, 0.2], np.float32))[0] for _ in range(15)]
        return parameters, np.array(steps).tolist()

    parameters, steps = drive(engine="ros", namespace="/learner")
    assert (parameters, steps) == drive(engine="gazebo")
    client.until(lambda: received and received[-1].seed == 5)
    drawn = received[-1]
    assert (drawn.fault_kind, drawn.delay_action, drawn.loose_soil) == ("stuck", 2, True)
    assert drawn.soil_friction_angle == parameters["soil.friction_angle"] == 37.5


def test_whole_numbers_and_names_have_ranges_too(client):
    assert client.set("/learner/randomizer", "delay.observation", [4, 5]).successful
    assert client.set("/learner/randomizer", "fault.kind", "choice: [weak]").successful
    drawn = client.reset("/learner", scenario="flat").physics
    assert (drawn.delay_observation in (4, 5), drawn.fault_kind, drawn.loose_soil) == (
        True,
        "weak",
        False,
    )
