"""The targets of joints that are commanded one by one, as joint states or as trajectories."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from moonyard.engines.engine import MAX_COMMAND
from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.state import JointCommand, Mode, Moment
from moonyard_ros.messages import to_seconds

MAX_POINTS = 100_000
WALL_CLOCK = 1e9
"""A stamp of more seconds than this cannot be from the simulation's clock."""
MAX_TARGET = MAX_COMMAND / 100
"""The largest target that is accepted, which keeps a whole robot's command within the engine's."""
POINT_FIELDS: dict[Mode, str] = {
    "position": "positions",
    "velocity": "velocities",
    "effort": "effort",
}


@dataclass
class Path:
    """One joint's share of a trajectory."""

    mode: Mode
    stamp: float
    """The clock's reading at which it starts. 0 means at once."""
    times: np.ndarray
    values: np.ndarray
    slopes: np.ndarray | None
    end: float = math.inf
    curve: Any = None
    """The value by the clock's reading. It is made when the path starts."""

    def start(self, clock: float, value: float, slope: float) -> None:
        """Fit the curve, from the joint's present value through the points that are still ahead."""
        times = (self.stamp or clock) + self.times
        ahead = times > clock + 1e-9
        ahead[-1] = True
        times = np.append(clock, np.maximum(times[ahead], clock + 1e-9))
        values, self.end = np.append(value, self.values[ahead]), times[-1]
        if self.slopes is None:
            self.curve = make_interp_spline(times, values, k=1)
        else:
            self.curve = CubicHermiteSpline(times, values, np.append(slope, self.slopes[ahead]))


class JointCommands:
    """The latest command for each joint. It never expires, since ros2_control sends only changes."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._usual: dict[str, Mode] = {
            name: "position" if part.section == "arm" else mode
            for part in robot.parts
            for name, mode in part.motors.items()
        }
        """The mode that each motor takes where a message leaves a choice."""
        movable = robot.body("", Pose()).model.movable
        self._usual |= {
            j.name: self._usual.get(j.mimic.joint, "position") for j in movable if j.mimic
        }
        self.held: dict[str, JointCommand] = {}
        self._paths: dict[str, Path] = {}

    def __bool__(self) -> bool:
        return bool(self.held or self._paths)

    def release(self, joints: Iterable[str]) -> None:
        """Forget the commands of some joints."""
        for name in joints:
            self.held.pop(name, None)
            self._paths.pop(name, None)

    def take_state(self, message: JointState) -> None:
        """Take the commands in a message, or raise MoonyardError and take none."""
        names, modes = list(message.name), self._usual
        self._check_names(names)
        offers: dict[str, dict[Mode, float]] = {name: {} for name in names}
        for mode in get_args(Mode):
            values, takers = list(getattr(message, mode)), names
            if len(values) not in (0, len(names)):
                # ros2_control fills each array only for the joints that have that interface.
                takers = [name for name in names if modes.get(name) == mode]
                if len(takers) != len(values):
                    raise MoonyardError(
                        f"`{mode}` has {len(values)} values. Give one for each of the {len(names)} "
                        f"names, or for each of the {len(takers)} that take a {mode} by default."
                    )
            _check_values([value for value in values if not math.isnan(value)])
            for name, value in zip(takers, values, strict=False):
                if not math.isnan(value):
                    offers[name][mode] = value
        for name, offer in offers.items():
            if offer and name in self._robot.motors:
                mode = modes[name] if modes[name] in offer else next(iter(offer))
                self.release([name])
                self.held[name] = JointCommand(mode, offer[mode])

    def take_trajectory(self, message: JointTrajectory) -> None:
        """Take a trajectory, which replaces any earlier one of its joints. An empty one stops them."""
        names, points = list(message.joint_names), message.points
        self._check_names(names)
        if not points:
            for name in self._paths.keys() & (names or self._paths):
                self.release([name])
                self.held[name] = JointCommand("velocity", 0.0)
            return
        times = np.array([to_seconds(point.time_from_start) for point in points[: MAX_POINTS + 1]])
        if len(times) > MAX_POINTS:
            raise MoonyardError(f"should have at most {MAX_POINTS:,} points.")
        if times[0] < 0 or (np.diff(times) <= 0).any():
            raise MoonyardError("each point's time_from_start should be later than the last.")
        if to_seconds(message.header.stamp) > WALL_CLOCK:
            raise MoonyardError(
                "its stamp is from the wall clock. Set use_sim_time, or stamp it 0."
            )
        tables = {mode: _table(points, field, len(names)) for mode, field in POINT_FIELDS.items()}
        given = [(mode, table) for mode, table in tables.items() if table is not None]
        if not given:
            raise MoonyardError("needs positions, velocities or efforts in every point.")
        (mode, values), stamp = given[0], to_seconds(message.header.stamp)
        slopes = tables["velocity"] if mode == "position" else None
        for k, name in enumerate(names):
            if name in self._robot.motors:
                own = None if slopes is None else slopes[:, k]
                self._paths[name] = Path(mode, stamp, times, values[:, k], own)

    def targets(self, now: Moment, clock: float) -> dict[str, JointCommand]:
        """Return the joints' targets for the step that starts at `now`, at the given clock."""
        body, end = now.body, clock + now.period
        for name, path in list(self._paths.items()):
            if path.stamp > end - 1e-9:
                continue
            if path.curve is None:
                (row,) = self._robot.model.rows([name])
                states = body.joint_positions, body.joint_velocities, body.joint_efforts
                value = dict(zip(POINT_FIELDS, states, strict=True))[path.mode][row]
                path.start(clock, value, body.joint_velocities[row])
            is_over = clock > path.end - 1e-9
            # After its last point, a position is held, and a velocity or an effort is 0.
            target = 0 if is_over and path.mode != "position" else path.curve(min(end, path.end))
            self.held[name] = JointCommand(path.mode, float(target))
            if is_over:
                del self._paths[name]
        return dict(self.held)

    def _check_names(self, names: Sequence[str]) -> None:
        """Raise for a joint that has no motor. One that follows another is let through beside others."""
        robot = self._robot
        if names and not robot.motors.keys() & names and self._usual.keys() >= set(names):
            raise MoonyardError(f"'{names[0]}' only follows another joint. Command that one.")
        for name in (name for name in names if name not in self._usual):
            if name in robot.joint_names:
                raise MoonyardError(f"'{name}' has no motor. Give it a `control` under `joints`.")
            raise MoonyardError(f"there is no joint {name!r:.80}. {suggest(name, robot.motors)}")


def _table(points: Sequence[Any], field: str, count: int) -> np.ndarray | None:
    """Return one field of every point as an array [point, joint], or None if any point lacks it."""
    rows = [getattr(point, field) for point in points]
    if not all(rows):
        return None
    if any(len(row) != count for row in rows):
        raise MoonyardError(
            f"`{field}` should have {count} values in each point, one for each name."
        )
    _check_values(table := np.array(rows))
    return table


def _check_values(values: Any) -> None:
    if not (np.abs(values) <= MAX_TARGET).all():
        raise MoonyardError(f"a target must be finite and within ±{MAX_TARGET:g}.")
