"""The `Engine` implementation for Gazebo, which is the reference engine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from moonyard.engines.engine import CheckedCommand, Engine, Snapshot
from moonyard.engines.gazebo import bindings, sdf
from moonyard.engines.gazebo.bodies import prop_info, robot_info, without_motor_damping
from moonyard.engines.gazebo.body_info import Memory
from moonyard.engines.gazebo.contacts import Collider, robot_contacts
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.engines.motors import Drives
from moonyard.errors import EngineError
from moonyard.robots import Body
from moonyard.state import GROUND, ROCK, BodyState, LazyContacts, PropStates
from moonyard.world import World
from moonyard.world.sdf.scene import PROP_LINK, Scene, prop_model


class GazeboEngine(Engine):
    def __init__(self) -> None:
        super().__init__()
        bindings.release()
        self._process: GazeboProcess | None = None

    def _reset(self, world: World, bodies: Sequence[Body], memories: Sequence[Memory] = ()) -> None:
        if self._process and self._process.needs_restart():
            self._process.close()
            self._process = None
        self._process = self._process or GazeboProcess("physics_server:PhysicsServer")
        scene, physics = Scene(world, visuals=False), world.settings.physics
        infos = []
        self._owners = {("ground", "ground"): Collider(GROUND), ("ground", "rocks"): Collider(ROCK)}
        """What each link in Gazebo belongs to, by the names of its model and itself."""
        for index, body in enumerate(bodies):
            links = sdf.add_body(scene, name := f"body{index}", without_motor_damping(body))
            infos.append(robot_info(name, body, links, physics))
            self._owners |= {(name, own): Collider(body.name, link) for link, own in links.items()}
        self._owners |= {(prop_model(p.name), PROP_LINK): Collider(p.name) for p in world.props}
        self._colliders: dict[int, Collider] = {}
        self._starts, props = world.prop_starts, enumerate(world.props)
        self._rows = [index for index, prop in props if not prop.fixed]
        infos += [prop_info(world.props[row], physics) for row in self._rows]
        sdf.complete_masks(scene)
        files = sdf.finish(scene, Physics={"contacts": {"include_entity_names": False}})
        self._process.load(files, infos, physics.step, physics.gravity, list(memories))

    def _apply(self, checked: Sequence[CheckedCommand], drives: Sequence[Drives]) -> None:
        pairs = zip(checked, drives, strict=True)
        self._orders = [(one.wrench, *drive, one.latch) for one, drive in pairs]

    def _run(self, updates: int) -> tuple[list[BodyState], PropStates]:
        assert self._process is not None
        rows, loads = self._process.call("step", self._orders, updates)
        if not self._colliders:
            entities = self._process.call("colliders", list(self._owners))
            for owner, own in zip(self._owners.values(), entities, strict=True):
                self._colliders |= {one: owner._replace(shape=k) for k, one in enumerate(own)}
        states = []
        for body, row, (efforts, message) in zip(self._bodies.values(), rows, loads, strict=False):
            if not np.isfinite(values := np.array(row)).all():
                raise EngineError(
                    f"Gazebo's physics diverged for '{body.name}'. Lower physics.step."
                )
            contacts = LazyContacts(partial(robot_contacts, message, self._colliders, body, values))
            states.append(
                BodyState.from_fields(values, joint_efforts=np.array(efforts), contacts=contacts)
            )
        return states, self._props(rows[len(states) :])

    def _save(self) -> Any:
        assert self._process is not None
        return self._process.call("memories")

    def _restore(self, snapshot: Snapshot) -> None:
        """Start a new server with everything at its saved pose and velocity.

        Gazebo's contact points and the solver's own state are lost, so this is not exact.
        """
        state, bodies = snapshot.state, []
        for index, body in enumerate(snapshot.bodies):
            now = state.bodies[body.name]
            bodies.append(
                replace(
                    body,
                    pose=now.pose,
                    velocity=_velocity(now),
                    positions=tuple(now.joint_positions.tolist()),
                    joint_velocities=tuple(now.joint_velocities.tolist()),
                    forces=tuple(snapshot.own[index].forces) if snapshot.own else body.forces,
                )
            )
        pairs = zip(snapshot.world.props, state.props.values(), strict=True)
        props = tuple(replace(prop, pose=now.pose, velocity=_velocity(now)) for prop, now in pairs)
        self._reset(replace(snapshot.world, props=props), bodies, snapshot.own)

    def _props(self, rows: list[list[float]]) -> PropStates:
        if not rows:
            return self._starts
        values = self._starts.array.copy()
        values[self._rows] = rows
        if not np.isfinite(values).all():
            raise EngineError("Gazebo's physics diverged for a prop. Lower physics.step.")
        return PropStates(self._starts.names, values)

    def close(self) -> None:
        super().close()
        if self._process:
            self._process.close()
        self._process = None


def _velocity(state: BodyState) -> tuple[float, ...]:
    return (*state.linear_velocity.tolist(), *state.angular_velocity.tolist())
