"""Rendering one frame: finding what each pixel shows, painting it, and lighting it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.pose import Pose, Vector
from moonyard.rendering.buffers import buffer
from moonyard.rendering.disturbed_ground import draw_casters
from moonyard.rendering.exposure import Exposure, to_image
from moonyard.rendering.geometry import Drawable, link_poses, prop_drawable, robot_drawable
from moonyard.rendering.ground_mesh import POINTS, STACK, UNDISTURBED, draw_ground
from moonyard.rendering.ground_shading import LooseGround, refine_depths, shade_ground
from moonyard.rendering.materials import COLUMNS, Fragments, Rays, paint
from moonyard.rendering.projection import MAX_SIDE, projection
from moonyard.rendering.rasterizer import NO_ID, Instances, View, draw_instances
from moonyard.rendering.raycast import GROUND, NOTHING
from moonyard.rendering.rocks import paint_rocks
from moonyard.rendering.scenery import Lighting, Scenery
from moonyard.rendering.shading import shade_objects, shade_sky, soften_edges
from moonyard.rendering.shadows import Lamp, Lamps, SunShadows
from moonyard.robots import Model
from moonyard.runtime.compiled import kernel
from moonyard.soil.ground import DeformableGround
from moonyard.soil.properties import soil_map
from moonyard.state import NO_PROPS, BodyState, PropStates
from moonyard.world import World
from moonyard.world.camera import Camera, Lens
from moonyard.world.settings import Sun
from moonyard.world.world import Region

SKY_DEPTH = 1e9
"""Stands for the sky's infinite depth while a frame is shaded."""
SUN_STEPS = 0.02, 0.1
"""The degrees of elevation and of azimuth by which the Sun moves at a time."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A rendered image. Each array is indexed [row, column]."""

    light: np.ndarray
    """π times the radiance of red, green and blue, in W/m²."""
    depth: np.ndarray
    """The depth along the optical axis, in metres. It is infinite for the sky."""
    hit_ids: np.ndarray
    """What each pixel shows, numbered as `raycast.trace` does."""
    irradiance: float
    exposure: Exposure

    @cached_property
    def rgb(self) -> np.ndarray:
        """The colours as uint8, at the scenario's exposure and without noise."""
        return to_image(self.light, self.exposure)

    @property
    def reflectance(self) -> np.ndarray:
        """The I/F of red light, before exposure and noise. It is NaN if the Sun is off."""
        return self.light[..., 0] / np.float32(self.irradiance or np.nan)


class PlacedDrawable(NamedTuple):
    """A robot or a prop in its place."""

    drawable: Drawable
    instances: Instances
    first_id: int


