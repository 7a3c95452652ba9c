"""What stands between a robot's commands and an engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from moonyard.robots import Body, Robot
from moonyard.state import BodyState, Command, Moment, PropStates
from moonyard.world import World

Kind = TypeVar("Kind", bound=Robot)


class Controller(ABC, Generic[Kind]):
    def __init__(self, robot: Kind, body: Body, world: World) -> None:
        self.robot, self.body, self.world = robot, body, world
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Set up what it keeps from step to step."""

    def compute_command(self, command: Command, history: Sequence[Moment]) -> Command:
        """What the engine is to do, now that `command` has been given."""
        # A wrench comes from outside, and is not late.
        if delay := self.world.settings.delay.action:
            due = history[-min(delay, len(history))].command
            command = Command(due.motors, command.wrench, controls=due.controls)
        return self.convert(command, history[-1])

    @abstractmethod
    def convert(self, due: Command, now: Moment) -> Command:
        """The same, for the command whose delay has passed."""

    @abstractmethod
    def report(self, body: BodyState, props: PropStates) -> BodyState:
        """The true state, from the engine's after a reset or a step."""

    def controls(self, due: Command) -> np.ndarray:
        return np.array(due.controls if len(due.controls) else [0.0] * len(self.robot.controls))
