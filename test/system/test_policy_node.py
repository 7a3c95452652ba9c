"""Learning over ROS: the policy node, curricula, and all that the randomizer draws."""

import subprocess
import sys
from contextlib import closing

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
        "__ns:=/waiting/robot",
    ]
    ideal = "\ndelay: {observation: 0}\nsensing: {noise: 0, bias: 0, dropout: 0}"
    policy = moonyard.load_policy()
    own = Instance("/waiting", engine="mujoco", wait_for_commands=True, autostart=False)
    with closing(own), subprocess.Popen(command) as node:
        try:
            commands = client.listen(Twist, "/waiting/robot/cmd_vel")
            outcomes = []
            for seed in 11, 12, 13:
                # The node answers the start of each episode, and then every step.
                client.until(lambda: client.node.count_subscribers("/waiting/robot/height_scan"))
                client.idle(1)
                commands.clear()
                (state,) = client.reset("/waiting", seed=seed, scenario=NEAR + ideal).robots
                states = []
                while not state.outcome:
                    states.append(state)
                    (state,) = client.step("/waiting").robots
                client.until(lambda states=states: len(commands) > len(states))
                sent = np.array([(twist.linear.x / 0.6, twist.angular.z) for twist in commands])
                wanted = np.array([policy(np.array(one.observation)) for one in states])
                held = wanted[:: policy.action_repeat].repeat(policy.action_repeat, axis=0)
                assert sent[: len(states)] == pytest.approx(held[: len(states)], abs=1e-3)
                outcomes.append(state.outcome)
        finally:
            node.terminate()
    assert "success" in outcomes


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