class RenderScene:
    """A world at one instant, which any number of cameras can render.

    Args:
        world: The world.
        robots: The model and the state of each robot.
        props: The props' states. By default they are as they start.
        lamps: The lamps that are switched on.
        has_surroundings: Whether the ground goes on beyond the world's edge, into the haze.
        ground: An episode's ground, which must not change while the scene is in use. By default the
            ground is undisturbed.
        time: The simulated time, by which the Sun has moved if the scenario has a `sky`.
        centre: The x and y around which a streamed world has every detail. By default it is where
            the first robot is, or else the origin.
    """

    def __init__(
        self,
        world: World,
        robots: Sequence[tuple[Model, BodyState]] = (),
        props: PropStates = NO_PROPS,
        lamps: Sequence[Lamp] = (),
        has_surroundings: bool = True,
        ground: DeformableGround | None = None,
        time: float = 0.0,
        centre: Vector | None = None,
    ) -> None:
        if centre is None:
            centre = robots[0][1].pose.position if robots else (0, 0)
        self._region = region = world.region(centre[0], centre[1])
        self._scenery, self._has_haze = Scenery.of(region.world, has_surroundings), has_surroundings
        self._lamps = [lamp._replace(pose=region.local(lamp.pose)) for lamp in lamps]
        self.world, self._sun = world, _sun_at(world, time, region)
        ground = ground or DeformableGround(region.world)
        self._loose = LooseGround(ground.surface_in(region), soil_map(region.world).sand)
        self._extents = [UNDISTURBED] * len(self._scenery.grounds)
        if len(ground.tiles):
            self._extents[0] = self._scenery.grounds[0].extents(self._loose.surface)
        self._placed: list[PlacedDrawable] = []
        self._next_id = int(self._scenery.rocks.firsts[-1])
        for model, body in robots:
            self.add(robot_drawable(model)[0], link_poses(model, body))
        states = props or world.prop_starts
        for prop in world.props:
            self.add(prop_drawable(prop), [states[prop.name].pose])

    def add(self, drawable: Drawable, poses: Sequence[Pose]) -> None:
        """Add a drawable, with a pose for each of its pieces."""
        instances = drawable.at(list(map(self._region.local, poses)))
        self._placed.append(PlacedDrawable(drawable, instances, self._next_id))
        self._next_id += int(instances.firsts[-1])

    def render(self, camera: Camera) -> Frame:
        settings, lens = self.world.settings, camera.lens
        lighting, shape = self._scenery.lighting(settings, self._sun), (lens.height, lens.width)
        camera, (_, x, y) = Camera(self._region.local(camera.pose), lens), self._region
        rays, fragments, seen = self._trace(camera)
        light, sky = np.empty((len(rays.depths), 3), np.float32), lighting.sky
        sky = sky if self._has_haze else sky._replace(extinction=0.0)
        shadows = self._sun_shadows(camera, rays, fragments, seen)
        lamps = Lamps.of(self._lamps, rays.focal, self._draw)
        shade_sky(rays, sky, light)
        if self._scenery.grounds:
            soil = lighting.soil._replace(x=float(x), y=float(y))
            shade_ground(rays, lighting.fields, self._loose, soil, sky, shadows, lamps, light)
        self._paint(rays, fragments, lighting)
        shade_objects(rays, fragments, lighting.fields, lighting.bounce, sky, shadows, lamps, light)
        image, depth = light.reshape(*shape, 3), rays.depths.reshape(shape)
        soften_edges(depth, image, np.empty(lens.width, bool))
        np.putmask(depth, depth == SKY_DEPTH, np.inf)
        return Frame(
            image,
            depth,
            rays.hit_ids.reshape(shape),
            settings.sun.irradiance,
            Exposure.of(settings),
        )

    def depth(self, camera: Camera) -> np.ndarray:
        """Return the `depth` of what `render` returns, without the cost of shading."""
        lighting = self._scenery.lighting(self.world.settings, self._sun)
        rays, fragments, _ = self._trace(Camera(self._region.local(camera.pose), camera.lens))
        if self._scenery.grounds:
            refine_depths(rays, lighting.fields, self._loose, lighting.sky)
        self._paint(rays, fragments, lighting)  # This puts the objects' depths on their faces.
        depth = rays.depths.reshape(camera.lens.height, camera.lens.width)
        np.putmask(depth, depth == SKY_DEPTH, np.inf)
        return depth

    def _trace(self, camera: Camera) -> tuple[Rays, Fragments, np.ndarray]:
        """Find each pixel's depth, the faces that objects' pixels show, and the view's planes."""
        directions, faces, size, sources, scales = projection(camera.lens)
        nearness, ids = buffer("nearness", (size,), np.float32), buffer("ids", (size,), np.int32)
        nearness.fill(0)
        ids.fill(NO_ID)
        for pose, focal, shape, start in faces:
            own = (one[start : start + math.prod(shape)].reshape(shape) for one in (nearness, ids))
            self._draw(view := View.perspective(camera.pose @ pose, focal, *own))
        seen = view.planes if len(faces) == 1 else view.planes[:0]
        if len(sources):
            nearness, ids = nearness[sources] * scales, ids[sources]
        count, matrix = (
            len(directions),
            np.column_stack([camera.pose.rotation, camera.pose.position]),
        )
        found = np.empty(count, np.float32), np.empty(count, np.int32)
        pixels, shown = buffer("pixels", (count,), np.int32), buffer("shown", (count,), np.int32)
        count = _sort(nearness, ids, *found, pixels, shown)
        surfaces = buffer("surfaces", (count, COLUMNS), np.float32)
        rays = Rays(directions, matrix, camera.lens.focal_length, *found)
        return rays, Fragments(pixels[:count], shown[:count], surfaces), seen

    def _draw(self, view: View) -> None:
        """Draw the objects, and the ground. The Sun's view needs only its piles and trenches."""
        scenery, surface = self._scenery, self._loose.surface
        most = max((len(placed.drawable.meshes.vertices) for placed in self._placed), default=0)
        rows = max(most, POINTS, len(scenery.rock_meshes.vertices))
        points = buffer("points", (rows, 6), float)
        if view.is_perspective:
            stack = buffer("stack", (STACK, 3), np.int64)
            for mesh, extents in zip(scenery.grounds, self._extents, strict=True):
                draw_ground(view, mesh, surface, extents, points, stack)
        else:
            draw_casters(view, surface, points)
        draw_instances(view, scenery.rock_meshes, scenery.rocks, 0, points)
        for drawable, instances, first_id in self._placed:
            draw_instances(view, drawable.meshes, instances, first_id, points)

    def _paint(self, rays: Rays, fragments: Fragments, lighting: Lighting) -> None:
        scenery = self._scenery
        firsts = [placed.first_id for placed in self._placed]
        counts = np.bincount(
            np.searchsorted(firsts, fragments.ids, "right"), minlength=len(firsts) + 1
        )
        if counts[0]:
            rocks = scenery.rock_meshes, scenery.rocks
            how = lighting.rock_paint._replace(x=float(self._region.x), y=float(self._region.y))
            paint_rocks(rays, fragments, *rocks, how, lighting.fields)
        for index in np.flatnonzero(counts[1:]).tolist():
            (drawable, instances, first_id), hit = self._placed[index], scenery.own_rocks + index
            paint(rays, fragments, drawable.meshes, instances, first_id, hit, drawable.materials)

    def _sun_shadows(
        self, camera: Camera, rays: Rays, fragments: Fragments, seen: np.ndarray
    ) -> SunShadows:
        """Draw shadow maps that are finest where the camera looks from close by."""
        eye, ahead, sun = rays.pose[:, 3], rays.pose[:, 0], self._sun.direction
        if self._scenery.grounds:
            floor = float(self._region.world.height_at(eye[0], eye[1]))
            distance, rise = abs(eye[2] - floor), sun[2]
        else:
            distance, rise = rays.depths[fragments.pixels].min(initial=SKY_DEPTH) / 1.5, 1.0
        # The reach changes only in steps, so that shadows hold still while the camera moves.
        width = min(max(camera.lens.width / rays.focal, 1e-3), 1.0)
        spread = 2.2 - 1.6 * ahead[2] ** 2  # A camera that looks straight down sees less ground.
        reach = 2 ** (math.ceil(2 * math.log2(max(spread * distance * width, 0.5))) / 2)
        if self._scenery.grounds:
            focus = eye + ahead * min(
                distance / max(-ahead[2], 1e-3), max(0.85 * reach / width, distance * ahead[2] ** 2)
            )
            focus[2] = self._region.world.height_at(focus[0], focus[1])
        else:
            focus = eye + ahead * 2 * distance
        return SunShadows.around(focus, reach, rays.focal, sun, rise, seen, self._draw)


