"""Motors, end stops and couplings in Gazebo. This module runs in the child process.

dartsim has no mimic joints, and its motors never leave an end stop that they have reached. Both are
therefore built here, from commands that are renewed before every physics update.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from moonyard.engines.gazebo import components
from moonyard.engines.gazebo.body_info import Coupling
from moonyard.engines.gazebo.messages import decode_effort
from moonyard.engines.gazebo.server import gzmath
from moonyard.robots.model import Joint

AT_STOP = 1e-4
"""The distance from an end stop within which a joint is on it, in rad or m."""
CORRECTION = 0.5
"""The fraction of a position error that one physics update removes."""
LEAD, GROWTH = {"prismatic": 0.015, "revolute": 0.15, "continuous": 0.15}, 0.3
"""How much faster than the slowest of them coupled joints are asked to go.

It is a speed in m/s or rad/s, plus a fraction of the present one. The less it is, the less a free
joint runs ahead of a blocked one.
"""
SPARE_EFFORT = 3.0
"""The effort limit of a follower that another coupled joint carries, relative to the motor's."""


class JointHandle:
    """One movable joint."""

    def __init__(self, ecm: Any, entity: Any, joint: Joint, position: float) -> None:
        self.entity, self.joint, self._start = entity, joint, [position]
        self.leader, self.multiplier, self._offset = joint.mimic or ("", 1.0, 0.0)
        self._bounds: tuple[float, float] | None = None
        entity.enable_position_check(ecm, True)
        entity.enable_velocity_check(ecm, True)
        if position:
            entity.reset_position(ecm, [position])

    def position(self, ecm: Any) -> float:
        return float((self.entity.position(ecm) or self._start)[0])  # unknown before an update

    def velocity(self, ecm: Any) -> float:
        return float(sum(self.entity.velocity(ecm) or ()))

    def error(self, ecm: Any, leader: float) -> float:
        """Return how far a mimic joint is from where it should be, at its leader's position."""
        return self.multiplier * leader + self._offset - self.position(ecm)

    def effort(self, ecm: Any) -> float:
        wrench = components.joint_wrench(ecm, self.entity)
        return decode_effort(wrench, self.joint.axis, self.joint.kind == "prismatic")

    def follow(self, ecm: Any, law: Sequence[float]) -> None:
        """Exert the effort of a PD law for one update. The law is a row of `Drives.pd`."""
        offset, stiffness, damping, least, most = law
        effort = offset - stiffness * self.position(ecm) - damping * self.velocity(ecm)
        self.entity.set_force(ecm, [min(max(effort, least), most)])

    def drive(self, ecm: Any, speed: float, least: float, most: float) -> None:
        """Hold a speed for one update, with an effort from `least` to `most`."""
        if (least, most) != self._bounds:
            self._bounds = least, most
            self.entity.set_effort_limits(ecm, [gzmath.Vector2d(least, most)])
        self.entity.set_velocity(ecm, [speed])


class Motor:
    """A driven joint, with its end stops and the joints that mimic it.

    Coupled joints side by side, such as two fingers, share the motor's effort equally and wait for
    each other. One that is carried by another, such as a fingertip, just follows.
    """

    def __init__(
        self,
        joint: JointHandle,
        beside: Sequence[JointHandle],
        carried: Sequence[JointHandle],
        step: float,
    ) -> None:
        self._joint, self._beside, self._carried, self._step = joint, beside, carried, step
        is_limited = any(map(math.isfinite, joint.joint.limits))
        self._is_simple = not (beside or carried or is_limited or joint.joint.damping)

    def apply(self, ecm: Any, speed: float, effort: float) -> None:
        if self._is_simple:
            return self._joint.drive(ecm, speed, -effort, effort)
        position, velocity = self._joint.position(ecm), self._joint.velocity(ecm)
        effort /= 1 + len(self._beside)
        if self._beside:
            rates = [velocity, *(one.velocity(ecm) / one.multiplier for one in self._beside)]
            slowest = max(min(math.copysign(1, speed) * rate for rate in rates), 0)
            most = (1 + GROWTH) * slowest + LEAD[self._joint.joint.kind]
            speed = min(max(speed, -most), most)
        speed, least, most = self._stopped(
            position, velocity, *self._damped(velocity, speed, effort)
        )
        waiting = 0.0
        for follower in self._beside:
            catching_up = CORRECTION * follower.error(ecm, position) / self._step
            share = effort / abs(follower.multiplier)
            follower.drive(ecm, follower.multiplier * speed + catching_up, -share, share)
            waiting += catching_up / follower.multiplier / len(self._beside) / 2
        for follower in self._carried:
            catching_up = CORRECTION * follower.error(ecm, position) / self._step
            spare = (
                SPARE_EFFORT
                * self._joint.joint.effort
                / max(min(abs(follower.multiplier), 1), 0.01)
            )
            follower.drive(ecm, follower.multiplier * velocity + catching_up, -spare, spare)
        return self._joint.drive(ecm, speed - waiting, least, most)

    def _damped(self, velocity: float, speed: float, effort: float) -> tuple[float, float, float]:
        """Return the speed to hold, and the least and most effort, with the damper in play.

        dartsim's own damping would make the motor stronger, by as much as it outweighs the inertia.
        """
        damping = self._joint.joint.damping
        least, most = -effort - damping * velocity, effort - damping * velocity
        if damping * abs(speed) > effort:  # The motor exerts all it can, and settles at this speed.
            speed = math.copysign(effort / damping, speed)
            least = most = most if speed > 0 else least
        return speed, min(least, 0), max(most, 0)

    def _stopped(
        self, position: float, velocity: float, speed: float, least: float, most: float
    ) -> tuple[float, float, float]:
        """Return the speed to hold, and the least and most effort, with the end stops in play.

        A stop pushes one way with any effort. It lets go when the motor pulls the other way.
        """
        (low, high), step = self._joint.joint.limits, self._step
        ahead = position + 2 * velocity * step
        if min(position, ahead) < low + AT_STOP and (speed <= 0 or position < low - AT_STOP):
            stop = (low - position) / step * (CORRECTION if position < low else 1)
            return (max(speed, stop), least, math.inf) if speed <= 0 else (stop, 0, math.inf)
        if max(position, ahead) > high - AT_STOP and (speed >= 0 or position > high + AT_STOP):
            stop = (high - position) / step * (CORRECTION if position > high else 1)
            return (min(speed, stop), -math.inf, most) if speed >= 0 else (stop, -math.inf, 0)
        return speed, least, most


class Spring:
    """A coupling between undriven joints."""

    def __init__(self, coupling: Coupling, joints: Mapping[str, JointHandle], step: float) -> None:
        self._coupling, self._step = coupling, step
        self._terms = [(joints[name], weight) for name, weight in coupling.weights.items()]
        self.accumulated = 0.0

    def add_efforts(self, ecm: Any, efforts: dict[JointHandle, float]) -> None:
        _, offset, stiffness, damping, integral = self._coupling
        error = sum(weight * joint.position(ecm) for joint, weight in self._terms) - offset
        rate = sum(weight * joint.velocity(ecm) for joint, weight in self._terms)
        self.accumulated += error * self._step
        tension = stiffness * error + damping * rate + integral * self.accumulated
        for joint, weight in self._terms:
            efforts[joint] = efforts.get(joint, 0.0) - weight * tension
