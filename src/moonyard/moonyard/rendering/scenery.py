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
from moonyard.rendering.penumbra import penumbra
from moonyard.rendering.photometry import soil_of, tables
from moonyard.rendering.rocks import RockPaint, rock_instances
from moonyard.rendering.sky import Sky
from moonyard.rendering.surface_detail import baked, rock_texture
from moonyard.terrain import Ground
from moonyard.terrain.horizon import Horizon
from moonyard.world import World
from moonyard.world.far_field import horizon_of, surroundings_of
from moonyard.world.settings import Settings, Sun
from moonyard.world.sky import SkyTrack

SATURATION = 1.4
"""The power that turns a colour setting into linear light. The 2.2 of sRGB makes Mars too orange."""
_SCENERIES: WeakKeyDictionary[Ground, dict[bool, "Scenery"]] = WeakKeyDictionary()
_LOCK = threading.Lock()


class Scenery:
    """The geometry of a world's ground and rocks, with or without its surroundings."""

    def __init__(self, world: World, has_surroundings: bool) -> None:
        settings, ground = world.settings, world.ground
        grounds, rocks = [ground] * settings.terrain.surface, ground.rocks
        if grounds and has_surroundings:
            around = surroundings_of(world)
            grounds, rocks = [ground, *around.rings], np.concatenate([rocks, around.rocks])
        holes = [0.0, *(one.grid.size / 2 for one in grounds)]
        self.grounds = [
            GroundMesh.of(one.heights, one.grid.size, hole)
            for one, hole in zip(grounds, holes, strict=False)
        ]
        self.rock_meshes, self.rocks = rock_instances(rocks, ground.rock_shapes)
        self.own_rocks = len(ground.rocks)
        self._lighting: tuple[Settings, Lighting] | None = None
        self._horizon = horizon_of(world) if len(grounds) > 1 and settings.sky else None
        """What dims a low Sun. Without `sky` the Sun is a point, as in the first release."""

    @classmethod
    def of(cls, world: World, has_surroundings: bool) -> "Scenery":
        """Return a world's scenery, which is kept for as long as its ground is."""
        with _LOCK:
            known = _SCENERIES.setdefault(world.ground, {})
            if has_surroundings not in known:
                known[has_surroundings] = cls(world, has_surroundings)
            return known[has_surroundings]

    def lighting(self, settings: Settings, sun: Sun) -> "Lighting":
        """Return the scenery under some settings, with `sun` for theirs. The latest is kept."""
        latest = self._lighting
        if latest is None or latest[0] is not settings or latest[1].settings.sun != sun:
            lit = settings.model_copy(update={"sun": sun})
            own = Lighting(self.grounds, self.own_rocks, lit, self._horizon)
            self._lighting = latest = settings, own
        return latest[1]


class Lighting:
    """What depends on the Sun and the appearance. Each part is made on first use."""

    def __init__(
        self, grounds: list[GroundMesh], own_rocks: int, settings: Settings, horizon: Horizon | None
    ) -> None:
        self._horizon = horizon
        self._grounds, self._own_rocks, self.settings = grounds, own_rocks, settings
        self._hapke = soil_of(settings.appearance)

    @cached_property
    def fields(self) -> GroundFields:
        sun = self.settings.sun
        if self._horizon is None:
            return GroundFields.of(self._grounds, sun.direction)
        radius = SkyTrack(self.settings).sun_radius
        # The sweep then finds the umbra, outside of which the penumbra sets the light.
        limb = sun.model_copy(update={"elevation": min(sun.elevation + math.degrees(radius), 90)})
        fields = GroundFields.of(self._grounds, limb.direction)
        return fields._replace(penumbra=penumbra(self._horizon, self._grounds, sun, radius))

    @cached_property
    def sky(self) -> Sky:
        return Sky.of(self.settings)

    @cached_property
    def soil(self) -> Soil:
        terrain, sun = self.settings.terrain, self.settings.sun
        pattern = self.settings.appearance.ground_texture.pattern_settings
        strength = min(pattern.relief, pattern.contrast, 1.0) * (pattern.pattern == "regolith")
        is_airless = not self.sky.extinction
        is_rough = bool(terrain.relief or terrain.craters or terrain.dem)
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
