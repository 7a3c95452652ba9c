"""Everything in a world that stands still, prepared for drawing when a camera first needs it."""

import math
import threading
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.assets.materials.colour import to_linear
from moonyard.rendering.ground_fields import GroundFields
from moonyard.rendering.ground_mesh import GroundMesh
from moonyard.rendering.ground_shading import Soil
from moonyard.rendering.photometry import soil_of, tables
from moonyard.rendering.rocks import RockPaint, rock_instances
from moonyard.rendering.sky import Sky
from moonyard.rendering.surface_detail import baked, rock_texture
from moonyard.terrain import Ground
from moonyard.terrain.surroundings import surroundings
from moonyard.world import World
from moonyard.world.settings import Settings
from moonyard.world.world import terrain_seed

BODIES = {1.62: 1_737_400.0, 3.71: 3_389_500.0, 9.81: 6_371_000.0}
"""The radii of the Moon, Mars and the Earth in m, by their gravities."""
SMALL_BODY = 0.5, 1.8e6
"""Below this gravity, a body's radius is this many metres for each m/s², as for loose rock."""
SATURATION = 1.4
"""The power that turns a colour setting into linear light. The 2.2 of sRGB makes Mars too orange."""
_SCENERIES: WeakKeyDictionary[Ground, dict[bool, "Scenery"]] = WeakKeyDictionary()
_LOCK = threading.Lock()


def body_radius(settings: Settings) -> float:
    gravity = settings.physics.gravity
    if 0 < gravity < SMALL_BODY[0]:
        return settings.appearance.radius or max(
            SMALL_BODY[1] * gravity, 10 * settings.terrain.size
        )
    return settings.appearance.radius or BODIES[min(BODIES, key=lambda one: abs(one - gravity))]


class Scenery:
    """The geometry of a world's ground and rocks, with or without its surroundings."""

    def __init__(self, world: World, has_surroundings: bool) -> None:
        settings, ground = world.settings, world.ground
        grounds, rocks = [ground] * settings.terrain.surface, ground.rocks
        if grounds and has_surroundings:
            terrain = settings.terrain.adjusted(settings.difficulty, ground.site)
            site = settings.terrain.choose_site(terrain_seed(settings, world.seed))
            around = surroundings(
                terrain, ground, site, body_radius(settings), not settings._untrusted
            )
            grounds, rocks = [ground, *around.rings], np.concatenate([rocks, around.rocks])
        holes = [0.0, *(one.grid.size / 2 for one in grounds)]
        self.grounds = [
            GroundMesh.of(one.heights, one.grid.size, hole)
            for one, hole in zip(grounds, holes, strict=False)
        ]
        self.rock_meshes, self.rocks = rock_instances(rocks, ground.rock_shapes)
        self.own_rocks = len(ground.rocks)
        self._lighting: Lighting | None = None

    @classmethod
    def of(cls, world: World, has_surroundings: bool = True) -> "Scenery":
        """Return a world's scenery, which is kept for as long as its ground is."""
        with _LOCK:
            known = _SCENERIES.setdefault(world.ground, {})
            if has_surroundings not in known:
                known[has_surroundings] = cls(world, has_surroundings)
            return known[has_surroundings]

    def lighting(self, settings: Settings) -> "Lighting":
        """Return the scenery under some settings' Sun and appearance. The latest is kept."""
        latest = self._lighting
        if latest is None or latest.settings is not settings:
            self._lighting = latest = Lighting(self.grounds, self.own_rocks, settings)
        return latest


class Lighting:
    """What depends on the Sun and the appearance. Each part is made on first use."""

    def __init__(self, grounds: list[GroundMesh], own_rocks: int, settings: Settings) -> None:
        self._grounds, self._own_rocks, self.settings = grounds, own_rocks, settings
        self._hapke = soil_of(settings.appearance)

    @cached_property
    def fields(self) -> GroundFields:
        return GroundFields.of(self._grounds, self.settings.sun.direction)

    @cached_property
    def sky(self) -> Sky:
        return Sky.of(self.settings)

    @cached_property
    def soil(self) -> Soil:
        terrain, sun = self.settings.terrain, self.settings.sun
        pattern = self.settings.appearance.ground_texture.pattern_settings
        strength = min(pattern.relief, pattern.contrast, 1.0) * (pattern.pattern == "regolith")
        is_airless, is_rough = (
            not self.sky.extinction,
            bool(terrain.relief or terrain.craters or terrain.dem),
        )
        ground, rocks = self._factor("ground"), self._factor("rocks")
        return Soil(
            tables(self._hapke),
            ground,
            0.7 * (rocks - ground),
            self._albedo,
            baked("pebbles", sun),
            baked(pattern, sun),
            baked("craters" if is_airless and terrain.craters else "bumps", sun),
            strength * (0.8 if is_airless else 1.0),
            strength * is_rough,
        )

    @cached_property
    def rock_paint(self) -> RockPaint:
        appearance, is_airless = self.settings.appearance, not self.sky.extinction
        # Bare rock on the Moon is brighter than the soil, which has been darkened by weathering.
        rock = self._factor("rocks") * self._albedo * (2.2 if is_airless else 1.15)
        dust = self._factor("ground") * self._albedo * (1.4 if is_airless else 1.1)
        colours = np.array([rock, dust, 0.5 * to_linear(appearance.modules)])
        texture = rock_texture(appearance.rocks_texture.pattern_settings)
        return RockPaint(texture, colours, 0.6 if is_airless else 1.0, self._own_rocks)

    @cached_property
    def bounce(self) -> np.ndarray:
        """The light that level, sunlit ground sends upwards."""
        sky = self.sky
        falling = sky.direct * max(sky.sun[2], 0) + sky.diffuse
        return falling * self._albedo * self._factor("ground") * self.settings.terrain.surface

    @cached_property
    def _albedo(self) -> float:
        """The soil's I/F under light from all sides."""
        return float(self._hapke.reflectance(math.pi / 4, math.pi / 4, math.pi / 2)) * math.sqrt(2)

    def _factor(self, name: str) -> np.ndarray:
        """Return the factor on the soil's I/F that gives the colour of "ground" or "rocks"."""
        colour = self.settings.appearance.colour(name)
        linear = np.power(colour, SATURATION)
        return linear / max(linear.max(), 1e-9) * max(colour) / self._hapke.colour
