"""What a training run is asked to do."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, computed_field

from moonyard.config import Config
from moonyard.envs.registry import task_name
from moonyard.robots import load_robot
from moonyard.tasks import chosen_task, find_task
from moonyard.tasks.navigate import READINGS, Navigate
from moonyard.world import Scenario


class Recipe(Config):
    """A run can be resumed only with the recipe that it began with."""

    env: str
    algorithm: Literal["ppo", "sac"] = "ppo"
    engine: str = "mujoco"
    scenario: str | None = None
    robot: str | None = None
    overrides: dict[str, Any] = Field(default_factory=dict)
    curriculum: str | dict[str, Any] = "none"
    levels: int | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    envs: Annotated[int, Field(ge=1)]

    @property
    def task(self) -> str:
        return task_name(self.env)

    @cached_property
    def encoder(self) -> str:
        """Navigate's observation is read as lanes. Any other, even one that adds to it, as it is."""
        base, robot, scenario = find_task(self.task)
        document = Scenario.load(self.scenario or scenario, self.overrides).document
        readings = chosen_task(base, document).readings
        is_navigates = base is Navigate and readings(load_robot(self.robot or robot)) == READINGS
        return "lanes" if is_navigates else "plain"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def action_repeat(self) -> int:
        """Control steps for each decision. Only a rover can wait that long."""
        return 4 if self.encoder == "lanes" else 1


def default_envs(algorithm: str, engine: str) -> int:
    """Many in MuJoCo, so that a reset holds up few steps. The others take a process each."""
    return 4 if engine != "mujoco" else 64 if algorithm == "ppo" else 16
