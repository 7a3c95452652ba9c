"""The `Engine` implementation for MuJoCo."""

from collections.abc import Sequence
from copy import copy, deepcopy
from functools import cache
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.engine import CheckedCommand, Engine, Snapshot
from moonyard.engines.motors import Drives
from moonyard.engines.mujoco.bodies import add_body, stiffen
from moonyard.engines.mujoco.contacts import ContactReader
from moonyard.engines.mujoco.forces import SoilStepper
from moonyard.engines.mujoco.ground import RigidGround
from moonyard.engines.mujoco.handle import Handle
from moonyard.engines.mujoco.latches import Latches
from moonyard.engines.mujoco.props import Props
from moonyard.engines.mujoco.rocks import Motion, RockPool
from moonyard.engines.reach import reach
from moonyard.errors import EngineError
from moonyard.robots import Body
from moonyard.runtime.compiled import callback
from moonyard.soil.building import on_soil
from moonyard.soil.ground import Circle
from moonyard.state import NO_VALUES, BodyState, PropStates, State
from moonyard.world import World

DIVERGED = "MuJoCo's physics diverged. Lower physics.step."
CROWDED = "MuJoCo has no room for so many contacts. Use fewer props, or simpler colliders."
FATAL_WARNINGS = {
    int(mujoco.mjtWarning.mjWARN_BADQPOS): DIVERGED,
    int(mujoco.mjtWarning.mjWARN_BADQVEL): DIVERGED,
    int(mujoco.mjtWarning.mjWARN_BADQACC): DIVERGED,
    int(mujoco.mjtWarning.mjWARN_CONTACTFULL): CROWDED,
    int(mujoco.mjtWarning.mjWARN_CNSTRFULL): CROWDED,
}
SAVED = ("_props", "_rocks", "_rigid", "_latches", "_motions", "_soil")
"""The engine's attributes that a snapshot holds, besides the model and its data."""


