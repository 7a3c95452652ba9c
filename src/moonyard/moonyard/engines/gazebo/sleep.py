"""Chooses the movable props that Gazebo may hold still, because nothing is near them.

DART passes every collider to Bullet at the origin, where all pairs overlap. So loading a world takes
time and memory in the square of its colliders, of which a movable prop has about 30 contact spheres.
A sleeping prop is static, and has none. Waking it takes a new server.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from moonyard.engines.engine import MARGIN
from moonyard.engines.reach import reach
from moonyard.robots import Body
from moonyard.state import BodyState, PropStates
from moonyard.world import World
from moonyard.world.props import Prop

MAX_ALWAYS_AWAKE = 20
"""In a world with no more movable props than this, none sleeps."""
LOOKAHEAD = 2.0
"""How many metres beyond a moving body's reach props are woken, so that new servers are rare."""
REST_SPEED, REST_HEIGHT = 0.01, 0.02
"""A prop rests if its surface is slower than this in m/s, and within this many metres of the ground."""


class SleepingProps:
    """The props that sleep, from a world's starting state until something comes near one."""

    def __init__(self, world: World, bodies: Sequence[Body], may_sleep: bool) -> None:
        props, self._period = world.props, world.settings.control.period
        self.rows = np.zeros(0, int)
        """The indices of the sleeping props among all of the world's."""
        loose = [row for row, prop in enumerate(props) if not prop.fixed]
        if may_sleep and len(loose) > MAX_ALWAYS_AWAKE:
            self._reaches = [reach(body) for body in bodies]
            self._radii = np.array([_radius(prop) for prop in props])
            still = self._speeds(world.prop_starts) < REST_SPEED
            self.rows = np.array([k for k in loose if still[k] and _lies(props[k], world)], int)
            gaps = self._gaps([body.start for body in bodies], world.prop_starts)
            self.rows = self.rows[gaps > LOOKAHEAD]

    def must_wake(self, bodies: Sequence[BodyState], props: PropStates) -> bool:
        """Return whether a robot or a moving prop may touch a sleeping one in the next step."""
        return bool(len(self.rows)) and bool((self._gaps(bodies, props) < 0).any())

    def _speeds(self, props: PropStates) -> np.ndarray:
        linear, angular = np.linalg.norm(props.array[:, 7:13].reshape(-1, 2, 3), axis=2).T
        return linear + angular * self._radii

    def _gaps(self, bodies: Sequence[BodyState], props: PropStates) -> np.ndarray:
        """Return how far each sleeping prop is from all that may be touched in the next step."""
        moving = self._speeds(props) >= REST_SPEED
        states = np.vstack([*(body.to_array()[:13] for body in bodies), props.array[moving]])
        strides = 2 * self._period * np.linalg.norm(states[:, 7:10], axis=1)
        reaches = np.concatenate([self._reaches, self._radii[moving]]) + strides + MARGIN
        gaps = cdist(props.array[self.rows, :3], states[:, :3]) - reaches
        return gaps.min(axis=1, initial=np.inf) - self._radii[self.rows]


def _radius(prop: Prop) -> float:
    """Return the radius of a sphere about a prop's origin that holds it."""
    return float(np.linalg.norm(prop.solid.centre)) + prop.solid.radius


def _lies(prop: Prop, world: World) -> bool:
    x, y, z = prop.pose.transform(prop.solid.envelope.vertices).T
    return bool((z - world.height_at(x, y)).min() < REST_HEIGHT)
