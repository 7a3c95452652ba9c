"""One robot at one task, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from moonyard.envs.actions import action_space, to_command
from moonyard.envs.core import METADATA, EnvCore
from moonyard.envs.episode import RobotEpisode
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks.registry import TaskSpec
from moonyard.world import World


def metadata(core: EnvCore) -> dict[str, Any]:
    """An environment's own. A video gets a frame for each action, however long that is held."""
    return {**METADATA, "render_fps": METADATA["render_fps"] / core.action_repeat}


class MoonyardEnv(gymnasium.Env[Any, np.ndarray], EzPickle):
    """Every episode is a new world. A copy has the same arguments, and no episode yet."""

    metadata = METADATA

    def __init__(self, task: str | TaskSpec, **arguments: Any) -> None:
        if "robots" in arguments:
            raise MoonyardError("robots: for several in one world, use moonyard.parallel_env.")
        EzPickle.__init__(self, task, **arguments)
        self.core = EnvCore(task, 1, **arguments)
        self.metadata = metadata(self.core)
        self.render_mode, self.curriculum = self.core.render_mode, self.core.curriculum
        self.action_space = action_space(self.core.robot)
        self.observation_space = self.core.observe.space()

    @property
    def world(self) -> World:
        return self.core.episode.world

    @property
    def now(self) -> Moment:
        """The true state of the robot and the props."""
        return self.robot_episode.now

    @property
    def robot_episode(self) -> RobotEpisode:
        return self.core.episode.robot_episodes["robot"]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=None if seed is None else Seed(seed).root)
        self.core.begin(seed, options)
        return self.core.observe(self.robot_episode), self.robot_episode.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        command = to_command(self.core.robot, action)
        self.core.episode.advance({"robot": command}, self.core.action_repeat)
        robot_episode = self.robot_episode
        return (
            self.core.observe(robot_episode),
            robot_episode.reward,
            robot_episode.terminated,
            robot_episode.truncated,
            robot_episode.info(),
        )

    def render(self) -> Any:
        return self.core.render()

    def close(self) -> None:
        self.core.engine.close()
