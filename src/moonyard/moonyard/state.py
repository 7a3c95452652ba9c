"""The states that engines report and the commands that they accept.

Units are SI, x is forward, z is up, and quaternions are in xyzw order.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

DEFAULT_RATE = 10.0
"""The rate of control steps and of sensors, in Hz, unless a scenario or a robot file sets one."""
GROUND, ROCK = "ground", "rock"
"""What a contact calls the terrain, and any of the world's rocks."""
NO_VALUES = np.zeros(0)

Vector = Sequence[float] | np.ndarray
Mode = Literal["position", "velocity", "effort"]
"""What a motor's target stands for."""


def floats(vector: Any) -> Sequence[float]:
    """Return a short vector as Python's own numbers, whose arithmetic is faster than NumPy's."""
    return vector.tolist() if isinstance(vector, np.ndarray) else vector


def cross(a: Any, b: Any) -> np.ndarray:
    """Return the cross product of two 3-vectors, ten times faster than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = floats(a), floats(b)
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def clip_norm(vector: np.ndarray, limit: float) -> np.ndarray:
    """Return the vector, scaled down if necessary so that its norm is at most `limit`."""
    return vector * min(1.0, limit / max(math.hypot(*vector.tolist()), 1e-12))


@dataclass(frozen=True)
class Pose:
    """The position and orientation of a frame, expressed in a parent frame such as the world."""

    position: Any = (0.0, 0.0, 0.0)
    """The frame's origin (x, y, z) in metres, as a tuple or an array."""
    orientation: Vector = (0.0, 0.0, 0.0, 1.0)
    """The frame's orientation, as a unit quaternion (x, y, z, w)."""

    @cached_property
    def rotation(self) -> np.ndarray:
        """The 3×3 rotation matrix, whose columns are this frame's axes in the parent frame."""
        x, y, z, w = floats(self.orientation)
        first = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)
        second = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)
        third = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)
        return np.array(first + second + third, float).reshape(3, 3)

    @property
    def heading(self) -> float:
        """The angle anticlockwise from +x to this frame's x axis, seen from above, in radians."""
        x, y, z, w = floats(self.orientation)
        return math.atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))

    @property
    def tilt(self) -> float:
        """The angle between this frame's z axis and the vertical, in radians."""
        x, y, _, _ = floats(self.orientation)
        return math.acos(max(-1.0, 1 - 2 * (x * x + y * y)))

    @classmethod
    def from_angles(
        cls, position: Vector, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0
    ) -> "Pose":
        """Return a pose from a position and Euler angles in radians.

        The rotations are about the fixed x, y and z axes in that order, as in URDF and SDF.
        """
        cr, cp, cy = math.cos(roll / 2), math.cos(pitch / 2), math.cos(yaw / 2)
        sr, sp, sy = math.sin(roll / 2), math.sin(pitch / 2), math.sin(yaw / 2)
        x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
        z, w = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
        return cls(position, (x, y, z, w))

    @property
    def angles(self) -> tuple[float, float, float]:
        """The roll, pitch and yaw that `from_angles` takes."""
        r = self.rotation
        pitch = math.atan2(-r[2, 0], math.hypot(r[0, 0], r[1, 0]))
        if math.hypot(r[0, 0], r[1, 0]) < 1e-8:  # gimbal lock: roll and yaw share an axis
            return 0.0, pitch, math.atan2(-r[0, 1], r[1, 1])
        return math.atan2(r[2, 1], r[2, 2]), pitch, self.heading

    @classmethod
    def from_turn(cls, turn: Vector, position: Vector = (0.0, 0.0, 0.0)) -> "Pose":
        """Return a pose from a rotation vector: the axis times the angle in radians."""
        x, y, z = floats(turn)
        angle = math.hypot(x, y, z)
        scale = math.sin(angle / 2) / angle if angle else 0.0
        return cls(position, (scale * x, scale * y, scale * z, math.cos(angle / 2)))

    @classmethod
    def from_rotation(cls, rotation: ArrayLike, position: Vector = (0.0, 0.0, 0.0)) -> "Pose":
        """Return a pose from a 3×3 rotation matrix."""
        from scipy.spatial.transform import Rotation  # slow to import

        return cls(position, tuple(Rotation.from_matrix(rotation).as_quat().tolist()))

    def turn_to(self, other: "Pose") -> np.ndarray:
        """Return the shortest rotation vector from this orientation to `other`'s.

        The vector is expressed in the parent frame.
        """
        x, y, z, w = floats(self.orientation)
        x, y, z, w = _product(floats(other.orientation), (-x, -y, -z, w))
        sine = math.hypot(x, y, z)
        scale = math.remainder(2 * math.atan2(sine, w), math.tau) / sine if sine else 0.0
        return np.array((scale * x, scale * y, scale * z))

    def inverse(self) -> "Pose":
        """Return the pose of the parent frame in this frame, which undoes `transform`."""
        (x, y, z, w), (east, north, up) = floats(self.orientation), floats(self.position)
        back = -x, -y, -z, w
        return Pose(_moved((-east, -north, -up), back, (0.0, 0.0, 0.0)), back)

    def transform(self, points: np.ndarray) -> np.ndarray:
        """Transform points from this frame to the parent frame.

        Args:
            points: Coordinates in this frame, in metres, with shape (..., 3).

        Returns:
            The coordinates in the parent frame, with the same shape.
        """
        points = np.asarray(points)
        if points.shape == (3,):
            return _moved(points.tolist(), floats(self.orientation), floats(self.position))
        return points @ self.rotation.T + self.position

    def __matmul__(self, inner: "Pose") -> "Pose":
        """Compose two poses: return `inner`, which is given in this frame, in the parent frame."""
        own = floats(self.orientation)
        position = _moved(floats(inner.position), own, floats(self.position))
        return Pose(position, _product(own, floats(inner.orientation)))


def _product(first: Sequence[float], second: Sequence[float]) -> tuple[float, float, float, float]:
    """Return the product of two quaternions."""
    (ax, ay, az, aw), (bx, by, bz, bw) = first, second
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def _moved(point: Sequence[float], turn: Sequence[float], shift: Sequence[float]) -> np.ndarray:
    """Return a point after it is rotated by a quaternion, and then shifted."""
    (x, y, z), (a, b, c, w), (east, north, up) = point, turn, shift
    tx, ty, tz = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    x, y, z = (
        x + w * tx + b * tz - c * ty,
        y + w * ty + c * tx - a * tz,
        z + w * tz + a * ty - b * tx,
    )
    return np.array((x + east, y + north, z + up), float)


class Contact(NamedTuple):
    """A point at which something presses on a robot."""

    link: str
    """The name of the robot's link."""
    other: str
    """What the link touches: "ground", "rock", or the name of a prop or of another robot."""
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
        turn = Pose.from_turn(self.angular_velocity * (period / 2)).orientation
        return Pose(orientation=_product(floats(turn), floats(self.pose.orientation)))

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
