"""The meshes of robots and props, in the form that the rasterizer draws."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.assets.file_limits import file_state
from moonyard.assets.geometry.collision import hull
from moonyard.assets.geometry.mesh import Mesh, Part, assemble, unit
from moonyard.assets.io.mesh_file import read_mesh_file
from moonyard.assets.io.sidecar_files import SidecarFiles
from moonyard.assets.io.trimesh_materials import PLAIN
from moonyard.assets.materials.presets import Surface
from moonyard.assets.user_meshes import parse
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.rendering.materials import Materials
from moonyard.rendering.rasterizer import Instances, Meshes
from moonyard.robots import Model
from moonyard.robots.model import Joint, Link, Shape
from moonyard.state import BodyState
from moonyard.world.props import LazyVisual, Prop, StoredVisual

GREY = (0.7, 0.7, 0.7)
SEGMENTS = 32
"""The number of sides of a cylinder, and around a sphere."""
_PROPS: WeakKeyDictionary[Prop, "Drawable"] = WeakKeyDictionary()


def pooled(meshes: Sequence[tuple[np.ndarray, np.ndarray, bool]]) -> Meshes:
    """Return meshes that are each given by their vertices, faces and whether both sides show."""
    vertices, faces, two_sided = zip(*meshes, strict=True)
    starts = np.cumsum(
        [(0, 0), *((len(points), len(corners)) for points, corners, _ in meshes)], axis=0
    )
    middles = [(points.min(axis=0) + points.max(axis=0)) / 2 for points in vertices]
    radii = [
        np.linalg.norm(one - at, axis=1).max() for one, at in zip(vertices, middles, strict=True)
    ]
    arrays = np.concatenate(vertices, dtype=float), np.concatenate(faces).astype(np.int32)
    return Meshes(
        *arrays, starts, np.column_stack([middles, radii]).astype(float), np.array(two_sided)
    )


def placed(
    meshes: Meshes, which: np.ndarray, transforms: np.ndarray, scales: np.ndarray | float
) -> Instances:
    """Return instances of the meshes `which`. `scales` is the most that each is enlarged by."""
    spheres = meshes.spheres[which]
    spheres[:, :3] = (transforms[:, :, :3] @ spheres[:, :3, None])[..., 0] + transforms[:, :, 3]
    spheres[:, 3] *= scales
    firsts = np.zeros(len(which) + 1, np.int64)
    np.cumsum(meshes.starts[which + 1, 1] - meshes.starts[which, 1], out=firsts[1:])
    return Instances(which, transforms, spheres, firsts)


@dataclass(frozen=True, eq=False)
class Drawable:
    """The rigid pieces of one robot or one prop."""

    shapes: tuple[Mesh, ...]
    two_sided: bool = False
    visual: LazyVisual | StoredVisual | None = None
    """A prop's visual, which is painted only once a camera sees the prop."""

    @cached_property
    def meshes(self) -> Meshes:
        return pooled([(one.vertices, one.faces, self.two_sided) for one in self.shapes])

    @cached_property
    def materials(self) -> Materials:
        if self.visual is None:
            return Materials.of(self.shapes)
        # A bundle stores its props as non-metal, and a prop must look the same from there.
        mesh = self.visual.mesh
        return Materials.of(
            [replace(mesh, surfaces=tuple(replace(s, metallic=0) for s in mesh.surfaces))]
        )

    def at(self, poses: Sequence[Pose]) -> Instances:
        """Return the pieces at a pose each."""
        transforms = np.empty((len(poses), 3, 4))
        transforms[:, :, :3] = [pose.rotation for pose in poses]
        transforms[:, :, 3] = [pose.position for pose in poses]
        return placed(self.meshes, np.arange(len(poses)), transforms, 1.0)


def prop_drawable(prop: Prop) -> Drawable:
    if prop not in _PROPS:
        _PROPS[prop] = Drawable((prop.visual.shape,), not prop.visual.shape.closed, prop.visual)
    return _PROPS[prop]


@lru_cache(8)
def robot_drawable(model: Model) -> tuple[Drawable, list[str]]:
    """Return a robot's drawable, which has a piece for each rigid group of links, and their links."""
    poses, groups = model.link_poses(), dict[str, list[Mesh]]()
    for link in model.links:
        moving = [joint.child for joint in model.ancestry(link.name) if joint.kind != "fixed"]
        anchor = moving[-1] if moving else model.links[0].name
        offset = poses[anchor].inverse() @ poses[link.name]
        for shape, mesh in _link_meshes(link):
            groups.setdefault(anchor, []).append(_moved(mesh, offset @ shape.pose))
    is_open = not all(mesh.closed for meshes in groups.values() for mesh in meshes)
    return Drawable(tuple(map(_merged, groups.values())), is_open), list(groups)


