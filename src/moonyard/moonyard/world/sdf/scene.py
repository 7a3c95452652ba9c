"""A world as SDF, with the files that it refers to."""

import hashlib
import xml.etree.ElementTree as ET
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

from moonyard.assets.io import sdf as parts
from moonyard.pose import Pose
from moonyard.storage.xmltree import add
from moonyard.world.appearance import pictures
from moonyard.world.meshes import rocks_mesh, visible_meshes
from moonyard.world.props import Prop
from moonyard.world.sdf import heightmap
from moonyard.world.sdf.contact_spheres import contact_spheres

if TYPE_CHECKING:
    from moonyard.world.world import Region, World

WORLD_NAME = "moonyard"
LUNAR_EXPOSURE = 3.0 / 1361
"""Gazebo's light intensity for each W/m²."""
PROP_LINK = "link"
ON_GROUND, OFF_GROUND = 0b01, 0b10
"""Collision bitmasks. Shapes collide if their masks share a bit. The default has every bit set."""


def prop_model(name: str) -> str:
    """Return a prop's model name in Gazebo. The prefix avoids clashes with "ground" and "sun"."""
    return f"prop_{name}"


def add_pose(parent: ET.Element, pose: Pose) -> None:
    add(parent, "pose", (*pose.position, *pose.orientation), rotation_format="quat_xyzw")


def props_have_spheres(world: "World", rigid_ground: bool, is_grasped: bool) -> bool:
    """Return whether movable props get contact spheres, on which they stand on rigid ground.

    With `is_grasped` they keep them on soil, since fingers can pass through a mesh alone.
    """
    return (rigid_ground or is_grasped) and world.settings.terrain.surface


