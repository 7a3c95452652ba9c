"""The gripper controller, which moves the fingers or sets the latch, and finds what is held."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Pose, Vector
from moonyard.state import BodyState, Moment, PropStates
from moonyard.world.props import Prop

CLOSING_SPEED = 0.12
"""The maximum speed at which the gap between the fingers changes, in m/s."""
STALLED = 0.01
"""The closing speed, in m/s, below which the fingers count as stopped by an object."""
NARROWEST = 0.004
"""The gap, in m, below which the fingers hold nothing."""
CONTACT_MEMORY = 0.25
"""The time, in seconds, for which a held prop may lose contact with a finger."""
CATCH_SPEED = 0.25
"""The maximum speed of a prop relative to the tool, in m/s, at which a latch catches it."""
STRETCH = 0.1
"""The distance beyond its reach, in m, at which a latch loses the prop that it holds."""


class GripperController(Controller):
    """A positive grip closes the hand, a negative one opens it, and 0 keeps it as it is."""

    def prepare(self) -> None:
        self._loose = [prop for prop in self.world.props if not prop.fixed]
        self._planes: dict[str, list[np.ndarray]] = {}
        self._shut, self._holding, self._unfelt = False, "", 0.0
        self._opening = True
        fingers = self.robot.gripper.fingers
        self._pads = [set(fingers.links(finger)) for finger in (0, 1)] if fingers else []

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        grip, gripper = 0 if controls is None else controls[0], self.robot.gripper
        self._shut = bool(grip > 0 if grip else self._shut)
        if fingers := gripper.fingers:  # They need no latch, since they hold by friction.
            distance = (
                fingers.table[0][0 if self._shut else -1] - now.body.joint_positions[gripper.row]
            )
            fastest = CLOSING_SPEED / abs(gripper.gearing)
            actuation.targets[fingers.motor.name] = min(
                max(distance / self.period, -fastest), fastest
            )
        elif self._shut:
            actuation.latch = self._holding

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        if fingers := self.robot.gripper.fingers:  # The motor may have been commanded directly.
            name, gripper = fingers.motor.name, self.robot.gripper
            mode, target = actuation.others.get(name) or (
                self.robot.motors[name],
                actuation.targets[name],
            )
            target -= now.body.joint_positions[gripper.row] if mode == "position" else 0
            self._opening = target * gripper.gearing > 1e-3

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        self._holding = self._pinched(body) if self._pads else self._caught(body, props)
        return body.updated(holding=self._holding)

    def _pinched(self, body: BodyState) -> str:
        """Return the loose prop on which both fingers have come to rest, if any."""
        gripper = self.robot.gripper
        if self._opening or gripper.gap(body) < NARROWEST:
            return ""
        first, second = (
            {one.other for one in body.contacts if one.link in pad} for pad in self._pads
        )
        pressed = [prop.name for prop in self._loose if prop.name in first & second]
        self._unfelt = 0.0 if self._holding in pressed else self._unfelt + self.period
        if self._holding and self._unfelt < CONTACT_MEMORY:
            return self._holding
        is_moving = abs(body.joint_velocities[gripper.row] * gripper.gearing) > STALLED
        self._unfelt = 0.0
        return "" if is_moving else next(iter(pressed), "")

    def _caught(self, body: BodyState, props: PropStates) -> str:
        """Return the loose prop that the latch catches or still holds, if any."""
        arm, latch = self.robot.arm, self.robot.gripper.latch
        assert latch
        tool = np.array(arm.tool(body).position)
        for prop in sorted(
            self._loose if self._shut else (), key=lambda p: p.name != self._holding
        ):
            state, reach = props[prop.name], latch.reach + STRETCH * (prop.name == self._holding)
            if math.dist(tool, state.pose.transform(prop.solid.centre)) > prop.solid.radius + reach:
                continue
            passing = math.hypot(*state.velocity_at(tool) - arm.tool_twist(body)[:3])
            is_slow = prop.name == self._holding or passing < CATCH_SPEED
            if is_slow and self._distance(prop, state.pose, tool) < reach:
                return prop.name
        return ""

    def _distance(self, prop: Prop, pose: Pose, point: np.ndarray) -> float:
        """Return a point's distance from a prop, as `Hull.distances` measures it."""
        if prop.name not in self._planes:
            self._planes[prop.name] = [piece.planes() for piece in prop.solid.hulls]
        local = np.array((*pose.inverse().transform(point).tolist(), 1.0))
        return min(max(planes.dot(local).tolist()) for planes in self._planes[prop.name])
