"""Applies commands to bodies and reads their states. This module runs in the child process."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from moonyard.engines.gazebo import components
from moonyard.engines.gazebo.body_info import BodyInfo, Memory, SoilInfo
from moonyard.engines.gazebo.joints import JointHandle, Motor, Spring
from moonyard.engines.gazebo.latch import LatchConstraint
from moonyard.engines.gazebo.links import motion, push, tracked_link
from moonyard.engines.gazebo.server import Server, find_model, sim
from moonyard.engines.gazebo.soil import SoilLinks

Order = tuple[list[float], list[float], list[float], int | None, list[list[float]]]
"""A robot's wrench, its servos' speeds and efforts, the index of the prop that it latches, and the
laws of its PD motors."""


class Handles:
    """The Gazebo entities of one robot or movable prop."""

    def __init__(self, ecm: Any, info: BodyInfo, step: float, memory: Memory | None) -> None:
        """Find the entities and set the initial state. Call this just before the first update."""
        model = find_model(ecm, info.model)

        link = partial(tracked_link, ecm, model)
        self.base = link(info.base)
        self.hand = link(info.latch.link) if info.latch else None
        joints = {
            joint.name: JointHandle(ecm, sim.Joint(model.joint_by_name(ecm, joint.name)), joint, at)
            for joint, at in zip(info.joints, info.positions, strict=True)
        }
        self._joints = list(joints.values())
        self._motors = [
            Motor(joints[name], [joints[k] for k in beside], [joints[k] for k in carried], step)
            for name, beside, carried in info.motors
        ]
        self._pd_joints = [joints[name] for name in info.pd_joints]
        self._springs = [Spring(coupling, joints, step) for coupling in info.couplings]
        self.collisions = [k for one in model.links(ecm) for k in sim.Link(one).collisions(ecm)]
        for spring, accumulated in zip(self._springs, memory or (), strict=False):
            spring.accumulated = accumulated
        for name, wrench in info.initial_wrenches.items():
            push(ecm, sim.Link(model.link_by_name(ecm, name)), wrench)

    def apply(self, ecm: Any, order: Order) -> None:
        wrench, speeds, efforts, _, laws = order
        push(ecm, self.base, wrench)
        for motor, speed, effort in zip(self._motors, speeds, efforts, strict=True):
            motor.apply(ecm, speed, effort)
        for joint, law in zip(self._pd_joints, laws, strict=True):
            joint.follow(ecm, law)
        if self._springs:
            sums: dict[JointHandle, float] = {}
            for spring in self._springs:
                spring.add_efforts(ecm, sums)
            for joint, effort in sums.items():
                joint.entity.set_force(ecm, [effort])

    def measure_loads(self, ecm: Any, enable: bool) -> None:
        """Switch the recording of contacts and joint wrenches on or off. It slows updates down."""
        components.enable_contacts(ecm, self.collisions, enable)
        for joint in self._joints:
            joint.entity.enable_transmitted_wrench_check(ecm, enable)

    def read(self, ecm: Any) -> list[float]:
        return [
            *motion(ecm, self.base),
            *(joint.position(ecm) for joint in self._joints),
            *(joint.velocity(ecm) for joint in self._joints),
        ]

    def read_loads(self, ecm: Any) -> tuple[list[float], bytes]:
        """Return the joints' efforts, and the contacts as a message."""
        return [j.effort(ecm) for j in self._joints], components.contacts(ecm, self.collisions)

    def memory(self) -> Memory:
        return [spring.accumulated for spring in self._springs]


class PhysicsServer:
    def __init__(self) -> None:
        self._server: Server | None = None
        self._bodies: list[Handles] = []
        """The robots, and then the props that can move."""
        components.prepare()

    def load(
        self,
        path: str,
        infos: list[BodyInfo],
        step: float,
        gravity: float,
        memories: list[Memory],
        soil: SoilInfo | None = None,
    ) -> None:
        """Load a world into a new server, which is the only reset that replays bit for bit."""
        self._server, self._bodies = None, []
        self._infos, self._physics, self._memories = infos, (step, gravity), memories
        self._soil = SoilLinks(soil, [info.model for info in infos]) if soil else None
        self._holds: dict[tuple[int, int], LatchConstraint] = {}
        """The active latches, keyed by the indices of the robot and the prop in `_bodies`."""
        self._server = Server(path, ["ground", *(entry.model for entry in infos)])

    def step(
        self, orders: Sequence[Order], updates: int
    ) -> tuple[list[list[float]], list[tuple[list[float], bytes]], bytes, bytes]:
        """Run `updates` physics updates.

        Returns the state of each robot and movable prop, each robot's loads in the last update, the
        soil's report and the ground's changes.
        """
        pairs = [(k, len(orders) + one[3]) for k, one in enumerate(orders) if one[3] is not None]
        self._holds = {pair: self._holds.get(pair) or self._hold(*pair) for pair in pairs}
        remaining = updates

        def apply(ecm: Any) -> None:
            """Apply the commands again, because Gazebo keeps them for only one update."""
            nonlocal remaining
            remaining, begun = remaining - 1, bool(self._bodies)
            if not begun:
                memories = dict(enumerate(self._memories))
                self._bodies = [
                    Handles(ecm, info, self._physics[0], memories.get(index))
                    for index, info in enumerate(self._infos)
                ]
            for body, order in zip(self._bodies, orders, strict=False):
                body.apply(ecm, order)
                if not remaining:
                    body.measure_loads(ecm, True)
            if self._soil:
                self._soil.apply(ecm)
            for (robot, prop), hold in self._holds.items() if begun else ():
                links = self._bodies[robot].hand, self._bodies[prop].base
                wrenches = hold.wrenches(*(motion(ecm, link) for link in links))
                for link, wrench in zip(links, wrenches, strict=True):
                    push(ecm, link, wrench)

        assert self._server is not None
        self._ecm = ecm = self._server.run(updates, apply)
        robots = self._bodies[: len(orders)]
        loads = [body.read_loads(ecm) for body in robots]
        for body in robots:
            body.measure_loads(ecm, False)
        report, changes = self._soil.results() if self._soil else (b"", b"")
        return [body.read(ecm) for body in self._bodies], loads, report, changes

    def colliders(self, links: Sequence[tuple[str, str]]) -> list[list[int]]:
        """Return the collision entities of each (model, link), in order. Call it after a step."""
        ecm = self._ecm
        found = (sim.Link(find_model(ecm, model).link_by_name(ecm, link)) for model, link in links)
        return [sorted(link.collisions(ecm)) for link in found]

    def memories(self) -> tuple[list[Memory], SoilInfo | None]:
        memories = [body.memory() for body in self._bodies] or self._memories
        return memories, self._soil.info if self._soil else None

    def _hold(self, robot: int, prop: int) -> LatchConstraint:
        latch = self._infos[robot].latch
        assert latch is not None
        return LatchConstraint(latch, self._infos[prop].inertial, *self._physics)