def _sun_at(world: World, time: float, region: Region) -> Sun:
    """Return the Sun over a region. It moves in small steps, since each needs new shadows."""
    sun = world.settings.sun
    if world.settings.sky is None:
        return sun
    x, y, z = world.sky.at(time, region.x, region.y).sun
    rise = math.degrees(math.atan2(z, math.hypot(x, y))) - sun.elevation
    turn = math.remainder(math.degrees(math.atan2(y, x)) - sun.azimuth, 360)
    rise, turn = (
        round(change / step) * step for change, step in zip((rise, turn), SUN_STEPS, strict=True)
    )
    return sun.model_copy(update={"elevation": sun.elevation + rise, "azimuth": sun.azimuth + turn})


def render(
    world: World,
    eye: Vector,
    target: Vector,
    width: int = 640,
    height: int = 480,
    fov: float = 80.0,
    ground: DeformableGround | None = None,
) -> Frame:
    """Render a world, with its props as they start, through an upright pinhole camera.

    Args:
        world: A world from `generate`, `load_world` or an environment.
        eye: The camera's x, y and z in the world frame, in m.
        target: The point that it looks at.
        width, height: The image's size, in pixels.
        fov: The horizontal field of view, in degrees.
        ground: The `ground` of the environment that the world is from, to show its ruts and digging.

    Returns:
        A frame with `rgb`, `depth` and `reflectance`.

    Raises:
        MoonyardError: If an argument is out of range, or the two points are the same.
    """
    if not all(np.shape(one) == (3,) and np.abs(one).max() < 1e7 for one in (eye, target)):
        raise MoonyardError("eye and target: should each be three finite numbers, in m.")
    if not math.dist(eye, target):
        raise MoonyardError("target: should differ from eye.")
    if not all(
        isinstance(side, int | np.integer) and 1 <= side <= MAX_SIDE for side in (width, height)
    ):
        raise MoonyardError(f"width and height: should be whole numbers from 1 to {MAX_SIDE:,}.")
    if not 0.01 <= fov <= 170:
        raise MoonyardError(f"fov: should be from 0.01 to 170 degrees, not {fov!r}.")
    if not isinstance(ground, DeformableGround | None):
        raise MoonyardError("ground: should be an environment's, as in env.unwrapped.ground.")
    camera = Camera.looking(eye, target, Lens(int(width), int(height), fov))
    return RenderScene(world, ground=ground, centre=eye).render(camera)


@kernel
def _sort(
    nearness: np.ndarray,
    ids: np.ndarray,
    depths: np.ndarray,
    hit_ids: np.ndarray,
    pixels: np.ndarray,
    shown: np.ndarray,
) -> int:
    """Fill in each pixel's depth and kind, list those that show objects, and return their number."""
    count = 0
    for pixel in range(len(ids)):
        is_empty = nearness[pixel] <= 0
        depths[pixel] = SKY_DEPTH if is_empty else 1 / nearness[pixel]
        hit_ids[pixel] = NOTHING if is_empty else GROUND
        if ids[pixel] >= 0:
            hit_ids[pixel], pixels[count], shown[count] = 0, pixel, ids[pixel]
            count += 1
    return count
