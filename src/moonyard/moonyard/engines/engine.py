"""The interfaces that every physics engine and renderer implements."""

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
"""The largest allowed norm of a command. Forces far beyond this can abort a physics engine."""


class CheckedCommand(NamedTuple):
    """A command that `Engine.check` has validated."""

    values: list[float]
    """The wrench (force in N, then torque in N·m), followed by a target for every motor."""
    latch: int | None
    """The index of the prop to hold, among the props that are not fixed, or None."""
    command: Command


class Renderer(Protocol):
    """Renders camera images of a simulation state."""

    def render(
        self, world: World, bodies: Sequence[Body], state: State, camera: Camera
    ) -> np.ndarray:
        """Render one image. `Engine.render` calls this with the latest state.

        Args:
            world: The world of the current episode.
            bodies: The robots to draw.
            state: The poses and joint positions of the robots, and the poses of the props.
            camera: The lens, and the camera's pose in the world frame.

        Returns:
            An RGB image as uint8 with shape (height, width, 3). For a depth lens, the depth along
            the optical axis in metres, as float32 with shape (height, width).
        """

    def close(self) -> None:
        """Release the renderer's resources. It must still be able to render afterwards."""


class Engine(ABC):
    """Simulates robots in a world, one control period at a time.

    The public methods validate their arguments and then call `_reset` and `_step`, which each
    engine implements. An engine is a context manager that closes itself on exit.

    Args:
        renderer: The renderer that `render` uses. It is closed with the engine.
    """

    def __init__(self, renderer: Renderer) -> None:
        self._bodies: dict[str, Body] = {}
        self._loose: list[str] = []
        """The names of the props that can move."""
        self._now: tuple[World, State] | None = None
        self._renderer = renderer

    def reset(self, world: World, bodies: Sequence[Body]) -> State:
        """Start a new episode.

        Args:
            world: The terrain, props and physics settings to simulate.
            bodies: The robots, with their initial poses and velocities in the world frame.

        Returns:
            The state at time 0.

        Raises:
            MoonyardError: Two bodies have the same name, or an initial state is not finite, is too
                large or has no unit quaternion.
            EngineError: The simulator failed to load the world.
        """
        state = State(0.0, {body.name: _at_start(body) for body in bodies}, world.prop_starts)
        if len(state.bodies) < len(bodies):
            raise MoonyardError("two bodies have the same name. Rename one.")
        self._now, self._bodies = None, {body.name: body for body in bodies}
        self._loose = [prop.name for prop in world.props if not prop.fixed]
        self._reset(world, bodies)
        self._now = world, state
        return state

    def step(self, commands: Mapping[str, Command]) -> State:
        """Advance the simulation by one control period.

        Args:
            commands: The commands, by body name. A body with no command brakes.

        Returns:
            The state after the step.

        Raises:
            MoonyardError: A command is invalid (see `check`). The simulation is left unchanged.
            EngineError: No episode is running, or the simulator diverged, died or hung. Call
                `reset` before stepping again.
        """
        world, _ = self._running()
        checked = self.check(commands)
        self._now = None  # An interrupted step loses its result, so it must end the episode.
        state = self._step(checked)
        self._now = world, state
        return state

    def check(self, commands: Mapping[str, Command]) -> list[CheckedCommand]:
        """Validate commands as `step` does, without advancing the simulation.

        Args:
            commands: The commands, by body name. A body with no command brakes.

        Returns:
            One validated command for each body, in the order that was given to `reset`.

        Raises:
            MoonyardError: A name is unknown, the number of motor targets is wrong, a command is not
                finite or exceeds `MAX_COMMAND`, or the requested prop cannot be latched.
        """
        for name in commands.keys() - self._bodies.keys():
            raise MoonyardError(f"there is no robot '{name}'. {suggest(name, self._bodies)}")
        return [
            self._check_command(body, commands.get(name, BRAKE))
            for name, body in self._bodies.items()
        ]

    def render(self, camera: Camera) -> np.ndarray:
        """Render the current state.

        Args:
            camera: The lens, and the camera's pose in the world frame.

        Returns:
            An RGB image as uint8 with shape (height, width, 3). For a depth lens, the depth along
            the optical axis in metres, as float32 with shape (height, width).

        Raises:
            EngineError: No episode is running, or the renderer failed.
        """
        world, state = self._running()
        return self._renderer.render(world, list(self._bodies.values()), state, camera)

    @abstractmethod
    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        """Load a new episode into the simulator. `reset` calls this after validating the bodies.

        Args:
            world: The terrain, props and physics settings to simulate.
            bodies: The robots, with their initial poses and velocities in the world frame.

        Raises:
            EngineError: The simulator failed to load the world.
        """

    @abstractmethod
    def _step(self, checked: Sequence[CheckedCommand]) -> State:
        """Simulate one control period. `step` calls this after validating the commands.

        Args:
            orders: One command for each body, in the order that was given to `reset`.

        Returns:
            The state after the step, with its time in seconds since the reset.

        Raises:
            EngineError: The simulator diverged, died or hung.
        """

    def close(self) -> None:
        """Stop every process that this engine started. A later `reset` starts new ones."""
        self._now = None
        self._renderer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_command(self, body: Body, command: Command) -> CheckedCommand:
        """Validate one body's command."""
        motors = command.motors if len(command.motors) else [0.0] * len(body.motors)
        if len(motors) != len(body.motors):
            raise MoonyardError(f"{body.name}: has {len(body.motors)} motors, not {len(motors)}.")
        values = [*map(float, command.wrench), *map(float, motors)]
        # Gazebo would silently ignore NaN.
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
        """Return the current world and state, or raise if no episode is running."""
        if self._now is None:
            raise EngineError("no episode is running. Call reset first.")
        return self._now


def _at_start(body: Body) -> BodyState:
    """Return a body's initial state, after validating it."""
    still = np.zeros(len(body.model.movable))
    pose, joints = body.pose, body.positions or still
    values = np.concatenate([pose.position, pose.orientation, body.velocity, joints, still])
    if not (np.abs(values) < 1e7).all() or abs(np.linalg.norm(values[3:7]) - 1) > 1e-3:
        raise MoonyardError(f"{body.name}: a start needs a finite position and a unit quaternion.")
    return BodyState.from_array(values)
