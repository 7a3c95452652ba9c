"""An environment's arguments, checked here and made fit to send to a worker."""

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
    def draft(cls, remote: bool, **arguments: Any) -> tuple["EnvFactory", EnvCore]:
        """Also returns a yard that is never run, but knows the spaces and holds the curriculum."""
        arguments["task"] = find_task(arguments["task"])  # which a worker may not have registered
        arguments["engine"] = arguments.get("engine") or default_engine()
        core = EnvCore(robots=1, **arguments)
        core.engine.close()
        packed = PackedScenario.pack(core.scenario, remote, core.robot.model.files)
        sent = {name: value for name, value in arguments.items() if name not in NOT_SENT}
        return cls(packed, core.robot, sent), core

    def build(self) -> MoonyardEnv:
        """Make an environment. Its files last as long as this object does."""
        return MoonyardEnv(**self._unpacked, **self.arguments)

    @cached_property
    def _unpacked(self) -> dict[str, Any]:
        scenario = self.packed.unpack()
        robot = replace(self.robot, model=self.robot.model.relocated(self.packed.local))
        return {"scenario": scenario, "robot": robot}
