"""Agents that act on the observation alone: a trained policy, or the user's own code."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.agents.shipped import AnyPolicy, policy_for
from moonyard.control.onnx_policy import SENSES
from moonyard.errors import MoonyardError, suggest
from moonyard.robots import Robot
from moonyard.robots.parts import WalkingLegs
from moonyard.runtime.user_code import describe_user_error, import_object
from moonyard.tasks.base import Task
from moonyard.tasks.registry import TaskSpec, find_task


class HoldingAgent(Agent):
    """Runs a trained policy, and holds each action for as long as in training."""

    policy: AnyPolicy

    def __init__(self, robot_episode: Any) -> None:
        self._held, self._others = 0.0, np.zeros(0, np.float32)

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        check_policy(self.policy, task, robot)
        self._others = np.zeros(len(robot.controls) - self.policy.action_size, np.float32)

    def reset(self) -> None:
        self._held = 0.0
        self.policy.reset()

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        if self._held < self.step_duration / 2:
            self._action, self._held = self.policy(observation), self.policy.hold
        self._held -= self.step_duration
        return np.append(self._action, self._others)


class PolicyAgent(HoldingAgent):
    """Runs a policy that is already loaded."""

    def __init__(self, robot_episode: Any, policy: AnyPolicy) -> None:
        super().__init__(robot_episode)
        self.policy = policy


def action_sizes(robot: Robot) -> tuple[int, int]:
    """Return the sizes that a policy's action may have.

    A policy for the robot's first part alone, such as its wheels, leaves the others at rest.
    """
    first = next(iter(robot.spans))
    stop = robot.drive_span.stop if isinstance(first, WalkingLegs) else robot.spans[first].stop
    return stop, len(robot.controls)


def check_policy(policy: AnyPolicy, task: type[Task], robot: Robot) -> None:
    """Raise MoonyardError unless a policy suits a task's state vector and a robot's controls."""
    trained = find_task(policy.header.task).task if policy.header.task else task
    is_visual = policy.header.senses.get("observations") == "visual"
    size = int((~(task.column(robot, "privileged") & is_visual)).sum())
    is_fitting = policy.shapes.get("state", (size,)) == (size,)
    # A subclass with other readings, such as a later version, is another task.
    if not issubclass(task, trained) or not (is_fitting or task is trained):
        raise MoonyardError(f"agent: was trained for {trained.__name__}, not {task.__name__}.")
    if is_fitting and policy.action_size in action_sizes(robot):
        return
    if policy.header.task:
        raise MoonyardError(
            f"agent: was trained for a robot with other joints than {robot.source}."
        )
    raise MoonyardError(
        f"agent: maps {policy.shapes.get('state')} to {policy.action_size} numbers, and "
        f"{task.__name__} needs {(size,)} to {len(robot.controls)} for {robot.source}."
    )


class Pretrained(HoldingAgent):
    """Trained by `moonyard train`, and sees only the observations."""

    name = "pretrained"

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        self.policy = policy_for(self.name, task)
        super().check(spec, task, robot)


class PretrainedCamera(Pretrained):
    """Trained by `moonyard train` for Navigate-v1, and sees only a depth camera."""

    name = "pretrained_camera"


class UserAgent(Agent):
    """Wraps a user's policy function or class, and calls its `reset` method if it has one."""

    def __init__(self, robot_episode: Any, name: str) -> None:
        self._name, target = name, find_callable(name)
        self._act = self._guarded(target) if inspect.isclass(target) else target

    def reset(self) -> None:
        if hasattr(self._act, "reset"):
            self._guarded(self._act.reset)

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        return self._guarded(self._act, observation)

    def _guarded(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """Call user code and label any exception, so it is not mistaken for the simulator's."""
        try:
            return call(*arguments)
        except Exception as error:
            raise MoonyardError(
                f"agent: {self._name} failed {describe_user_error(error)}"
            ) from error


def find_callable(name: str) -> Callable[..., Any]:
    """Import and return the object that "module:callable" names."""
    try:
        target = import_object(name)
    except MoonyardError as error:
        raise MoonyardError(f"agent: {error}") from error.__cause__
    if not callable(target):
        raise MoonyardError(f"agent: {name} is not a function or class. Check the name.")
    return target


def observation_arguments(target: object, name: str) -> dict[str, Any]:
    """Return the environment arguments that a user's agent requests in its `senses` attribute."""
    senses = getattr(target, "senses", {})
    if not isinstance(senses, Mapping):
        raise MoonyardError(f"agent: {name}.senses should be a dict of environment arguments.")
    for key in senses.keys() - set(SENSES):
        raise MoonyardError(f"agent: {name}.senses cannot set '{key}'. {suggest(key, SENSES)}")
    return dict(senses)
