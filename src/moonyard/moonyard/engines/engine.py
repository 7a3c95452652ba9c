"""The interface that every physics engine implements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Self

import numpy as np

from moonyard.engines.motors import Drives, Motors
from moonyard.engines.reach import reach
from moonyard.errors import EngineError, MoonyardError, suggest
from moonyard.robots import Body
from moonyard.soil.ground import Circle, DeformableGround
from moonyard.state import BRAKE, BodyState, Command, Contact, PropStates, State, WheelStates
from moonyard.world import World

MAX_COMMAND = 1e6
"""The largest allowed norm of a command. Forces far beyond this can abort a physics engine."""
MAX_SPEED, MARGIN = 300.0, 0.5
"""The speed in m/s that streamed ground keeps up with, and the metres of it kept around a body."""
MAX_REACH = 50.0
"""How far from its base a robot may reach in a streamed world, in m. All that ground is loaded."""


class CheckedCommand(NamedTuple):
    """A command that `Engine.check` has validated."""

    wrench: list[float]
    """The force in N, and then the torque in N·m."""
    latch: int | None
    """The index of the prop to hold, among the props that are not fixed, or None."""
    command: Command


class Snapshot(NamedTuple):
    """Everything that an engine needs to continue from one state."""

    world: World
    bodies: Sequence[Body]
    state: State
    ground: DeformableGround
    updates: int
    """The number of physics steps since the reset."""
    own: Any
    """What the engine's `_save` returned."""


