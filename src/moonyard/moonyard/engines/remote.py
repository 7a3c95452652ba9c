"""The base class of an engine whose simulator runs in other processes, as the ROS engine's does."""

from abc import abstractmethod
from typing import Any

from moonyard.engines.engine import CheckedCommand, Engine, Snapshot
from moonyard.engines.motors import Drives
from moonyard.errors import MoonyardError
from moonyard.state import State
from moonyard.world import Scenario, World

NO_SNAPSHOTS = "engine 'ros' cannot save or restore a state. Use engine 'gazebo' or 'mujoco'."


class RemoteEngine(Engine):
    """An engine whose simulator runs its own episode and applies delays and faults itself."""

    @abstractmethod
    def configure_remote(self, **arguments: Any) -> None:
        """Store settings that the remote simulator must share with the environment.

        The environment calls this while it is being constructed, before the first `reset`. The
        arguments of successive calls are merged.

        Args:
            **arguments: `task` (the task's launch argument), `robot` (a `Robot`), `robots` (their
                number) or `allowed` (the files and classes that a scenario may refer to).
        """

    @abstractmethod
    def own_scenario(self) -> Scenario | None:
        """Return the scenario of a simulator that was already running, or None for a new one.

        The environment calls this while it is being constructed, if it was given no scenario.

        Raises:
            EngineError: The running simulator cannot be reached.
        """

    @abstractmethod
    def draw(self, scenario: Scenario, seed: int) -> World:
        """Generate an episode's world, with physics sampled by the remote randomizer.

        Args:
            scenario: The scenario to sample from.
            seed: The episode's seed.

        Returns:
            The world to pass to `reset`.

        Raises:
            MoonyardError: The randomizer rejected the scenario or the seed.
            EngineError: The remote simulator cannot be reached.
        """

    def _drives(self, checked: list[CheckedCommand], state: State, period: float) -> list[Drives]:
        return []  # The remote simulator converts the commands itself.

    def _apply_pd(self, rows: Any) -> None:
        raise MoonyardError("engine 'ros' takes one command for each control step.")

    def _save(self) -> Any:
        raise MoonyardError(NO_SNAPSHOTS)

    def restore(self, snapshot: Snapshot) -> Any:
        raise MoonyardError(NO_SNAPSHOTS)

    _restore = restore
