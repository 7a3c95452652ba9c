"""When sensors take their samples, and the robot's state at those times."""

import bisect
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.sensors import Mounted
from moonyard.state import BodyState, Moment, PropStates
from moonyard.world.settings import Settings

TOLERANCE = 1e-6
"""Two times that differ by less than this many seconds are the same."""
MAX_INTERPOLATION = 0.01
"""The longest interval over which a state is interpolated, in s, unless physics.step is longer."""
time_of = attrgetter("time")


def check_rates(robot: Robot, settings: Settings, step: float) -> None:
    """Raise MoonyardError if a sensor is faster than physics steps of `step` seconds."""
    for name, sensor in robot.settings.sensors.mounted().items():
        if sensor.rate * step > 1 + TOLERANCE:
            period = settings.control.period
            fitting = period / math.ceil(period * sensor.rate - TOLERANCE)
            raise MoonyardError(
                f"{robot.source}: sensors.{name}.rate: {sensor.rate:g} Hz is above the physics rate "
                f"of {1 / step:g} Hz. Lower it, or set the scenario's physics.step to {fitting:.8g}."
            )


def stride(sensors: Iterable[Mounted], settings: Settings) -> int:
    """Return how many physics steps may pass between the states that these sensors are given.

    The result divides the control step. A sample falls on one of those states, or else between two
    that are close enough to interpolate.
    """
    step, steps = settings.physics.step, settings.updates
    longest = steps
    for sensor in sensors:
        period = 1 / (sensor.rate * step)
        is_whole = abs(period - round(period)) * step < TOLERANCE / 100
        if is_whole:
            steps = math.gcd(steps, round(period))
        if not is_whole or getattr(sensor, "motion_distortion", False):
            longest = min(longest, int(min(period, MAX_INTERPOLATION / step) + TOLERANCE))
    return max(k for k in range(1, max(longest, 1) + 1) if steps % k == 0)


def samples_between(sensor: Mounted, after: float, until: float) -> range:
    """Return the numbers of the samples in a span of time. Sample k is taken at k / rate."""
    first, last = (math.floor((time + TOLERANCE) * sensor.rate) for time in (after, until))
    return range(first + 1, last + 1)


def moment_at(moments: Sequence[Moment], time: float) -> Moment:
    """Return the moment at a time, interpolated if necessary, or else the nearest one."""
    index = min(bisect.bisect_left(moments, time - TOLERANCE, key=time_of), len(moments) - 1)
    before, after = moments[max(index - 1, 0)], moments[index]
    if after.time < time + TOLERANCE or before is after:
        return after
    share = (time - before.time) / (after.time - before.time)
    others = zip(before.others, after.others, strict=True)
    props = after.props
    if props:
        props = PropStates(props.names, props.array.copy())
        props.array[:, :3] += (1 - share) * (before.props.array - after.props.array)[:, :3]
    return after._replace(
        time=time,
        body=_between(before.body, after.body, share),
        others=tuple(_between(*pair, share) for pair in others),
        props=props,
    )


def moments_between(moments: Sequence[Moment], start: float, end: float) -> list[Moment]:
    """Return the moments at two times, and all those between."""
    first = bisect.bisect_left(moments, start + TOLERANCE, key=time_of)
    last = bisect.bisect_left(moments, end - TOLERANCE, key=time_of)
    return [moment_at(moments, start), *moments[first:last], moment_at(moments, end)]


def _between(before: BodyState, after: BodyState, share: float) -> BodyState:
    mixed = BodyState.from_array((1 - share) * before.to_array() + share * after.to_array())
    turn = Pose.from_turn(share * before.pose.turn_to(after.pose))
    orientation = (turn @ Pose(orientation=before.pose.orientation)).orientation
    pose = Pose(mixed.pose.position, orientation)
    return replace(mixed, pose=pose, lights=before.lights, payload=before.payload)
