"""The arm controller, which converts a tool twist and a grip to motor speeds and a latch."""

import math
from dataclasses import replace

import numpy as np

from moonyard.control.controller import Controller
from moonyard.robots import Arm
from moonyard.robots.model import Shape
from moonyard.state import CONTROL_PERIOD, BodyState, Command, Moment, Pose, PropStates
from moonyard.world.props import Prop

FINGER_SPEED = 0.06
"""The maximum speed of a finger, in m/s."""
STALLED = 0.01
"""The closing speed, in m/s, below which the fingers count as stopped by an object."""
TOUCH = 0.004
"""The distance, in m, within which a finger touches a prop.

A finger's surface is sampled at about the same spacing.
"""
CATCH_SPEED = 0.25
"""The maximum speed of a prop relative to the tool, in m/s, at which a latch catches it."""
STRETCH = 0.1
"""The distance beyond its reach, in m, at which a latch loses the prop that it holds."""


class ArmController(Controller[Arm]):
    """Controls an arm. A positive grip closes the hand, a negative one opens it, and 0 keeps it."""

    def prepare(self) -> None:
        link = self.robot.model.link
        self._pads = {
            finger.child: np.concatenate(list(map(_points, link(finger.child).collisions)))
            for finger in self.robot.fingers
        }
        self._loose = [prop for prop in self.world.props if not prop.fixed]
        self._shut, self._holding = False, ""

    def convert(self, due: Command, now: Moment) -> Command:
        *twist, grip = self.controls(due)
        self._shut = bool(grip > 0 if grip else self._shut)
        robot, settings = self.robot, self.robot.settings
        speeds = robot.chain.speeds(
            robot.angles(now.body), twist, settings.arm.home, settings.limits.joint_speed
        )
        motors = due.motors if len(due.motors) else [*speeds, *self._finger_speeds(now.body)]
        # Fingers need no latch: they hold by friction.
        latched = self._holding if self._shut and self.body.latch else ""
        return Command(motors, due.wrench, latched)

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        nearby = []
        if self._shut:
            tool = self.robot.tool(body)
            nearby = [
                (prop, state)
                for prop in sorted(self._loose, key=lambda prop: prop.name != self._holding)
                for state in [props[prop.name]]
                if math.dist(tool.position, state.pose.transform(prop.solid.centre))
                < prop.solid.radius + STRETCH + self.robot.opening
            ]
        holds = self._pinches if self._pads else self._catches
        self._holding = next((prop.name for prop, state in nearby if holds(body, prop, state)), "")
        return replace(body, holding=self._holding)

    def _finger_speeds(self, body: BodyState) -> list[float]:
        """Return the two fingers' target speeds, or an empty list for a latch.

        The first finger squeezes with its full force, and the second keeps the pair centred.
        """
        if not self._pads:
            return []
        first, second = body.joint_positions[self.robot.finger_rows]
        target = 0.0 if self._shut else self.robot.fingers[0].limits[1]
        leading = (target - first) / CONTROL_PERIOD
        closing = body.joint_velocities[self.robot.finger_rows].mean()
        following = closing + (first - second) / (2 * CONTROL_PERIOD)
        ends = (np.array(self.robot.fingers[1].limits) - second) / CONTROL_PERIOD
        return np.clip([leading, np.clip(following, *ends)], -FINGER_SPEED, FINGER_SPEED).tolist()

    def _pinches(self, body: BodyState, prop: Prop, state: BodyState) -> bool:
        """Return whether the fingers have stopped, are apart, and both touch the prop."""
        moving = abs(body.joint_velocities[self.robot.finger_rows].sum()) > STALLED
        if self.robot.gap(body) < TOUCH or (moving and prop.name != self._holding):
            return False
        links = self.robot.model.link_poses(body.pose, body.joint_positions)
        pads = (links[name].transform(points) for name, points in self._pads.items())
        return all(_distance(prop, state.pose, points) < TOUCH for points in pads)

    def _catches(self, body: BodyState, prop: Prop, state: BodyState) -> bool:
        """Return whether the latch catches the prop, or still holds it."""
        latch, tool = self.robot.settings.arm.latch, np.array(self.robot.tool(body).position)
        assert latch is not None
        distance = _distance(prop, state.pose, tool[None])
        if prop.name == self._holding:
            return distance < latch.reach + STRETCH
        passing = state.velocity_at(tool) - self.robot.tool_twist(body)[:3]
        return distance < latch.reach and math.hypot(*passing) < CATCH_SPEED


def _distance(prop: Prop, pose: Pose, points: np.ndarray) -> float:
    """Return the smallest distance from a prop to any of `points`, given in the world frame."""
    local = pose.inverse().transform(points)
    return min(float(piece.distances(local).min()) for piece in prop.solid.hulls)


def _points(shape: Shape) -> np.ndarray:
    """Return points that cover a collider, in its link's frame."""
    if shape.kind != "box":
        return shape.outline()
    sides = (np.linspace(-0.5, 0.5, min(2 + int(side / TOUCH), 24)) * side for side in shape.size)
    return shape.pose.transform(np.stack(np.meshgrid(*sides), -1).reshape(-1, 3))
