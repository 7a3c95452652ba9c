"""The states that engines report and the commands that they accept.

Units are SI, x is forward, z is up, and quaternions are in xyzw order.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from moonyard.pose import Pose, Vector, cross

DEFAULT_RATE = 10.0
"""The rate of control steps and of sensors, in Hz, unless a scenario or a robot file sets one."""
GROUND, ROCK, SELF = "ground", "rock", "self"
"""What a contact calls the terrain, any of the world's rocks, and the robot's own other links."""
NO_VALUES = np.zeros(0)

Mode = Literal["position", "velocity", "effort"]
"""What a motor's target stands for."""


class Contact(NamedTuple):
    """A point at which something presses on a robot."""

    link: str
    """The name of the robot's link."""
    other: str
    """What the link touches: "ground", "rock", "self", or the name of a prop or of another robot."""
    position: np.ndarray
    """The point (3,) in the world frame, in m."""
    force: np.ndarray
    """The force (3,) on the link along the world's axes, in N."""


class LazyContacts(Sequence[Contact]):
    """Contacts that are decoded from an engine's raw data on first use, as most are never read."""

    __slots__ = ("_arguments", "_decode", "_decoded")

    def __init__(self, decode: Callable[..., Sequence[Contact]], *arguments: Any) -> None:
        self._decode, self._arguments = decode, arguments
        self._decoded: tuple[Contact, ...] | None = None

    @property
    def _contacts(self) -> tuple[Contact, ...]:
        if self._decoded is None:
            self._decoded = tuple(self._decode(*self._arguments))
        return self._decoded

    def __iter__(self) -> Iterator[Contact]:
        return iter(self._contacts)

    def __getitem__(self, index: Any) -> Any:
        return self._contacts[index]

    def __len__(self) -> int:
        return len(self._contacts)

    def __repr__(self) -> str:
        return repr(self._contacts)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._contacts,)


class WheelStates(NamedTuple):
    """How a robot's wheels work in loose soil. Each array has a value for each name."""

    names: Sequence[str] = ()
    """The wheels' joints: `drive.left`, then `drive.right`, then any that are not driven."""
    sinkage: np.ndarray = NO_VALUES
    """The depth of the wheel's lowest point below the soil around its rut, in m."""
    slip: np.ndarray = NO_VALUES
    """The rim's speed less the hub's, over the larger of them. A spinning wheel has 1."""
    torque: np.ndarray = NO_VALUES
    """The torque that the wheel exerts on the soil about its joint's axis, in N·m."""


class Battery(NamedTuple):
    """The state of a robot's `power` part."""

    charge: float = 1.0
    """The share of the capacity that is left."""
    consumed: float = 0.0
    """The electrical power drawn in the last control step, in W."""
    generated: float = 0.0
    """The power from the solar panels, in W. A full battery wastes the surplus."""
    sunlight: float = 0.0
    """The largest share of the Sun's disc that a panel has in view, whichever way it faces."""
    used: float = 0.0
    """The energy drawn since the reset, in Wh."""
    is_empty: bool = False
    """Whether the robot is switched off. It stays so until the charge reaches `power.restart`."""


class RadioLinks(NamedTuple):
    """Whether a robot's `radio` part has a line of sight to the Earth, and to the lander."""

    earth: bool = False
    lander: bool = False


NO_WHEELS, NO_BATTERY, NO_LINKS = WheelStates(), Battery(), RadioLinks()