class MujocoEngine(Engine):
    model: Any
    data: Any

    def tune_process(self) -> None:
        """Stop MuJoCo's profiler, whose clock takes a tenth of each physics step."""
        mujoco.set_mjcb_time(_stopped_clock().ctypes)

    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        bodies, self._soil = on_soil(world, bodies)
        self._world, self._named = world, {f"body{k}": body for k, body in enumerate(bodies)}
        self._props = Props(world)
        radii = [*map(reach, bodies), *self._props.reaches]
        self._rocks = RockPool(world, radii)
        is_rigid = world.settings.terrain.surface and not self._soil
        self._rigid = RigidGround(world, radii) if is_rigid else None
        self._motions: list[Motion] = [
            (list(body.pose.position), list(body.velocity[:3])) for body in bodies
        ]
        self._motions += self._props.motions()
        self._rocks.choose(self._motions)
        if self._rigid:
            self._rigid.choose(self._motions)
        self._latches = Latches(self._named, len(self._loose))
        self._compile()
        for handle, body in zip(self._handles, bodies, strict=True):
            handle.start(body)
        self._props.start(self.data)
        self._rocks.place(self.model, self.data)

    def _apply(self, checked: Sequence[CheckedCommand], drives: Sequence[Drives]) -> None:
        has_moved = self._rigid and self._rigid.choose(self._motions)
        if self._rocks.choose(self._motions) or has_moved:
            if has_moved or self._rocks.too_small:
                before = self.data
                self._compile()
                self.data.qpos, self.data.qvel = before.qpos, before.qvel
                self.data.time = before.time
            self._rocks.place(self.model, self.data)
        for handle, one, drive in zip(self._handles, checked, drives, strict=True):
            handle.apply(drive)
            handle.push(self._wrenches, one.wrench)
        self._latches.apply(self.model, self.data, checked)

    def _apply_pd(self, rows: Sequence[np.ndarray]) -> None:
        for handle, own in zip(self._handles, rows, strict=True):
            handle.apply_pd(own)

    def _load_ground(self, world: World, state: State, circles: Sequence[Circle]) -> None:
        super()._load_ground(world, state, circles)
        self._bind()

    def _run(self, updates: int) -> tuple[list[BodyState], PropStates]:
        self._integrate(updates)
        mujoco.mj_rnePostConstraint(self.model, self.data)  # computes the joints' efforts
        contacts, soil = self._contacts.read(self.data), self._soil
        report = soil.report() if soil else NO_VALUES
        states, self._motions = [], []
        for k, handle in enumerate(self._handles):
            fields = soil.fields(report, k, contacts[k]) if soil else {"contacts": contacts[k]}
            states.append(state := handle.read(fields))
            self._motions.append((state.pose.position.tolist(), state.linear_velocity.tolist()))
        props = self._props.read(self.data)
        if self._props.reaches:
            self._motions += self._props.motions()
        return states, props

    def _run_watching(self, updates: int) -> tuple[list[BodyState], PropStates]:
        for _ in range(updates - 1):
            self._integrate(1)
            contacts = self._contacts.read(self.data)
            if soil := self._soil:
                report = soil.report()
                contacts = [soil.contacts(report, k, own) for k, own in enumerate(contacts)]
            self.watched.append(contacts)
        states, props = self._run(1)
        self.watched.append([state.contacts for state in states])
        return states, props

    def _save(self) -> Any:
        parts = {name: getattr(self, name) for name in SAVED}
        return self._named, *_copied(self._world, self.model, self.data, parts)

    def _restore(self, snapshot: Snapshot) -> None:
        self._world, (self._named, *own) = snapshot.world, snapshot.own
        self.model, self.data, parts = _copied(snapshot.world, *own)
        vars(self).update(parts)
        self._bind()

    def _integrate(self, updates: int) -> None:
        """Take some physics steps, and raise `EngineError` if they fail.

        MuJoCo itself only warns when it resets after a divergence or drops contacts.
        """
        try:
            if self._stepper:
                self._stepper.step(updates)
            else:
                mujoco.mj_step(self.model, self.data, updates)
        except mujoco.FatalError as error:
            raise EngineError(f"MuJoCo failed: {error}") from None
        if any(counts := self._warnings.tolist()):
            for warning, trouble in FATAL_WARNINGS.items():
                if counts[warning]:
                    raise EngineError(trouble)

    def _compile(self) -> None:
        physics, spec = self._world.settings.physics, mujoco.MjSpec()
        spec.compiler.degree, spec.compiler.usethread = False, False
        spec.compiler.boundmass = spec.compiler.boundinertia = 1e-6
        spec.compiler.balanceinertia = True
        option = spec.option
        option.timestep, option.gravity = physics.step, (0, 0, -physics.gravity)
        option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 30
        # With the other integrators a slipping wheel hops, and a braked one creeps down slopes.
        option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
        # Multi-contact collision detection reads mesh faces, which the rock pool does not update.
        option.disableflags = mujoco.mjtDisableBit.mjDSBL_MULTICCD
        # Only props may sleep. This flag also makes MuJoCo compute the ground's poses only once.
        # MuJoCo refuses it in a model with the tendon equalities that mimic joints need.
        if not any(joint.mimic for body in self._named.values() for joint in body.model.movable):
            option.enableflags = mujoco.mjtEnableBit.mjENBL_SLEEP
        option.sleep_tolerance = 0.003 * physics.gravity  # the speed after falling for 3 ms
        if self._rigid:
            self._rigid.add_to(spec)
        self._rocks.add_to(spec)
        for name, body in self._named.items():
            add_body(spec, name, body, physics)
        self._props.add_to(spec)
        self._latches.add_to(spec)
        try:
            self.model = spec.compile()
        except ValueError as error:
            raise EngineError(f"MuJoCo refused the model: {error}") from None
        for name, body in self._named.items():
            stiffen(self.model, name, body, physics, bool(self._soil))
        self.data = mujoco.MjData(self.model)
        self._bind()

    def _bind(self) -> None:
        """Find the robots in a new model and its data."""
        self._warnings = self.data.warning.number
        self._contacts = ContactReader(self.model, self._named, self._props.names(self.model))
        self._stepper = self._soil and SoilStepper(
            self.model, self.data, self._named, self._soil, self.ground.surface
        )
        self._wrenches = self._stepper.commanded if self._stepper else self.data.xfrc_applied
        self._handles = [Handle(self.model, self.data, *pair) for pair in self._named.items()]


@cache
def _stopped_clock() -> Any:
    return callback("float64()", _zero)


def _zero() -> float:
    return 0.0


def _copied(world: World, model: Any, data: Any, parts: Any) -> tuple[Any, Any, Any]:
    """Return copies of a model, its data and the engine's other parts, which share the world."""
    model = copy(model)  # The rock pool, the latches and the motors all change the model.
    mujoco.mj_copyData(copied := mujoco.MjData(model), model, data)
    return model, copied, deepcopy(parts, {id(world): world})
