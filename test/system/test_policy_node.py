"""Learning over ROS: the policy node, curricula, and all that the randomizer draws."""

import math
import subprocess
import sys
from contextlib import closing, contextmanager

import gymnasium
import numpy as np
import pytest
import torch
from geometry_msgs.msg import Twist, Wrench
from moonyard_interfaces.msg import PhysicsParameters

import moonyard
from moonyard.agents.shipped import FOLDER
from moonyard.tasks.registry import find_task
from moonyard_ros.launch.processes import Instance
from support.scenes import make

NEAR = "extends: moon_crater_field\ntask: {min_distance: 5, max_distance: 7}"


@pytest.fixture(scope="module", autouse=True)
def instance():
    instance = Instance("/learner")
    yield
    instance.close()


def policy_node(namespace, **parameters):
    """Return the command that starts the node."""
    command = [sys.executable, "-m", "moonyard_ros.nodes.policy", "--ros-args"]
    command += ["-r", f"__ns:={namespace}/robot"]
    return command + [word for k, value in parameters.items() for word in ("-p", f"{k}:={value}")]


def test_the_node_drives_to_the_goal_as_the_policy_would(client):
    ideal = "\ndelay: {observation: 0}\nsensing: {noise: 0, bias: 0, dropout: 0}"
    policy = moonyard.load_policy()
    own = Instance("/waiting", engine="mujoco", wait_for_commands=True, autostart=False)
    with closing(own), subprocess.Popen(policy_node("/waiting")) as node:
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


def exported(path, inputs, outputs):
    """Write a random network of some named inputs, and return it as a policy."""

    class Network(torch.nn.Module):
        def forward(self, *values):
            return (torch.cat([one.flatten(1) for one in values], 1).tanh() @ weights).tanh()

    weights = 0.1 * torch.randn(sum(map(math.prod, inputs.values())), outputs)
    examples = tuple(torch.zeros(1, *shape) for shape in inputs.values())
    torch.onnx.export(Network(), examples, path, input_names=list(inputs), dynamo=False)
    return moonyard.load_policy(path)


@contextmanager
def driven(client, namespace, task, policy, robot=None):
    """An instance in lockstep, whose robot the node drives."""
    shared = {"task": task, **({"robot": str(robot)} if robot else {})}
    own = Instance(namespace, engine="mujoco", wait_for_commands=True, autostart=False, **shared)
    with closing(own), subprocess.Popen(policy_node(namespace, policy=policy, **shared)) as node:
        try:
            kind, topic = (Wrench, "cmd_wrench") if task == "landing" else (Twist, "cmd_vel")
            answers = client.listen(kind, f"{namespace}/robot/{topic}")

            def is_answered():
                """The client can discover both nodes before they have discovered each other."""
                client.reset(namespace, seed=4)
                client.idle(1)
                return answers

            client.until(lambda: client.node.count_subscribers(f"{namespace}/robot/observation"))
            client.until(is_answered)
            yield
        finally:
            node.terminate()


def test_a_node_that_starts_after_the_reset_walks_as_python_does(client):
    env = gymnasium.make("moonyard/Walk-v0", engine="mujoco")
    agent, (observation, _) = moonyard.make_agent("pretrained", env), env.reset(seed=4)
    for _ in range(50):
        observation = env.step(agent(observation))[0]
    with closing(Instance("/late", engine="mujoco", wait_for_commands=True, task="walk")):
        client.reset("/late", seed=4)
        with subprocess.Popen(policy_node("/late", task="walk")) as node:
            try:
                client.until(lambda: client.node.count_subscribers("/late/robot/observation"))
                (state,) = client.step("/late", 50).robots
            finally:
                node.terminate()
    assert list(state.observation) == observation.tolist()


def test_a_policy_for_the_height_scan_is_refused_in_a_task_without_one():
    command = policy_node("/blind", policy=FOLDER / "pretrained.npz", task="navigate_v1")
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "navigate_v1 has no height scan" in result.stderr


@pytest.mark.parametrize(("task", "sizes"), [("landing", (14, 6)), ("excavate", (273, 4))])
def test_the_node_runs_an_onnx_policy_for_another_task_as_python_does(
    client, tmp_path, task, sizes
):
    exported(path := tmp_path / "own.onnx", {"observation": sizes[:1]}, sizes[1])
    env = gymnasium.make(find_task(task).env_id, engine="mujoco")
    agent, (observation, _) = moonyard.make_agent(path, env), env.reset(seed=4)
    for _ in range(10):
        observation = env.step(agent(observation))[0]
    with driven(client, f"/{task}", task, path):
        client.reset(f"/{task}", seed=4)
        for _ in range(10):
            client.idle(0.05)  # A step waits for only the first of a robot's command topics.
            (state,) = client.step(f"/{task}").robots
    assert list(state.observation) == pytest.approx(observation.tolist(), abs=1e-3)


def test_the_node_gives_the_camera_policy_what_python_gives_it(client, tmp_path):
    policy = moonyard.load_policy("pretrained_camera")
    side = policy.shapes["body_depth"][0]
    camera = f"{{width: {side}, height: {side}, noise: 0}}"
    (robot := tmp_path / "square.yaml").write_text(f"extends: rover\nsensors: {{camera: {camera}}}")
    (ideal := tmp_path / "ideal.yaml").write_text(
        NEAR + "\ndelay: {observation: 0}\nsensing: {noise: 0, bias: 0, dropout: 0}"
    )
    options = {"engine": "mujoco", "robot": robot, "scenario": ideal, **policy.header.senses}
    env = gymnasium.make("moonyard/Navigate-v1", **options)
    agent, (observation, first) = moonyard.make_agent("pretrained_camera", env), env.reset(seed=4)
    for _ in range(60):
        observation, *_, info = env.step(agent(observation))
    with driven(client, "/seeing", "navigate_v1", "pretrained_camera", robot):
        for _ in range(2):  # The second episode shows that the memory is cleared.
            client.reset("/seeing", seed=4, scenario=ideal.read_text())
            place = [client.step("/seeing").robots[0].pose.position for _ in range(60)][-1]
            assert [place.x, place.y] == pytest.approx(info["position"][:2], abs=0.01)
    assert math.dist(first["position"], info["position"]) > 0.5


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