@dataclass(frozen=True)
class BodyState:
    """The true state of a robot or a prop, without noise or delay."""

    pose: Pose
    """The pose of the base link in the world frame."""
    linear_velocity: np.ndarray
    """The base link's linear velocity along the world's axes, in m/s, with shape (3,)."""
    angular_velocity: np.ndarray
    """The base link's angular velocity along the world's axes, in rad/s, with shape (3,)."""
    joint_positions: np.ndarray
    """The movable joints' positions in rad or m, in the order of `Robot.joint_names`."""
    joint_velocities: np.ndarray
    """The movable joints' velocities in rad/s or m/s, in the same order."""
    fuel: float = 0.0
    """The remaining fuel, in kg.

    Engines do not simulate `fuel`, `collective` or `holding`. The robot's controller sets them.
    """
    collective: float = 0.0
    """A rotor's lift, as a fraction of its maximum at the current air density."""
    holding: str = ""
    """The name of the prop that an arm is holding, or an empty string."""
    lights: bool = False
    """Whether its lights are on. The controller sets this too."""
    joint_efforts: np.ndarray = field(default_factory=lambda: NO_VALUES)
    """The torque in N·m or force in N that each movable joint exerted on its child link.

    It is measured along the joint's axis in the last physics step, as a sensor in the joint would
    measure it, so it is the sum of the motor, friction, damping, spring and end stop.
    """
    contacts: Sequence[Contact] = ()
    """The contacts that pressed on the robot in the last physics step."""
    wheels: WheelStates = NO_WHEELS
    """The sinkage, slip and torque of each wheel. It is empty on rigid ground."""
    payload: float = 0.0
    """The mass of the soil in its bucket, in kg."""
    battery: Battery = NO_BATTERY
    """Its charge and power. Without a `power` part, the battery is always full."""
    radio: RadioLinks = NO_LINKS
    """Its links. The controller sets this and `battery`."""

    @classmethod
    def from_array(cls, values: np.ndarray) -> "BodyState":
        """Build a state from a flat array, such as a row of a recorded episode's `body`.

        Args:
            values: The position (3), orientation (4), linear velocity (3), angular velocity (3),
                joint positions (n) and joint velocities (n), concatenated in that order.

        Returns:
            The state. Its other fields are zero or empty.
        """
        return cls.from_fields(values)

    @classmethod
    def from_fields(cls, values: np.ndarray, **others: Any) -> "BodyState":
        """Build a state as `from_array` does, with any of the remaining fields."""
        # The frozen dataclass's own constructor would take a fiftieth of a MuJoCo step.
        state, middle = object.__new__(cls), (13 + len(values)) // 2
        own = state.__dict__
        own["pose"], own["joint_efforts"] = Pose(values[:3], values[3:7]), NO_VALUES
        own["linear_velocity"], own["angular_velocity"] = values[7:10], values[10:13]
        own["joint_positions"], own["joint_velocities"] = values[13:middle], values[middle:]
        own.update(others)
        return state

    def updated(self, **fields: Any) -> "BodyState":
        """Return a copy with some fields changed, faster than `dataclasses.replace` does."""
        state = object.__new__(type(self))
        state.__dict__.update(self.__dict__, **fields)
        return state

    def to_array(self) -> np.ndarray:
        """Return the flat array that `from_array` reads."""
        pose, joints = self.pose, (self.joint_positions, self.joint_velocities)
        motion = pose.position, pose.orientation, self.linear_velocity, self.angular_velocity
        return np.concatenate([*motion, *joints])

    def midway(self, period: float) -> Pose:
        """Return the orientation extrapolated to the middle of a step of `period` seconds.

        Use it to express a body-fixed wrench in the world frame, when the wrench is held constant
        for the whole step.
        """
        return Pose.from_turn(self.angular_velocity * (period / 2)) @ Pose(
            (0, 0, 0), self.pose.orientation
        )

    def velocity_at(self, point: Vector) -> np.ndarray:
        """Return the velocity of a point fixed to the base link. Both are in the world frame."""
        return self.linear_velocity + cross(self.angular_velocity, point - self.pose.position)


class PropStates(Mapping[str, BodyState]):
    """The props' states by name, in the world's order. Each `BodyState` is built on access."""

    def __init__(self, names: Sequence[str], array: np.ndarray) -> None:
        self.names, self.array = names, array
        """Rows of position, orientation, linear velocity and angular velocity."""
        self._built: dict[str, BodyState] = {}

    def __getitem__(self, name: str) -> BodyState:
        if name not in self._built:
            if name not in self.names:
                raise KeyError(name)
            self._built[name] = BodyState.from_fields(self.array[self.names.index(name)])
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    __eq__, __hash__ = object.__eq__, object.__hash__


NO_PROPS = PropStates((), np.zeros((0, 13)))


@dataclass(frozen=True)
class State:
    """The state of every body and prop in an engine at one time."""

    time: float
    """Seconds since the reset."""
    bodies: Mapping[str, BodyState]
    props: PropStates = NO_PROPS


class JointCommand(NamedTuple):
    """A target for one motor: in rad or m, in rad/s or m/s, or in N·m or N."""

    mode: Mode
    target: float


@dataclass(frozen=True)
class Command:
    """The command that one body receives for one control step."""

    motors: Vector = ()
    """Each motor's target, in the motor's own mode. Empty means all zeros."""
    wrench: Vector = (0.0,) * 6
    """Force in N and torque in N·m at the base link's origin, along the world's axes."""
    latch: str = ""
    """The name of the prop to hold with the latch, at its relative pose when the hold begins."""
    controls: Vector = ()
    """The values of `Robot.controls`. Empty means that the robot stops.

    The robot's controller converts them to `motors`, `wrench` and `latch`.
    """
    joints: Mapping[str, JointCommand] = field(default_factory=dict)
    """Targets by joint name, in any mode. They replace those from `motors` and `controls`."""


BRAKE = Command()


class Moment(NamedTuple):
    """The true state of one robot and its surroundings after a reset or a control step."""

    time: float
    """The simulated time since the reset, in seconds."""
    body: BodyState
    """The state of this robot."""
    command: Command = BRAKE
    """The command that this robot was given in the step that led here."""
    others: Sequence[BodyState] = ()
    """The states of the other robots in the same world."""
    props: PropStates = NO_PROPS
    """The state of each prop, by name."""
    period: float = 1 / DEFAULT_RATE
    """The length of a control step, in seconds."""

    @property
    def contacts(self) -> Sequence[Contact]:
        """The contacts on this robot, each with its `link`, `other`, `position` and `force`."""
        return self.body.contacts

    def steps(self, seconds: float) -> int:
        """Return the number of control steps in a duration, which is at least 1."""
        return max(round(seconds / self.period), 1)

    @property
    def step(self) -> int:
        """The number of control steps since the reset."""
        return round(self.time / self.period)
