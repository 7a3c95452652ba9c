"""The base class of low-level controllers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from moonyard.robots import Body, Robot
from moonyard.state import BodyState, Command, Moment, PropStates
from moonyard.world import World

Kind = TypeVar("Kind", bound=Robot)


class Controller(ABC, Generic[Kind]):
    """Converts one robot's commands for the engine, and completes the states that come back.

    A new controller is created for each robot in each episode.

    Args:
        robot: The robot's nominal description.
        body: The body that the engine simulates, with this episode's randomization.
        world: The episode's world.
    """

    def __init__(self, robot: Kind, body: Body, world: World) -> None:
        self.robot, self.body, self.world = robot, body, world
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Initialize the state that is kept between steps.

        The constructor calls it once, after it has set `robot`, `body` and `world`.
        """

    def compute_command(self, command: Command, history: Sequence[Moment]) -> Command:
        """Apply the scenario's action delay, and convert the result for the engine.

        It is called once before every control step.

        Args:
            command: The command that was just given to the robot.
            history: The robot's moments in this episode, with the latest last.

        Returns:
            The command for the engine to apply during this step.
        """
        # The wrench is an external disturbance, so it is not delayed.
        if delay := self.world.settings.delay.action:
            due = history[-min(delay, len(history))].command
            command = Command(due.motors, command.wrench, controls=due.controls)
        return self.convert(command, history[-1])

    @abstractmethod
    def convert(self, due: Command, now: Moment) -> Command:
        """Convert a command to motor targets, a wrench and a latch.

        `compute_command` calls it once before every control step.

        Args:
            due: The command that takes effect now, after the action delay. Its `wrench` is
                external, and should be included in the result.
            now: The robot's latest moment.

        Returns:
            The command for the engine, whose wrench is along the world's axes.
        """

    @abstractmethod
    def report(self, body: BodyState, props: PropStates) -> BodyState:
        """Complete the engine's state with what only the controller simulates, such as fuel.

        It is called once after the reset, and once after every control step.

        Args:
            body: The robot's state as the engine reports it.
            props: The state of each prop, by name.

        Returns:
            The robot's true state.
        """

    def controls(self, due: Command) -> np.ndarray:
        """Return the command's controls as an array, or zeros if it has none."""
        return np.array(due.controls if len(due.controls) else [0.0] * len(self.robot.controls))
