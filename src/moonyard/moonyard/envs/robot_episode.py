"""One robot's share of an episode."""

import bisect
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.sensors.observation_noise import ObservationNoise
from moonyard.sensors.suite import SensorSuite
from moonyard.sensors.timing import time_of
from moonyard.state import BodyState, Moment
from moonyard.tasks.base import Task

HISTORY_SECONDS, HISTORY_STEPS = 20.0, 200
"""A task's history reaches back by at least this time, and by at least this many steps."""


@dataclass
class RobotEpisode:
    """The state of one robot in an episode: its task, sensors, history and outcome."""

    robot: Robot
    task: Task
    seed: Seed
    sensors: SensorSuite
    noise: ObservationNoise
    history: list[Moment] = field(default_factory=list)
    """The moments after the recent control steps."""
    samples: list[Moment] = field(default_factory=list)
    """The same moments, and those within control steps that faster sensors need."""
    outcome: str | None = None
    rewards: dict[str, float] = field(default_factory=dict)
    """The terms of the last step's reward."""

    def __post_init__(self) -> None:
        rates = (sensor.rate for sensor in self.robot.settings.sensors.mounted().values())
        seconds = max(HISTORY_SECONDS, 1 / min(rates, default=1))
        self._kept = max(
            HISTORY_STEPS, round(seconds * self.sensors.world.settings.control.rate) + 1
        )

    @property
    def now(self) -> Moment:
        return self.history[-1]

    @property
    def body(self) -> BodyState:
        return self.now.body

    @property
    def reward(self) -> float:
        return float(sum(self.rewards.values()))

    @property
    def truncated(self) -> bool:
        return self.outcome in self.task.truncations

    @property
    def terminated(self) -> bool:
        return self.outcome is not None and not self.truncated

    def observe(self) -> np.ndarray:
        then = self.noise.measured(self.history)
        return self.task.observe(then, self.noise.error(then))

    def info(self) -> dict[str, Any]:
        info: dict[str, Any] = {"position": np.array(self.body.pose.position)}
        if self.now.step:
            info["reward_terms"] = dict(self.rewards)
        else:
            world = self.sensors.world
            drawn = {"episode_seed": world.seed, "parameters": dict(world.parameters)}
            info |= {**drawn, "goal": np.array(self.task.goal, float)}
        if self.outcome:
            info |= {"outcome": self.outcome, "is_success": self.outcome == "success"}
            if metrics := self.task.episode_metrics():
                info["metrics"] = {name: np.asarray(one).item() for name, one in metrics.items()}
        return info

    def record(self, moment: Moment, repeated: bool = False) -> None:
        """Append a state, and update the outcome and the reward.

        After its episode ends, the robot may keep moving but earns no reward. If the command is
        `repeated`, its reward is added to that of the previous step.
        """
        earlier = self.rewards if repeated else {}
        self.task.latest = moment
        self.history.append(moment)
        self.samples.append(moment)
        if len(self.history) > 2 * self._kept:
            del self.history[: self._kept]
            del self.samples[: bisect.bisect_left(self.samples, self.history[0].time, key=time_of)]
        if self.outcome:
            self.rewards = earlier or dict.fromkeys(self.rewards, 0.0)
        elif moment.step:
            self.task.track(self.history)
            self.outcome = self.task.outcome(self.history)
            self.rewards = self.task.reward(self.history, self.outcome)
            for term, value in earlier.items():
                self.rewards[term] = self.rewards.get(term, 0.0) + value
