"""The base class of the parts' controllers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from moonyard.pose import Vector
from moonyard.robots import Body, Robot
from moonyard.state import BodyState, JointCommand, Moment, PropStates
from moonyard.world import World


@dataclass
class Actuation:
    """What a robot's parts ask of the engine for one control step. Each controller adds to it."""

    targets: dict[str, float]
    """The target of every motor, in the motor's own mode."""
    wrench: Vector
    """The force and torque at the base link's origin, along the world's axes."""
    latch: str = ""
    others: dict[str, JointCommand] = field(default_factory=dict)
    """Commands in another mode than the motor's own, which replace those in `targets`."""


class Controller:
    """Controls one part of one robot, for one episode.

    Args:
        robot: The robot's nominal description.
        body: The body that the engine simulates, with this episode's randomization.
        world: The episode's world.
    """

    inner_period = 0.0
    """The seconds between two calls of `inner_step`, or 0 if it is never called."""

    def __init__(self, robot: Robot, body: Body, world: World) -> None:
        self.robot, self.body, self.world = robot, body, world
        self.period = world.settings.control.period
        self.prepare()

    def prepare(self) -> None:
        """Initialize any state that is kept between steps. The constructor calls it last."""

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        """Convert the part's controls to motor targets, a wrench or a latch, before a control step.

        It is not called for a part without controls, nor while the battery is empty.

        Args:
            controls: The values of the part's controls after the action delay, or None if the
                robot was given none and should stop.
            now: The robot's latest moment.
            actuation: Takes the result.
        """

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        """Change the final targets, which by now include any that were given joint by joint."""

    def inner_step(self, body: BodyState, time: float) -> Mapping[str, float]:
        """Return new targets for the part's PD motors, which may be within a control step.

        Args:
            body: The robot's latest state, as the engine gave it.
            time: The seconds since the reset.
        """
        return {}

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        """Return the robot's state, completed with what only this controller simulates.

        It is called once after the reset, and once after every control step.

        Args:
            body: The robot's state so far.
            props: The state of each prop, by name.
        """
        return body
