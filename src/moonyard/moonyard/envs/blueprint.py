"""An environment's arguments, checked here and made fit to send to a worker."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from moonyard.engines import default_engine
from moonyard.envs.env import MoonyardEnv
from moonyard.envs.yard import Yard
from moonyard.robots import Robot
from moonyard.world.luggage import Luggage

KEPT_HERE = ("scenario", "overrides", "robot", "curriculum", "levels")


@dataclass(frozen=True)
class Blueprint:
    luggage: Luggage
    robot: Robot
    arguments: dict[str, Any]

    @classmethod
    def draft(cls, travels: bool, **arguments: Any) -> tuple["Blueprint", Yard]:
        """Also returns a yard that is never run, but knows the spaces and holds the curriculum."""
        arguments["engine"] = arguments.get("engine") or default_engine()
        yard = Yard(robots=1, **arguments)
        yard.engine.close()
        luggage = Luggage.pack(yard.scenario, travels, yard.robot.model.files)
        sent = {name: value for name, value in arguments.items() if name not in KEPT_HERE}
        return cls(luggage, yard.robot, sent), yard

    def build(self) -> MoonyardEnv:
        """Make an environment. Its files last as long as this object does."""
        return MoonyardEnv(**self._unpacked, **self.arguments)

    @cached_property
    def _unpacked(self) -> dict[str, Any]:
        scenario = self.luggage.unpack()
        robot = replace(self.robot, model=self.robot.model.relocated(self.luggage.local))
        return {"scenario": scenario, "robot": robot}
