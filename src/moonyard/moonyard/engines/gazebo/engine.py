"""The `Engine` implementation for Gazebo, which is the reference engine."""

from collections.abc import Sequence

import numpy as np

from moonyard.engines.engine import CheckedCommand, Engine
from moonyard.engines.gazebo import bindings, sdf
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.engines.gazebo.renderer import GazeboRenderer
from moonyard.errors import EngineError
from moonyard.robots import Body
from moonyard.state import CONTROL_PERIOD, BodyState, PropStates, State
from moonyard.world import World
from moonyard.world.sdf.scene import Scene


class GazeboEngine(Engine):
    def __init__(self) -> None:
        super().__init__(GazeboRenderer())
        bindings.release()
        self._process: GazeboProcess | None = None
        self._steps = self._updates = 0

    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        if self._process and self._process.needs_restart():
            self._process.close()
            self._process = None
        self._process = self._process or GazeboProcess("physics_server:PhysicsServer")
        scene = Scene(world, visuals=False)
        physics = world.settings.physics
        parts = [sdf.add_body(scene, f"body{index}", body) for index, body in enumerate(bodies)]
        self._starts, props = world.prop_starts, enumerate(world.props)
        self._rows = [index for index, prop in props if not prop.fixed]
        parts += [sdf.prop_info(world.props[row], physics) for row in self._rows]
        self._process.load(sdf.finish(scene, Physics={}), parts, physics.step, physics.gravity)
        self._steps, self._updates = 0, round(CONTROL_PERIOD / physics.step)

    def _step(self, checked: Sequence[CheckedCommand]) -> State:
        assert self._process is not None
        rows = self._process.call(
            "step", [(one.values, one.latch) for one in checked], self._updates
        )
        self._steps += 1
        bodies = {}
        for name, values in zip(self._bodies, map(np.array, rows), strict=False):
            if not np.isfinite(values).all():
                raise EngineError(f"Gazebo's physics diverged for '{name}'. Lower physics.step.")
            bodies[name] = BodyState.from_array(values)
        return State(self._steps * CONTROL_PERIOD, bodies, self._props(rows[len(bodies) :]))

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
