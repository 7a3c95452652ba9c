"""The settings of a training run."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, computed_field

from moonyard.config import Config
from moonyard.envs.core import MAX_REPEAT
from moonyard.learning.rl.hyperparameters import Hyperparameters
from moonyard.tasks.built_in.navigate.task import READINGS, Navigate
from moonyard.tasks.registry import find_task
from moonyard.tasks.selection import chosen_task
from moonyard.world import Scenario

ENV_ARGUMENTS = {
    "engine",
    "scenario",
    "robot",
    "overrides",
    "curriculum",
    "levels",
    "action_repeat",
}
HOLD = 0.4
"""The seconds for which a rover holds each action."""


class TrainSettings(Config):
    """The settings of a training run. A run can be resumed only with the same settings."""

    env: str
    algorithm: Literal["ppo", "sac"] = "ppo"
    engine: str = "mujoco"
    scenario: str | None = None
    robot: str | None = None
    overrides: dict[str, Any] = Field(default_factory=dict)
    curriculum: str | dict[str, Any] = "none"
    levels: int | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    config: Hyperparameters | None = None
    """Without it, the run uses the first release's networks, and writes a policy.npz."""
    envs: Annotated[int, Field(ge=1)]
    """Its default follows from `config`, which comes first so that a refused resume names that."""

    @property
    def task(self) -> str:
        return find_task(self.env).name

    @property
    def env_arguments(self) -> dict[str, Any]:
        """The arguments of the training environments."""
        arguments = self.model_dump(include=ENV_ARGUMENTS)
        if self.config:
            own = self.config.environment
            arguments |= own.senses | {"critic": own.critic}
            arguments["overrides"] = own.overrides | self.overrides
        return arguments

    @cached_property
    def encoder(self) -> str:
        """The observation encoder: "lanes" for Navigate's exact observation, else "plain"."""
        spec = find_task(self.env)
        document = Scenario.load(self.scenario or spec.scenario, self.overrides).document
        readings = chosen_task(spec.task, document).readings
        robot = spec.load_robot(self.robot)
        is_driven = robot.is_driven and robot.locomotion in robot.spans
        is_navigates = issubclass(spec.task, Navigate) and is_driven and readings(robot) == READINGS
        return "lanes" if is_navigates else "plain"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def action_repeat(self) -> int:
        """Control steps for each decision. By default only a rover holds an action for several."""
        if self.config:
            return self.config.environment.action_repeat
        return (
            min(max(round(HOLD * self._control_rate), 1), MAX_REPEAT)
            if self.encoder == "lanes"
            else 1
        )

    @cached_property
    def _control_rate(self) -> float:
        scenario = Scenario.load(self.scenario or find_task(self.env).scenario, self.overrides)
        return scenario.resolve(0)[0].control.rate


def default_envs(algorithm: str, engine: str, config: Hyperparameters | None) -> int:
    """Return the default number of parallel environments.

    MuJoCo gets many, so that a reset delays few steps. Other engines need a process for each one.
    """
    if engine != "mujoco":
        return 4
    return config.envs if config else 64 if algorithm == "ppo" else 16