class Engine(ABC):
    """Simulates robots in a world, one control period at a time.

    The public methods validate their arguments and then call the abstract ones, which each
    engine implements. An engine is a context manager that closes itself on exit.
    """

    ground: DeformableGround
    """The current episode's ground, which each step changes in place. It exists after a reset."""

    def __init__(self) -> None:
        self._bodies: dict[str, Body] = {}
        self._loose: list[str] = []
        """The names of the props that can move."""
        self._now: tuple[World, State] | None = None
        self._motors: list[Motors] = []
        self._updates, self._watch = 0, False
        self.watched: list[list[Sequence[Contact]]] = []
        """Each body's contacts in the physics steps of this control step, if `step` was asked to
        watch them. Steps without any may be left out."""

    def reset(self, world: World, bodies: Sequence[Body]) -> State:
        """Start a new episode.

        Args:
            world: The terrain, props and physics settings to simulate.
            bodies: The robots, with their initial poses and velocities in the world frame.

        Returns:
            The state at time 0.

        Raises:
            MoonyardError: Two bodies have the same name, or an initial state is not finite, is too
                large or has no unit quaternion, or a robot reaches too far for a streamed world.
            EngineError: The simulator failed to load the world.
        """
        starts = {body.name: _at_start(body, world.settings.has_soil) for body in bodies}
        state = State(0.0, starts, world.prop_starts)
        if len(state.bodies) < len(bodies):
            raise MoonyardError("two bodies have the same name. Rename one.")
        self._begin(world, bodies, 0)
        self.ground = DeformableGround(world, world.settings.has_soil)
        if world.tiles:
            self.ground.load(self._circles(state))
        self._reset(world, bodies)
        self._now = world, state
        return state

    def step(
        self, commands: Mapping[str, Command], updates: int | None = None, watch: bool = False
    ) -> State:
        """Begin a control step, and simulate it.

        Args:
            commands: The commands, by body name. A body with no command brakes.
            updates: The number of physics steps to take. By default it is the whole control step.
                After fewer, call `resume` for the rest, which gives the same trajectory.
            watch: Whether to keep the contacts of every physics step, in `watched`.

        Returns:
            The state after the step.

        Raises:
            MoonyardError: A command is invalid (see `check`). The simulation is left unchanged.
            EngineError: No episode is running, or the simulator diverged, died or hung. Call
                `reset` before stepping again.
        """
        self.begin_step(commands, watch)
        return self.resume(updates or self._per_step)

    def begin_step(self, commands: Mapping[str, Command], watch: bool = False) -> None:
        """Do as `step` does, but leave every physics step to `resume`."""
        world, state = self._running()
        checked = self.check(commands)
        drives = self._drives(checked, state, self._period)
        circles = self._circles(state) if world.tiles else []
        self._now, self._watch, self.watched = None, watch, []
        if circles and self.ground.lacks(circles):
            self._load_ground(world, state, circles)
        self._wake_props(world, state)
        self._apply(checked, drives)
        self._now = world, state

    def retarget(self, commands: Mapping[str, Command]) -> None:
        """Give the PD motors new targets within a control step. The rest of a command is ignored.

        Raises:
            MoonyardError: A command is invalid (see `check`).
            EngineError: No episode is running.
        """
        rows = zip(
            self._motors, self.check(commands), self._running()[1].bodies.values(), strict=True
        )
        self._apply_pd([motors.pd(one.command, body, self._period) for motors, one, body in rows])

    def resume(self, updates: int) -> State:
        """Take more physics steps of the current control step, and return the state after them.

        Raises:
            EngineError: No episode is running, or the simulator diverged, died or hung.
        """
        world, _ = self._running()
        self._now = None  # An interrupted step loses its result, so it must end the episode.
        bodies, props = self._run_watching(updates) if self._watch else self._run(updates)
        self._updates += updates
        time = self._updates / self._per_step * self._period
        state = State(time, dict(zip(self._bodies, bodies, strict=True)), props)
        self._now = world, state
        return state

    def save(self) -> Snapshot:
        """Return a snapshot between two control steps, which any engine of this kind can restore.

        Raises:
            EngineError: No episode is running.
        """
        world, state = self._running()
        own, bodies = self._save(), list(self._bodies.values())
        return Snapshot(world, bodies, state, deepcopy(self.ground), self._updates, own)

    def restore(self, snapshot: Snapshot) -> State:
        """Continue from a snapshot instead of the current episode, and return its state.

        Raises:
            EngineError: The simulator failed to load the world.
        """
        self._begin(snapshot.world, snapshot.bodies, snapshot.updates)
        self.ground = deepcopy(snapshot.ground)
        self._restore(snapshot)
        self._now = snapshot.world, snapshot.state
        return snapshot.state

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
        for name in commands:
            if name not in self._bodies:
                raise MoonyardError(f"there is no robot '{name}'. {suggest(name, self._bodies)}")
        return [
            self._check_command(body, commands.get(name, BRAKE))
            for name, body in self._bodies.items()
        ]

    @abstractmethod
    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        """Load a new episode into the simulator. `reset` calls this after validating the bodies.

        Args:
            world: The terrain, props and physics settings to simulate.
            bodies: The robots, with their initial poses and velocities in the world frame.

        Raises:
            EngineError: The simulator failed to load the world.
        """

    def _load_ground(self, world: World, state: State, circles: Sequence[Circle]) -> None:
        """Go on from `state` with the tiles of a streamed world that are around some circles."""
        self.ground.load(circles)

    def _wake_props(self, world: World, state: State) -> None:  # noqa: B027
        """Make every prop that may be touched in the next control step free to move."""

    def _circles(self, state: State) -> list[Circle]:
        """Return what each robot and movable prop may touch in the next control step."""
        circles, bodies = [], (*state.bodies.values(), *(state.props[k] for k in self._loose))
        for body, radius in zip(bodies, self._radii, strict=True):
            (x, y, _), (vx, vy, _) = body.pose.position, body.linear_velocity
            stride = 2 * self._period * min(math.hypot(vx, vy), MAX_SPEED)
            circles.append((float(x), float(y), radius + stride + MARGIN))
        return circles

    def _drives(self, checked: list[CheckedCommand], state: State, period: float) -> list[Drives]:
        rows = zip(self._motors, checked, state.bodies.values(), strict=True)
        return [motors.drives(one.command, body, period) for motors, one, body in rows]

    @abstractmethod
    def _apply(self, checked: Sequence[CheckedCommand], drives: Sequence[Drives]) -> None:
        """Take the commands that hold during the next control step.

        Args:
            checked: One command for each body, in the order that was given to `reset`.
            drives: What each body's motors do under that command.
        """

    @abstractmethod
    def _apply_pd(self, rows: Sequence[np.ndarray]) -> None:
        """Replace each body's `Drives.pd` for the rest of the control step."""

    @abstractmethod
    def _run(self, updates: int) -> tuple[Sequence[BodyState], PropStates]:
        """Take some physics steps under the last commands, and return the states after them.

        Raises:
            EngineError: The simulator diverged, died or hung.
        """

    def _run_watching(self, updates: int) -> tuple[Sequence[BodyState], PropStates]:
        """Do as `_run` does, and add the contacts of each physics step to `watched`."""
        for _ in range(updates):
            bodies, props = self._run(1)
            self.watched.append([body.contacts for body in bodies])
        return bodies, props

    @abstractmethod
    def _save(self) -> Any:
        """Return what `_restore` needs besides the bodies' states and the ground."""

    @abstractmethod
    def _restore(self, snapshot: Snapshot) -> None:
        """Load a saved state into the simulator, and leave the snapshot unchanged."""

    def tune_process(self) -> None:  # noqa: B027
        """Change global settings for speed. Only a process of moonyard's own may call this."""

    def close(self) -> None:
        """Stop every process that this engine started. A later `reset` starts new ones."""
        self._now = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self, world: World, bodies: Sequence[Body], updates: int) -> None:
        self._now, self._bodies = None, {body.name: body for body in bodies}
        self._loose = [prop.name for prop in world.props if not prop.fixed]
        self._motors = [Motors(body, world.settings.physics.motor_strength) for body in bodies]
        self._updates, self._per_step = updates, world.settings.updates
        self._period, self._watch, self.watched = world.settings.control.period, False, []
        if world.tiles:
            world.tiles.robots = max(len(bodies), 1)
            loose = (prop.solid.radius for prop in world.props if not prop.fixed)
            self._radii = [*map(reach, bodies), *loose]
            for body, radius in zip(bodies, self._radii, strict=False):
                if radius > MAX_REACH:
                    raise MoonyardError(
                        f"{body.name}: can reach {radius:.3g} m from its base; the limit in a "
                        f"streamed world is {MAX_REACH:g} m. Shorten the range of its prismatic "
                        "joints, or lower terrain.size."
                    )

    def _check_command(self, body: Body, command: Command) -> CheckedCommand:
        """Validate one body's command."""
        motors = command.motors if len(command.motors) else [0.0] * len(body.motors)
        if len(motors) != len(body.motors):
            raise MoonyardError(f"{body.name}: has {len(body.motors)} motors, not {len(motors)}.")
        for name in command.joints.keys() - body.motors if command.joints else ():
            raise MoonyardError(f"{body.name}: has no motor '{name}'. {suggest(name, body.motors)}")
        wrench = [*map(float, command.wrench)]
        targets = [x for _, x in command.joints.values()] if command.joints else ()
        # Gazebo would silently ignore NaN.
        if not math.hypot(*wrench, *motors, *command.controls, *targets) <= MAX_COMMAND:
            raise MoonyardError(
                f"{body.name}: a command must be finite and within ±{MAX_COMMAND:g}."
            )
        if command.latch and not (body.latch and command.latch in self._loose):
            raise MoonyardError(
                f"{body.name}: has no latch, or '{command.latch}' is not a movable prop."
            )
        return CheckedCommand(
            wrench, self._loose.index(command.latch) if command.latch else None, command
        )

    def _running(self) -> tuple[World, State]:
        """Return the current world and state, or raise if no episode is running."""
        if self._now is None:
            raise EngineError("no episode is running. Call reset first.")
        return self._now


def _at_start(body: Body, in_soil: bool) -> BodyState:
    """Return a body's initial state, after validating it."""
    state = body.start
    values = state.to_array()
    if not (np.abs(values) < 1e7).all() or abs(np.linalg.norm(values[3:7]) - 1) > 1e-3:
        raise MoonyardError(f"{body.name}: a start needs a finite position and a unit quaternion.")
    if not in_soil:
        return state
    names = tuple(wheel.joint for wheel in body.wheels)
    return state.updated(wheels=WheelStates(names, *np.zeros((3, len(names)))))
