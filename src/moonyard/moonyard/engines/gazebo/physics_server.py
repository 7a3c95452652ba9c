"""Applies commands to bodies and reads their states. This module runs in the child process."""

from collections.abc import Sequence
from typing import Any

from moonyard.engines.gazebo.body_info import BodyInfo
from moonyard.engines.gazebo.latch import LatchConstraint
from moonyard.engines.gazebo.server import Server, find_model, gzmath, sim
from moonyard.state import SERVO_SPEED

SERVO_GAIN = 20.0
"""A servo's proportional gain, in rad/s per radian of error."""


class Handles:
    """The Gazebo entities of one robot or movable prop."""

    def __init__(self, ecm: Any, parts: BodyInfo) -> None:
        """Find the entities and set the initial state. Call this just before the first update."""
        model = find_model(ecm, parts.model)
        joints = {name: sim.Joint(model.joint_by_name(ecm, name)) for name in parts.joints}
        self.parts, self.base = parts, sim.Link(model.link_by_name(ecm, parts.base))
        self.joints = list(joints.values())
        self.motors = [(joints[name], servo) for name, servo in parts.motors]
        self.rockers = (
            [joints[name] for name in parts.differential.joints] if parts.differential else []
        )
        self.base.enable_velocity_checks(ecm, True)
        for joint in self.joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
        if parts.latch:
            self.hand = sim.Link(model.link_by_name(ecm, parts.latch.link))
            self.hand.enable_velocity_checks(ecm, True)
        for joint, position in zip(self.joints, parts.positions, strict=False):
            joint.reset_position(ecm, [position])
        push(ecm, self.base, parts.initial_wrench)

    def apply(self, ecm: Any, command: list[float]) -> None:
        push(ecm, self.base, command)
        if bar := self.parts.differential:  # dartsim has no mimic joints
            twist = sum(sum(joint.position(ecm) or ()) for joint in self.rockers)
            rate = sum(sum(joint.velocity(ecm) or ()) for joint in self.rockers)
            for joint in self.rockers:
                joint.set_force(ecm, [-bar.stiffness * twist - bar.damping * rate])
        for (motor, servo), target in zip(self.motors, command[6:], strict=True):
            if servo:
                (position,) = motor.position(ecm) or [0.0]  # unknown before the first update
                target = min(max(SERVO_GAIN * (target - position), -SERVO_SPEED), SERVO_SPEED)
            motor.set_velocity(ecm, [target])

    def read(self, ecm: Any) -> list[float]:
        return [
            *motion(ecm, self.base),
            *(joint.position(ecm)[0] for joint in self.joints),
            *(joint.velocity(ecm)[0] for joint in self.joints),
        ]


class PhysicsServer:
    def __init__(self) -> None:
        self._server: Server | None = None
        self._bodies: list[Handles] = []
        """The robots, and then the props that can move."""

    def load(self, path: str, parts: list[BodyInfo], step: float, gravity: float) -> None:
        """Load a world into a new server, which is the only reset that replays bit for bit."""
        self._server, self._bodies = None, []
        self._parts, self._physics = parts, (step, gravity)
        self._holds: dict[tuple[int, int], LatchConstraint] = {}
        """The active latches, keyed by the indices of the robot and the prop in `_bodies`."""
        self._server = Server(path, ["ground", *(entry.model for entry in parts)])

    def step(
        self, checked: Sequence[tuple[list[float], int | None]], updates: int
    ) -> list[list[float]]:
        """Run `updates` physics updates, and return the state of each robot and movable prop."""
        pairs = [
            (k, len(checked) + prop) for k, (_, prop) in enumerate(checked) if prop is not None
        ]
        self._holds = {pair: self._holds.get(pair) or self._hold(*pair) for pair in pairs}

        def apply(ecm: Any) -> None:
            """Apply the commands again, because Gazebo keeps them for only one update."""
            begun = bool(self._bodies)
            self._bodies = self._bodies or [Handles(ecm, parts) for parts in self._parts]
            for body, (command, _) in zip(self._bodies, checked, strict=False):
                body.apply(ecm, command)
            for (robot, prop), hold in self._holds.items() if begun else ():
                links = self._bodies[robot].hand, self._bodies[prop].base
                wrenches = hold.wrenches(*(motion(ecm, link) for link in links))
                for link, wrench in zip(links, wrenches, strict=True):
                    push(ecm, link, wrench)

        assert self._server is not None
        ecm = self._server.run(updates, apply)
        return [body.read(ecm) for body in self._bodies]

    def _hold(self, robot: int, prop: int) -> LatchConstraint:
        latch = self._parts[robot].latch
        assert latch is not None
        return LatchConstraint(latch, self._parts[prop].inertial, *self._physics)


def push(ecm: Any, link: Any, wrench: Sequence[float]) -> None:
    """Apply a world-frame wrench at the link's origin for one update. Repeated calls add up."""
    if any(wrench[:6]):
        link.add_world_wrench(ecm, gzmath.Vector3d(*wrench[:3]), gzmath.Vector3d(*wrench[3:6]))


def motion(ecm: Any, link: Any) -> list[float]:
    """Return a link's position, quaternion (x, y, z, w) and velocities in the world frame."""
    pose = link.world_pose(ecm)
    p, q = pose.pos(), pose.rot()
    v, w = link.world_linear_velocity(ecm), link.world_angular_velocity(ecm)
    return [
        *(p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()),
        *(v.x(), v.y(), v.z(), w.x(), w.y(), w.z()),
    ]
