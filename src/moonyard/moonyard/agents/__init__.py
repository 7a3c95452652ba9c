"""Agents that map observations to actions: scripted, trained, or user-defined."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from moonyard.agents import shipped
from moonyard.agents.agent import Agent
from moonyard.agents.baselines import Random, Straight, Zero
from moonyard.agents.expert import ExpertAgent
from moonyard.agents.learned import (
    PolicyAgent,
    Pretrained,
    PretrainedCamera,
    UserAgent,
    find_callable,
    observation_arguments,
)
from moonyard.agents.shipped import load_policy, policy_for
from moonyard.agents.student.agent import Student
from moonyard.agents.student.depth.agent import DepthStudent
from moonyard.agents.student.weights import ARCHIVE, DepthHeader, Weights, load_weights
from moonyard.errors import MoonyardError, suggest
from moonyard.runtime.user_code import source_digest
from moonyard.tasks.base import Task

__all__ = [
    "AGENTS",
    "Agent",
    "AgentFactory",
    "find_agent",
    "load_policy",
    "make_agent",
    "resolve_agent",
]

AGENTS: dict[str, type[Agent]] = {
    "zero": Zero,
    "random": Random,
    "straight": Straight,
    "expert": ExpertAgent,
    "pretrained": Pretrained,
    "pretrained_camera": PretrainedCamera,
    "student": Student,
}


class AgentFactory(NamedTuple):
    """Creates an agent for an environment. It can be pickled and sent to a worker."""

    make: Callable[[Any], Agent]
    identity: str
    """An identifier that changes whenever the agent's weights or source file change."""
    imported: bool = False
    senses: Mapping[str, Any] = {}
    """The environment arguments that the agent needs, such as its cameras."""

    def bind(self, env: Any, robot: str = "robot") -> Agent:
        """Create the agent for one robot of an environment, and check that it suits the task."""
        core = getattr(getattr(env, "unwrapped", None), "core", None)
        if core is None:
            raise MoonyardError(f"make_agent needs one moonyard environment, not {env}.")
        if robot not in core.names:
            raise MoonyardError(f"robot: there is no '{robot}'. {suggest(robot, core.names)}")
        agent = self.make(lambda: core.episode.robot_episodes[robot])
        agent.check(core.spec, core.task, core.robot)
        agent.step_duration = core.step_duration
        return agent


def find_agent(name: str) -> type[Agent]:
    """Return a built-in agent's class. No file or module is loaded, so untrusted input is safe."""
    if name not in AGENTS:
        raise MoonyardError(f"agent: there is no '{name}'. {suggest(name, AGENTS)}")
    if AGENTS[name] in (Student, PretrainedCamera):
        raise MoonyardError(f"agent: {name} needs a visual environment. Use `moonyard run`.")
    return AGENTS[name]


def student_factory(weights: Weights[Any]) -> AgentFactory:
    kind = DepthStudent if isinstance(weights.header, DepthHeader) else Student
    make = partial(kind, weights=weights)
    return AgentFactory(make, weights.digest(), senses=weights.header.senses)


def resolve_agent(source: str | os.PathLike[str], task: type[Task] | None = None) -> AgentFactory:
    """Return the factory for a built-in name, a policy or student path, or "module:callable".

    The `task` decides which shipped policy a name stands for.
    """
    name = os.fspath(source)
    is_file = name.endswith((".npz", ".onnx"))
    is_path = os.path.exists(os.path.expanduser(name)) or os.sep in name or is_file
    if name == "student" or (is_path and name not in AGENTS and ARCHIVE.claims(name)):
        file = shipped.student_for(task) if name == "student" else name
        return student_factory(load_weights(file))
    if name in shipped.SHIPPED or (is_path and name not in AGENTS):
        policy = policy_for(name, task)
        make = partial(PolicyAgent, policy=policy)
        return AgentFactory(make, policy.digest(), senses=policy.header.senses)
    if re.fullmatch(r"\w[\w.]*:\w+", name):
        senses = observation_arguments(find_callable(name), name)
        return AgentFactory(partial(UserAgent, name=name), name + source_digest(name), True, senses)
    return AgentFactory(find_agent(name), name)


def make_agent(name: str | os.PathLike[str], env: Any, robot: str = "robot") -> Agent:
    """Create an agent for an environment.

    Call the agent's `reset()` after each `env.reset()`, then call it with each observation.

    Args:
        name: A built-in agent's name such as "expert", the file or run folder of a trained policy
            or student, or "module:callable".
        env: A single moonyard environment or a `parallel_env`, but not a vector environment.
        robot: The name of the robot to control, if there are several.

    Returns:
        A callable that takes an observation and returns an action.

    Raises:
        MoonyardError: If the agent cannot be found or loaded, or does not suit the environment.
    """
    core = getattr(getattr(env, "unwrapped", None), "core", None)
    return resolve_agent(name, core and core.task).bind(env, robot)
