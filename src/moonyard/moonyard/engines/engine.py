"""What every simulator offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from moonyard.errors import EngineError, MoonyardError, suggest
from moonyard.robots import Body
from moonyard.state import BRAKE, BodyState, Command, State
from moonyard.world import World
from moonyard.world.camera import Camera

MAX_COMMAND = 1e6
"""Forces far beyond this can abort a physics engine."""


class CheckedCommand(NamedTuple):
    """A command that has been checked."""

    values: list[float]
    """Its wrench, followed by a target for every motor."""
    latch: int | None
    """Counts through the props that can move."""
    command: Command


class Renderer(Protocol):
    def render(
        self, world: World, bodies: Sequence[Body], state: State, camera: Camera
    ) -> np.ndarray: ...

    def close(self) -> None: ...


class Engine(ABC):
    """Steps bodies through a world in lockstep. The public methods check; the private ones do."""

    def __init__(self, renderer: Renderer) -> None:
        self._bodies: dict[str, Body] = {}
        self._loose: list[str] = []
        """The names of the props that can move."""
        self._now: tuple[World, State] | None = None
        self._renderer = renderer

    def reset(self, world: World, bodies: Sequence[Body]) -> State:
        state = State(0.0, {body.name: _at_start(body) for body in bodies}, world.prop_starts)
        if len(state.bodies) < len(bodies):
            raise MoonyardError("two bodies have the same name. Rename one.")
        self._now, self._bodies = None, {body.name: body for body in bodies}
        self._loose = [prop.name for prop in world.props if not prop.fixed]
        self._reset(world, bodies)
        self._now = world, state
        return state

    def step(self, commands: Mapping[str, Command]) -> State:
        """Advance one control period. A body with no command brakes."""
        world, _ = self._running()
        orders = self.check(commands)
        self._now = None  # stays so if the step is interrupted, since its result is then lost
        state = self._step(orders)
        self._now = world, state
        return state

    def check(self, commands: Mapping[str, Command]) -> list[CheckedCommand]:
        """Refuse what `step` would. Returns an order for each body."""
        for name in commands.keys() - self._bodies.keys():
            raise MoonyardError(f"there is no robot '{name}'. {suggest(name, self._bodies)}")
        return [self._order(body, commands.get(name, BRAKE)) for name, body in self._bodies.items()]

    def render(self, camera: Camera) -> np.ndarray:
        """RGB as uint8 [row, column, 3], or depth along the view as float32 metres."""
        world, state = self._running()
        return self._renderer.render(world, list(self._bodies.values()), state, camera)

    @abstractmethod
    def _reset(self, world: World, bodies: Sequence[Body]) -> None: ...

    @abstractmethod
    def _step(self, orders: Sequence[CheckedCommand]) -> State: ...

    def close(self) -> None:
        """End every process that this engine started. A later `reset` starts afresh."""
        self._now = None
        self._renderer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _order(self, body: Body, command: Command) -> CheckedCommand:
        motors = command.motors if len(command.motors) else [0.0] * len(body.motors)
        if len(motors) != len(body.motors):
            raise MoonyardError(f"{body.name}: has {len(body.motors)} motors, not {len(motors)}.")
        values = [*map(float, command.wrench), *map(float, motors)]
        # Gazebo would ignore NaN without a word.
        if not math.hypot(*values, *command.controls) <= MAX_COMMAND:
            raise MoonyardError(
                f"{body.name}: a command must be finite and within ±{MAX_COMMAND:g}."
            )
        if command.latch and not (body.latch and command.latch in self._loose):
            raise MoonyardError(
                f"{body.name}: has no latch, or '{command.latch}' is no loose prop."
            )
        return CheckedCommand(
            values, self._loose.index(command.latch) if command.latch else None, command
        )

    def _running(self) -> tuple[World, State]:
        if self._now is None:
            raise EngineError("no episode is running. Call reset first.")
        return self._now


def _at_start(body: Body) -> BodyState:
    still = np.zeros(len(body.model.movable))
    pose, joints = body.pose, body.positions or still
    values = np.concatenate([pose.position, pose.orientation, body.velocity, joints, still])
    if not (np.abs(values) < 1e7).all() or abs(np.linalg.norm(values[3:7]) - 1) > 1e-3:
        raise MoonyardError(f"{body.name}: a start needs a finite position and a unit quaternion.")
    return BodyState.from_array(values)
