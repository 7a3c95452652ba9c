"""The base class of an engine whose simulator runs in other processes, as the ROS engine's does."""

from abc import abstractmethod
from typing import Any

from moonyard.engines.engine import Engine
from moonyard.world import Scenario, World


class RemoteEngine(Engine):
    """The remote simulator runs an episode of its own, and applies delays, faults and slip there."""

    @abstractmethod
    def configure_remote(self, **arguments: Any) -> None:
        """Note the environment's arguments that the simulator must share. Call it before `reset`."""

    @abstractmethod
    def own_scenario(self) -> Scenario | None:
        """Return the scenario of a simulator that was already running, or None for a new one."""

    @abstractmethod
    def draw(self, scenario: Scenario, seed: int) -> World:
        """Return the world of an episode, with the physics that the remote randomizer draws."""
