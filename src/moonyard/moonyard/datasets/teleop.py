"""Recording a person, in real time."""

import sys
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Any

import numpy as np

from moonyard.datasets.journal import Take
from moonyard.datasets.keyboard import Keyboard
from moonyard.datasets.operator import Operator, Retake
from moonyard.datasets.recorder import Rules, capture
from moonyard.datasets.viewfinder import Viewfinder
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.env import MoonyardEnv
from moonyard.errors import DrawError, MoonyardError
from moonyard.extras import require_ros
from moonyard.robots import Robot
from moonyard.state import CONTROL_PERIOD

OPERATORS = ("teleop", "teleop-ros")


def find_operator(name: str) -> Callable[[Robot, int], Operator]:
    if name == "teleop-ros":
        return require_ros("moonyard_ros.teleop", f"agent: {name}").TopicOperator
    if not sys.stdin.isatty():
        raise MoonyardError("agent: teleop reads keys from a terminal. Use one, or teleop-ros.")
    return Keyboard


def play(
    name: str, blueprint: Blueprint, rules: Rules, seeds: Iterable[int]
) -> Generator[Take, None, None]:
    env = blueprint.build()
    with (
        env,
        closing(find_operator(name)(env.yard.robot, env.yard.action_repeat)) as operator,
        closing(Viewfinder(operator.help)) as viewfinder,
    ):
        desk = Desk(env, operator, viewfinder)
        for seed in seeds:
            yield desk.take(seed, rules)


class Desk:
    """Shows the robot to its operator, and holds the simulation to the wall clock."""

    def __init__(self, env: MoonyardEnv, operator: Operator, viewfinder: Viewfinder) -> None:
        self._env, self._operator, self._viewfinder = env, operator, viewfinder
        self._period, self._due = CONTROL_PERIOD * env.yard.action_repeat, 0.0

    def take(self, seed: int, rules: Rules) -> Take:
        while True:
            try:
                episode = capture(self._env, seed, self._act, rules)
            except Retake:
                continue
            except DrawError as error:
                return Take.lost(seed, error)
            self._viewfinder.announce(f"Seed {seed}: {episode.outcome} after {len(episode)} steps.")
            return rules.take(episode)

    def _act(self, _: Any) -> np.ndarray:
        trial = self._env.trial
        if trial.now.step:
            time.sleep(max(0.0, self._due - time.monotonic()))
        else:
            self._operator.forget()
            self._viewfinder.show(trial, None)
            self._operator.wait()
        self._due = time.monotonic() + self._period
        action = self._operator.action()
        self._viewfinder.show(trial, action)
        return action