class Scene:
    """An SDF tree, and the files that it needs by relative path. Callers may add to both."""

    def __init__(
        self,
        world: "World",
        *,
        visuals: bool,
        collisions: bool = True,
        rigid_ground: bool = True,
        is_grasped: bool = False,
        sleeping: Container[str] = (),
        regions: Sequence["Region"] = (),
    ) -> None:
        """Without `rigid_ground`, only rocks and props collide, and the caller adds the soil.

        A streamed world has only its middle, unless `regions` gives the parts that collide.
        `is_grasped` says whether a robot has fingers. The props that `sleeping` names are static.
        """
        self.world = world = world.central
        self._has_ground = rigid_ground and world.settings.terrain.surface
        self._has_spheres = props_have_spheres(world, rigid_ground, is_grasped)
        regions = regions or [world.region(0, 0)]
        self.files: dict[str, bytes] = {}
        self.root = ET.Element("sdf", version="1.9")
        self.element = add(self.root, "world", name=WORLD_NAME)
        self._add_physics()
        # The ground and rocks share one model, because DART processes three or more models in an
        # order that depends on their memory addresses.
        model = add(self.element, "model", {"static": True}, name="ground")
        self._ground = add(model, "link", name="ground")
        has_rocks = any(len(region.world.rocks) for region in regions)
        self._rocks = add(model, "link", name="rocks") if has_rocks else None
        for index, region in enumerate(regions if collisions else ()):
            if self._has_ground:
                self._add_heightmap(region, f"ground{index or ''}")
            if self._rocks is not None and len(region.world.rocks):
                uri = self._store_mesh("rocks.stl", rocks_mesh(region.world))
                rocks: dict[str, Any] = {"geometry": {"mesh": {"uri": uri}}}
                rocks |= {"pose": (region.x, region.y, 0, 0, 0, 0)} if region.x or region.y else {}
                add(self._rocks, "collision", rocks, name=f"rocks{index or ''}")
        if visuals:
            self._add_light()
            self._add_visuals()
        for prop in world.props:
            # Without collisions, a prop would fall.
            is_static = prop.fixed or prop.name in sleeping or not collisions
            self._add_prop(prop, visuals, collisions, is_static)

    def store(self, name: str, content: bytes) -> str:
        """Add a file and return its relative path.

        The path includes a hash of the content, because Gazebo caches meshes by path.
        """
        stem, _, suffix = name.rpartition(".")
        path = f"assets/{stem}-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"
        self.files[path] = content
        return path

    def _store_mesh(self, name: str, mesh: Any, **options: bool) -> str:
        return self.store(name, mesh.export(file_type=name.rpartition(".")[2], **options))

    def _add_physics(self) -> None:
        physics = self.world.settings.physics
        # Bullet's collision detector is used because ODE's lets wheels sink into a heightmap, and
        # the others do not support heightmaps.
        dart = {"collision_detector": "bullet", "solver": {"solver_type": "dantzig"}}
        settings = {"max_step_size": physics.step, "real_time_factor": 1, "dart": dart}
        add(self.element, "physics", settings, name="default", type="dart")
        add(self.element, "gravity", (0, 0, -physics.gravity))

    def _add_heightmap(self, region: "Region", name: str) -> None:
        grid = region.world.ground.grid
        image, low, rise = heightmap.heightmap(region.world.heights)
        # The collider spreads n samples over n cells, and ignores the heightmap's own <pos>.
        side = grid.size + grid.spacing
        shape = {"uri": self.store("heights.png", image), "size": (side, side, rise), "sampling": 1}
        pose = region.x or 0, region.y or 0, low, 0, 0, 0
        ground: dict[str, Any] = {"pose": pose, "geometry": {"heightmap": shape}}
        if self.world.props:
            ground["surface"] = {"contact": {"collide_bitmask": ON_GROUND}}
        add(self._ground, "collision", ground, name=name)

    def _add_prop(self, prop: Prop, visuals: bool, collisions: bool, static: bool) -> None:
        solid = prop.solid
        model = add(self.element, "model", {"static": static}, name=prop_model(prop.name))
        add_pose(model, prop.pose)
        link = add(model, "link", name=PROP_LINK)
        parts.add_inertial(link, solid)
        for piece in solid.hulls if collisions else ():
            if box := piece.as_box():  # Gazebo applies a box's friction, but not a mesh's
                mask = None if prop.machined else OFF_GROUND
                parts.add_collision(link, solid, {"box": {"size": box[1]}}, box[0], mask)
            else:
                uri = self.store("prop.stl", parts.stl(piece))
                parts.add_collision(link, solid, {"mesh": {"uri": uri}}, mask=OFF_GROUND)
        if self._has_spheres and not (static or prop.machined):
            for centre, radius in contact_spheres(solid, is_filled=not self._has_ground):
                sphere = {"sphere": {"radius": radius}}
                parts.add_collision(link, solid, sphere, Pose(centre), ON_GROUND)
        if visuals:
            parts.add_visual(link, self.store("prop.glb", prop.visual.glb))

    def _add_light(self) -> None:
        sun, appearance = self.world.settings.sun, self.world.settings.appearance
        scene = {
            "ambient": (*[appearance.ambient] * 3, 1),
            "background": (*appearance.sky, 1),
            "shadows": True,
            "grid": False,
            "origin_visual": False,
        }
        add(self.element, "scene", scene)
        intensity = sun.irradiance * LUNAR_EXPOSURE * appearance.exposure
        night = sun.elevation <= 0 and self.world.settings.terrain.surface
        light = {
            "cast_shadows": True,
            "intensity": 0 if night else intensity,
            "diffuse": (1, 1, 1, 1),
            "specular": (0.05, 0.05, 0.05, 1),
            "direction": -sun.direction,
            "visualize": False,
        }
        add(self.element, "light", light, name="sun", type="directional")

    def _add_visuals(self) -> None:
        """Add the ground and rocks as meshes. A visual heightmap is up to 5 cm off the collider."""
        for name, (mesh, colour) in visible_meshes(self.world).items():
            uri = self._store_mesh(f"{name}.glb", mesh, include_normals=True)
            finish: dict[str, object] = {"roughness": 1, "metalness": 0}
            if pattern_settings := self.world.settings.appearance.pattern_settings(name):
                albedo, normals = pictures(pattern_settings)
                finish["albedo_map"] = self.store(f"{pattern_settings.pattern}.png", albedo)
                finish["normal_map"] = self.store(
                    f"{pattern_settings.pattern}-normals.png", normals
                )
            material = {"diffuse": (*colour, 1), "specular": (0, 0, 0, 1), "pbr": {"metal": finish}}
            visual = {"geometry": {"mesh": {"uri": uri}}, "material": material}
            link = self._ground if name == "ground" or self._rocks is None else self._rocks
            # SDF refuses a visual that has the name of a collision in its link.
            add(link, "visual", visual, name=f"{name}_visual")
