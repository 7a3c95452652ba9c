"""The `Engine` implementation for Gazebo, which is the reference engine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moonyard.engines.engine import CheckedCommand, Engine, Snapshot
from moonyard.engines.gazebo import bindings, masks, sdf
from moonyard.engines.gazebo.bodies import prop_info, robot_info, without_motor_damping
from moonyard.engines.gazebo.body_info import Memory, SoilInfo
from moonyard.engines.gazebo.contacts import CollisionOwner, robot_contacts
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.engines.gazebo.sleep import SleepingProps
from moonyard.engines.motors import Drives
from moonyard.errors import EngineError
from moonyard.robots import Body
from moonyard.soil.building import on_soil
from moonyard.soil.ground import Circle
from moonyard.soil.model import SoilModel
from moonyard.state import GROUND, ROCK, BodyState, LazyContacts, PropStates, State
from moonyard.world import World
from moonyard.world.sdf.scene import PROP_LINK, Scene, prop_model, props_have_spheres

RELOAD_GROWTH, GROWTH_PERIOD = 1.04, 16
"""Within an episode, the process is replaced at this growth, checked after this many new servers."""


class GazeboEngine(Engine):
    def __init__(self) -> None:
        super().__init__()
        bindings.release()
        self._process: GazeboProcess | None = None
        self._loads = 0

    def _reset(
        self,
        world: World,
        bodies: Sequence[Body],
        memories: Sequence[Memory] = (),
        saved_soil: SoilModel | None = None,
    ) -> None:
        if self._process and self._process.needs_restart():
            self._end_process()
        self._process = self._process or GazeboProcess("physics_server:PhysicsServer")
        self._simulated, self._soil = on_soil(world, bodies)
        links_of_all = (link for body in bodies for link in body.model.links)
        is_grasped = any(shape.precise for link in links_of_all for shape in link.collisions)
        has_spheres = props_have_spheres(world, not self._soil, is_grasped)
        self._sleeping = SleepingProps(world, bodies, may_sleep=has_spheres)
        scene = Scene(
            world,
            visuals=False,
            rigid_ground=not self._soil,
            is_grasped=is_grasped,
            sleeping={world.props[row].name for row in self._sleeping.rows},
            regions=self.ground.regions,
        )
        physics, infos, names = world.settings.physics, [], []
        self._owners = {
            ("ground", "ground"): CollisionOwner(GROUND),
            ("ground", "rocks"): CollisionOwner(ROCK),
        }
        """What each link in Gazebo belongs to, by the names of its model and itself."""
        for index, body in enumerate(self._simulated):
            links = sdf.add_body(scene, name := f"body{index}", without_motor_damping(body))
            infos.append(robot_info(name, body, links, physics))
            names.append(links)
            self._owners |= {
                (name, own): CollisionOwner(body.name, link) for link, own in links.items()
            }
        self._owners |= {
            (prop_model(p.name), PROP_LINK): CollisionOwner(p.name) for p in world.props
        }
        self._colliders: dict[int, CollisionOwner] = {}
        self._starts, props = world.prop_starts, enumerate(world.props)
        self._rows = [index for index, prop in props if not prop.fixed]
        infos += [prop_info(world.props[row], physics) for row in self._rows]
        masks.complete(scene)
        files = sdf.finish(scene, Physics={"contacts": {"include_entity_names": False}})
        soil = None
        if model := saved_soil or self._soil:
            pushed = [(k, names[k][link] if link else PROP_LINK) for k, link in model.links]
            soil = SoilInfo(model, self.ground, pushed)
        self._process.load(files, infos, physics.step, physics.gravity, list(memories), soil)

    def _apply(self, checked: Sequence[CheckedCommand], drives: Sequence[Drives]) -> None:
        pairs = zip(checked, drives, strict=True)
        self._orders = [
            (one.wrench, speeds, efforts, one.latch, pd.tolist())
            for one, (speeds, efforts, pd) in pairs
        ]

    def _apply_pd(self, rows: Sequence[np.ndarray]) -> None:
        pairs = zip(self._orders, rows, strict=True)
        self._orders = [(*order[:4], pd.tolist()) for order, pd in pairs]

    def _load_ground(self, world: World, state: State, circles: Sequence[Circle]) -> None:
        """Restore the state on the new tiles, since a running server cannot be given colliders."""
        own = self._save()
        super()._load_ground(world, state, circles)
        self._reload(world, state, own)

    def _wake_props(self, world: World, state: State) -> None:
        if self._sleeping.must_wake(list(state.bodies.values()), state.props):
            self._reload(world, state, self._save())

    def _reload(self, world: World, state: State, own: Any) -> None:
        """Go on from `state` in a new server. `own` is what `_save` returned."""
        bodies = list(self._bodies.values())
        self._loads += 1
        is_due = self._loads % GROWTH_PERIOD == 0
        if is_due and self._process and self._process.needs_restart(RELOAD_GROWTH):
            self._end_process()
        self._restore(Snapshot(world, bodies, state, self.ground, self._updates, own))

    def _run(self, updates: int) -> tuple[list[BodyState], PropStates]:
        assert self._process is not None
        rows, loads, report, changes = self._process.call("step", self._orders, updates)
        self.ground.apply(changes)
        if not self._colliders:
            entities = self._process.call("colliders", list(self._owners))
            for owner, own in zip(self._owners.values(), entities, strict=True):
                self._colliders |= {one: owner._replace(shape=k) for k, one in enumerate(own)}
        states: list[BodyState] = []
        for body, row, (efforts, message) in zip(self._simulated, rows, loads, strict=False):
            if not np.isfinite(values := np.array(row)).all():
                raise EngineError(
                    f"Gazebo's physics diverged for '{body.name}'. Lower physics.step."
                )
            contacts = LazyContacts(robot_contacts, message, self._colliders, body, values)
            if self._soil:
                fields = self._soil.fields(np.frombuffer(report), len(states), contacts)
            else:
                fields = {"contacts": contacts}
            states.append(BodyState.from_fields(values, joint_efforts=np.array(efforts), **fields))
        return states, self._props(rows[len(states) :])

    def _save(self) -> Any:
        assert self._process is not None
        memories, soil = self._process.call("memories")
        if soil:  # Only the child's copy knows which cells have yet to slide.
            self.ground.surface = soil.ground.surface
        return memories, soil and soil.model

    def _restore(self, snapshot: Snapshot) -> None:
        """Start a new server with everything at its saved pose and velocity.

        Gazebo's contact points and the solver's own state are lost, so this is not exact.
        """
        state, (memories, soil), bodies = snapshot.state, snapshot.own, []
        for body in snapshot.bodies:
            now = state.bodies[body.name]
            bodies.append(
                replace(
                    body,
                    pose=now.pose,
                    velocity=_velocity(now),
                    positions=tuple(now.joint_positions.tolist()),
                    joint_velocities=tuple(now.joint_velocities.tolist()),
                )
            )
        pairs = zip(snapshot.world.props, state.props.values(), strict=True)
        props = tuple(replace(prop, pose=now.pose, velocity=_velocity(now)) for prop, now in pairs)
        self._reset(replace(snapshot.world, props=props), bodies, memories, soil)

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
        self._end_process()

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


def _velocity(state: BodyState) -> tuple[float, ...]:
    return (*state.linear_velocity.tolist(), *state.angular_velocity.tolist())
