"""How whole episodes rank: success above waiting, and waiting above any failure."""

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.tasks import Task
from support.tasks import WITH_EXPERTS, brief

SEED = 2


class Script:
    """An agent whose action is a function of the observation."""

    def __init__(self, act):
        self.act = act

    def reset(self):
        pass

    def __call__(self, observation):
        return np.clip(self.act(observation), -1, 1).astype(np.float32)


@pytest.mark.parametrize("name", WITH_EXPERTS)
@pytest.mark.slow
def test_doing_nothing_does_not_succeed_and_a_last_moment_failure_earns_even_less(name):
    if name.endswith("Push-v1"):
        pytest.importorskip("onnxruntime", reason="a stock ROS 2 workspace lacks it for the gait")
    env = gymnasium.make(name, engine="mujoco", overrides=brief(name))
    expert = moonyard.make_agent("expert", env)
    success = play(env, expert, SEED)
    idle = play(env, moonyard.make_agent("zero", env), SEED)
    assert success.outcome == "success" != idle.outcome

    def fail_in_place_of_success():
        """The most rewarding failure there is: the expert's whole episode, but for its end."""
        task = env.unwrapped.robot_episode.task
        judge = type(task).judge
        task.judge = lambda history: judge(task, history) and "crash"

    failure = play(env, expert, SEED, fail_in_place_of_success)
    assert (failure.outcome, failure.duration) == ("crash", success.duration)
    task = env.unwrapped.robot_episode.task
    weights = task.settings.rewards
    assert failure.total_reward == pytest.approx(weights.time * task.time_limit - 10)
    assert success.total_reward > idle.total_reward >= failure.total_reward - 1e-6


def test_a_lander_earns_more_by_hovering_than_by_falling():
    env = gymnasium.make("moonyard/Landing-v0", engine="mujoco", scenario="flat")
    robot = env.unwrapped.core.robot

    def hover(_):
        body = env.unwrapped.now.body
        wanted = np.array([0, 0, 1.62]) - body.linear_velocity * (0.1, 0.1, 1)
        lean = np.cross(body.pose.rotation[:, 2], wanted / np.linalg.norm(wanted))
        torque = robot.model.inertial.inertia @ (
            (lean - 2 * body.angular_velocity) @ body.pose.rotation
        )
        return robot.action([0, 0, robot.model.mass * wanted[2], *torque])

    hovering, falling = play(env, Script(hover), SEED), play(env, Script(lambda _: [0] * 6), SEED)
    assert (hovering.outcome, falling.outcome) == ("timeout", "crash")
    assert hovering.total_reward > falling.total_reward + 3


def test_ramming_the_target_earns_less_than_drifting():
    env = gymnasium.make("moonyard/Rendezvous-v0", engine="mujoco")
    ram = Script(lambda seen: [*(0.1 * seen[-3:] - seen[:3]), *-seen[3:6]])
    ramming, drifting = play(env, ram, SEED), play(env, Script(lambda _: [0] * 6), SEED)
    assert (ramming.outcome, drifting.outcome) == ("collision", "timeout")
    assert drifting.total_reward > ramming.total_reward + 3


def test_the_forfeit_can_be_turned_off():
    env = gymnasium.make(
        "moonyard/Landing-v0", engine="mujoco", overrides={"task.rewards.forfeit": 0}
    )
    assert play(env, moonyard.make_agent("zero", env), SEED).total_reward > -10


def test_the_base_task_has_the_settings_that_the_docs_promise():
    assert {"time_limit", "rewards"} <= Task.Settings.model_fields.keys()
