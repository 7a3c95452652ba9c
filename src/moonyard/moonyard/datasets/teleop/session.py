"""Recording teleoperated episodes in real time."""

import sys
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Any

import numpy as np

from moonyard.datasets.recording.worker import RecordSettings, capture
from moonyard.datasets.teleop.input import DiscardEpisode, TeleopInput
from moonyard.datasets.teleop.keyboard import KeyboardInput
from moonyard.datasets.teleop.terminal_viewer import TerminalViewer
from moonyard.envs.env import MoonyardEnv
from moonyard.envs.factory import EnvFactory
from moonyard.errors import DrawError, MoonyardError
from moonyard.robots import Robot
from moonyard.runtime.extras import require_ros
from moonyard.runtime.jobs import SeedResult

TELEOP_AGENTS = ("teleop", "teleop-ros")


def find_input(name: str) -> Callable[[Robot, float], TeleopInput]:
    if name == "teleop-ros":
        return require_ros("moonyard_ros.client.teleop", f"agent: {name}").TopicInput
    if not sys.stdin.isatty():
        raise MoonyardError("agent: teleop reads keys from a terminal. Use one, or teleop-ros.")
    return KeyboardInput


def play(
    name: str, env_factory: EnvFactory, record_settings: RecordSettings, seeds: Iterable[int]
) -> Generator[SeedResult, None, None]:
    env = env_factory.build()
    with (
        env,
        closing(find_input(name)(env.core.robot, env.core.step_duration)) as operator,
        closing(TerminalViewer(operator.help)) as viewer,
    ):
        session = TeleopSession(env, operator, viewer)
        for seed in seeds:
            yield session.record(seed, record_settings)


class TeleopSession:
    """Shows the robot to its operator, and paces the simulation to real time."""

    def __init__(self, env: MoonyardEnv, operator: TeleopInput, viewer: TerminalViewer) -> None:
        self._env, self._input, self._viewer = env, operator, viewer
        self._period, self._due = env.core.step_duration, 0.0

    def record(self, seed: int, record_settings: RecordSettings) -> SeedResult:
        while True:
            try:
                episode = capture(self._env, seed, self._act, record_settings)
            except DiscardEpisode:
                continue
            except DrawError as error:
                return SeedResult.lost(seed, error)
            self._viewer.announce(f"Seed {seed}: {episode.outcome} after {len(episode)} steps.")
            return record_settings.result(episode)

    def _act(self, _: Any) -> np.ndarray:
        robot_episode = self._env.robot_episode
        if robot_episode.now.step:
            time.sleep(max(0.0, self._due - time.monotonic()))
        else:
            self._input.forget()
            self._viewer.show(robot_episode, None)
            self._input.wait()
        self._due = time.monotonic() + self._period
        action = self._input.action()
        self._viewer.show(robot_episode, action)
        return action
