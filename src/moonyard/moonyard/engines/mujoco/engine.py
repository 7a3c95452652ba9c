"""The `Engine` implementation for MuJoCo."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.engine import CheckedCommand, Engine
from moonyard.engines.mujoco.bodies import add_body, reach, stiffen
from moonyard.engines.mujoco.ground import add_ground
from moonyard.engines.mujoco.handle import Handle
from moonyard.engines.mujoco.latches import Latches
from moonyard.engines.mujoco.props import Props
from moonyard.engines.mujoco.rocks import Motion, RockPool
from moonyard.errors import EngineError
from moonyard.rendering.raytracer import RayTracer
from moonyard.robots import Body
from moonyard.state import CONTROL_PERIOD, State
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


class MujocoEngine(Engine):
    model: Any
    data: Any

    def __init__(self) -> None:
        super().__init__(RayTracer())

    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        self._world, self._steps = world, 0
        self._updates = round(CONTROL_PERIOD / world.settings.physics.step)
        self._props = Props(world)
        self._rocks = RockPool(world, [*map(reach, bodies), *self._props.reaches])
        self._motions: list[Motion] = [
            (list(body.pose.position), list(body.velocity[:3])) for body in bodies
        ]
        self._motions += self._props.motions()
        self._rocks.choose(self._motions)
        self._named = {f"body{index}": body for index, body in enumerate(bodies)}
        self._latches = Latches(self._named, len(self._loose))
        self._compile()
        for handle, body in zip(self._handles, bodies, strict=True):
            handle.start(body)
        self._props.start(self.data)
        self._rocks.place(self.model, self.data)

    def _step(self, checked: Sequence[CheckedCommand]) -> State:
        if self._rocks.choose(self._motions):
            if self._rocks.too_small:
                before = self.data
                self._compile()
                self.data.qpos, self.data.qvel = before.qpos, before.qvel
                self.data.time = before.time
            self._rocks.place(self.model, self.data)
        data = self.data
        for handle, one in zip(self._handles, checked, strict=True):
            handle.apply(np.array(one.values))
        self._latches.apply(self.model, data, checked)
        self._integrate()
        states = [handle.read() for handle in self._handles]
        self._motions = [(s.pose.position.tolist(), s.linear_velocity.tolist()) for s in states]
        props = self._props.read(data)
        if self._props.reaches:
            self._motions += self._props.motions()
        return State(
            self._steps * CONTROL_PERIOD, dict(zip(self._bodies, states, strict=True)), props
        )

    def _integrate(self) -> None:
        """Run the physics for one control period, and raise `EngineError` if it fails.

        MuJoCo itself only warns when it resets after a divergence or drops contacts.
        """
        try:
            mujoco.mj_step(self.model, self.data, self._updates)
        except mujoco.FatalError as error:
            raise EngineError(f"MuJoCo failed: {error}") from None
        self._steps += 1
        counts = self._warnings.tolist()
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
        option.enableflags = mujoco.mjtEnableBit.mjENBL_SLEEP
        option.sleep_tolerance = 0.003 * physics.gravity  # the speed after falling for 3 ms
        if self._world.settings.terrain.surface:
            add_ground(spec, self._world)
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
            if body.dexterous:
                stiffen(self.model, name, body)
        self.data = mujoco.MjData(self.model)
        self._warnings = self.data.warning.number
        self._handles = [Handle(self.model, self.data, *pair) for pair in self._named.items()]
