"""Validated environment arguments in a form that can be sent to a worker."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from moonyard.engines import default_engine
from moonyard.envs.core import EnvCore
from moonyard.envs.env import MoonyardEnv
from moonyard.robots import Robot
from moonyard.tasks.registry import find_task
from moonyard.world.packed_scenario import PackedScenario

NOT_SENT = ("scenario", "overrides", "robot", "curriculum", "levels")


@dataclass(frozen=True)
class EnvFactory:
    packed: PackedScenario
    robot: Robot
    arguments: dict[str, Any]

    @classmethod
    def validate(cls, remote: bool, **arguments: Any) -> tuple["EnvFactory", EnvCore]:
        """Validate the arguments, and return a factory and an `EnvCore`.

        The core is never stepped. It provides the spaces and holds the curriculum.
        """
        arguments["task"] = find_task(arguments["task"])  # a worker may not have registered it
        arguments["engine"] = arguments.get("engine") or default_engine()
        core = EnvCore(robots=1, **arguments)
        core.engine.close()
        packed = PackedScenario.pack(core.scenario, remote, core.robot.model.files)
        sent = {name: value for name, value in arguments.items() if name not in NOT_SENT}
        return cls(packed, core.robot, sent), core

    def build(self) -> MoonyardEnv:
        """Create an environment. Its unpacked files exist for as long as this factory does."""
        return MoonyardEnv(**self._unpacked, **self.arguments)

    @cached_property
    def _unpacked(self) -> dict[str, Any]:
        scenario = self.packed.unpack()
        robot = replace(self.robot, model=self.robot.model.relocated(self.packed.local))
        return {"scenario": scenario, "robot": robot}