@lru_cache(32)
def payload_drawable(width: float, volume: float, colour: tuple[float, ...]) -> Drawable:
    """Return a heap of soil, in the frame of the cutting edge of the bucket that holds it."""
    length = 1.6 * math.sqrt(volume / width)
    base = [(x, y, 0.003) for x in (-0.01, -length) for y in (-0.49 * width, 0.49 * width)]
    ridge = [(-0.6 * length, y, 0.55 * length) for y in (-0.35 * width, 0.35 * width)]
    back = [(-length, y, 0.45 * length) for y in (-0.47 * width, 0.47 * width)]
    return Drawable((_mesh(Shape("hull", (), colour=colour, points=(*base, *ridge, *back))),))


def link_poses(model: Model, body: BodyState) -> list[Pose]:
    """Return the pose of each piece of a robot's drawable."""
    names, rows = robot_drawable(model)[1], _chain(model)
    poses = {model.links[0].name: body.pose}
    for joint, row in rows:
        poses[joint.child] = poses[joint.parent] @ joint.pose(
            0 if row is None else body.joint_positions[row]
        )
    return [poses[name] for name in names]


@lru_cache(8)
def _chain(model: Model) -> list[tuple[Joint, int | None]]:
    """Return the joints that lead to a drawable's pieces, each with its row in a state."""
    needed = {joint.name for name in robot_drawable(model)[1] for joint in model.ancestry(name)}
    rows = {joint.name: row for row, joint in enumerate(model.movable)}
    joints = model.descent(model.links[0].name)
    return [(joint, rows.get(joint.name)) for joint in joints if joint.name in needed]


def _link_meshes(link: Link) -> list[tuple[Shape, Mesh]]:
    """Return a link's visuals, or its colliders if it has none that can be read."""
    try:
        return [(shape, _mesh(shape)) for shape in link.visuals or link.collisions]
    except (ValueError, OSError, MoonyardError) as error:
        warnings.warn(
            f"'{link.name}' is drawn as its colliders, since a visual {error}", stacklevel=1
        )
        return [(shape, _mesh(shape)) for shape in link.collisions]


def _mesh(shape: Shape) -> Mesh:
    """Return a shape's mesh, in the shape's own frame."""
    surface = Surface("paint", (shape.colour or GREY)[:3])
    if shape.kind == "mesh":
        mesh = _read(shape.file, file_state(shape.file)).scaled(np.array(shape.size))
        if np.prod(shape.size) < 0:  # A mirrored mesh would be inside out.
            tints = None if mesh.tints is None else mesh.tints[:, ::-1]
            turned = {name: getattr(mesh, name)[:, ::-1] for name in ("faces", "normals", "uv")}
            mesh = replace(mesh, tints=tints, **turned)
        return replace(
            mesh, surfaces=tuple(surface if one is PLAIN else one for one in mesh.surfaces)
        )
    points = replace(shape, pose=Pose()).outline()
    if shape.kind in ("cylinder", "sphere"):
        turns, radius = np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False), shape.size[0]
        up = np.linspace(-np.pi / 2, np.pi / 2, SEGMENTS // 2 + 1)
        rings = zip(radius * np.cos(up).round(9), radius * np.sin(up), strict=True)
        if shape.kind == "cylinder":
            rings = zip((radius, radius), (-shape.size[1] / 2, shape.size[1] / 2), strict=True)
        points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in rings for a in turns])
    vertices, faces = hull(points)
    return assemble(vertices, faces, np.zeros(len(faces), int), [Part("", 0)], [surface])


@lru_cache(64)
def _read(file: str, _: tuple[int, int]) -> Mesh:
    """Read a mesh with its axes as they are written, as robot descriptions take them."""
    path = Path(file)
    content, kind = read_mesh_file(path), path.suffix[1:].lower()
    try:
        return parse(content, kind, SidecarFiles(path.parent), up="z", is_solid=False)[0]
    except ValueError as error:
        raise ValueError(f"({path}) {error}") from None


def _moved(mesh: Mesh, pose: Pose) -> Mesh:
    return replace(
        mesh, vertices=pose.transform(mesh.vertices), normals=unit(mesh.normals @ pose.rotation.T)
    )


def _merged(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum(
        [(0, 0), *((len(one.vertices), len(one.surfaces)) for one in meshes)], axis=0
    )
    pairs = list(zip(meshes, firsts, strict=False))
    surfaces = [s for one in meshes for s in one.surfaces]
    return Mesh(
        np.concatenate([one.vertices for one in meshes]),
        np.concatenate([one.faces + first[0] for one, first in pairs]),
        np.concatenate([one.face_surfaces + first[1] for one, first in pairs]),
        tuple(Part("", index) for index in range(len(surfaces))),
        tuple(surfaces),
        np.concatenate([one.normals for one in meshes]),
        np.concatenate([one.uv for one in meshes]),
        np.concatenate(
            [np.ones_like(one.normals) if one.tints is None else one.tints for one in meshes]
        ),
    )
