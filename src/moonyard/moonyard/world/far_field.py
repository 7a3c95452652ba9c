"""The ground around a world, out to the horizon. It is generated once for each `Ground`."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from moonyard.pose import Vector
from moonyard.terrain import Ground
from moonyard.terrain.horizon import Horizon, visible_share
from moonyard.terrain.surroundings import Landscape, Surroundings
from moonyard.world.ephemeris import RADII
from moonyard.world.settings import Settings
from moonyard.world.world import World, terrain_seed

BODIES = {1.62: RADII["moon"], 3.71: RADII["mars"], 9.81: 6_371_000.0}
"""The radii of the Moon, Mars and the Earth in m, by their gravities."""
SMALL_BODY = 0.5, 1.8e6
"""Below this gravity, a body's radius is this many metres for each m/s², as for loose rock."""
_KNOWN: WeakKeyDictionary[Ground, dict[tuple[str, bool], Any]] = WeakKeyDictionary()
_LOCK = threading.RLock()

Kept = TypeVar("Kept")


def body_radius(settings: Settings) -> float:
    gravity = settings.physics.gravity
    if settings.appearance.radius:
        return settings.appearance.radius
    if settings.sky and settings.sky.body:
        return RADII[settings.sky.body]
    if 0 < gravity < SMALL_BODY[0]:
        return max(SMALL_BODY[1] * gravity, 10 * settings.terrain.size)
    return BODIES[min(BODIES, key=lambda one: abs(one - gravity))]


def landscape_of(world: World) -> Landscape:
    """Return the generator of a world's site, which works at any level of detail."""
    settings = world.settings
    seed = settings.terrain.choose_site(terrain_seed(settings, world.seed))
    terrain = settings.terrain.adjusted(settings.difficulty, world.site)
    return Landscape(terrain, seed, settings.difficulty, not settings._untrusted)


def surroundings_of(world: World) -> Surroundings:
    """Return the rings around a world's `ground`, which curve away as the body does."""
    ground, settings = world.ground, world.settings
    return _kept(world, "rings", lambda: landscape_of(world).around(ground, body_radius(settings)))


def horizon_of(world: World) -> Horizon:
    """Return the horizon of a world's `ground` and its surroundings, as its cameras show them."""
    ground = world.ground
    return _kept(world, "horizon", lambda: Horizon.of([ground, *surroundings_of(world).rings]))


def share_in_view(world: World, eye: Vector, direction: Vector, radius: float) -> float:
    """Return the share of a disc in the sky, with a radius in radians, that no ground hides."""
    if not world.settings.terrain.surface:
        return 1.0
    x, y, z = map(float, eye)
    near, east, north = world.region(x, y)
    return float(visible_share(horizon_of(near), x - east, y - north, z, *direction, radius))


def _kept(world: World, name: str, make: Callable[[], Kept]) -> Kept:
    with _LOCK:
        known = _KNOWN.setdefault(world.ground, {})
        if (key := (name, world.settings.terrain.is_streamed)) not in known:
            known[key] = make()
        value: Kept = known[key]
        return value
