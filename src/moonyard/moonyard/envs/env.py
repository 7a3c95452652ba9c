"""One robot at one task, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from moonyard.envs.actions import action_space, to_command
from moonyard.envs.episode import Trial
from moonyard.envs.yard import METADATA, Yard
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.world import World


def metadata(yard: Yard) -> dict[str, Any]:
    """An environment's own. A video gets a frame for each action, however long that is held."""
    return {**METADATA, "render_fps": METADATA["render_fps"] / yard.action_repeat}


class MoonyardEnv(gymnasium.Env[Any, np.ndarray], EzPickle):
    """Every episode is a new world. A copy has the same arguments, and no episode yet."""

    metadata = METADATA

    def __init__(self, task: str, **arguments: Any) -> None:
        if "robots" in arguments:
            raise MoonyardError("robots: for several in one world, use moonyard.parallel_env.")
        EzPickle.__init__(self, task, **arguments)
        self.yard = Yard(task, 1, **arguments)
        self.metadata = metadata(self.yard)
        self.render_mode, self.curriculum = self.yard.render_mode, self.yard.curriculum
        self.action_space = action_space(self.yard.robot)
        self.observation_space = self.yard.observe.space()

    @property
    def world(self) -> World:
        return self.yard.episode.world

    @property
    def now(self) -> Moment:
        """The true state of the robot and the props."""
        return self.trial.now

    @property
    def trial(self) -> Trial:
        return self.yard.episode.trials["robot"]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=None if seed is None else Seed(seed).root)
        self.yard.begin(seed, options)
        return self.yard.observe(self.trial), self.trial.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        command = to_command(self.yard.robot, action)
        self.yard.episode.advance({"robot": command}, self.yard.action_repeat)
        trial = self.trial
        return (
            self.yard.observe(trial),
            trial.reward,
            trial.terminated,
            trial.truncated,
            trial.info(),
        )

    def render(self) -> Any:
        return self.yard.render()

    def close(self) -> None:
        self.yard.engine.close()
