"""The colours, finish and normals of meshes, at the pixels that show them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.materials.colour import to_linear
from moonyard.assets.materials.presets import Surface
from moonyard.rendering.rasterizer import Instances, Meshes, transformed
from moonyard.rendering.textures import filtered, log2, mipmapped
from moonyard.runtime.compiled import kernel

MAX_LEVELS = 10
LINEAR = to_linear(np.arange(256) / 255)
NORMAL, COLOUR, ROUGHNESS, METAL, COLUMNS = 0, 3, 6, 7, 8
"""Where a row of `Fragments.surfaces` has each property."""

Point = tuple[float, float, float]


class Fragments(NamedTuple):
    """The pixels that show an object, and not the ground or the sky."""

    pixels: np.ndarray
    ids: np.ndarray
    """The id of the face in each."""
    surfaces: np.ndarray
    """Each one's normal, albedo, roughness and metalness, which painting fills in."""


class Rays(NamedTuple):
    """A camera's rays, and what they meet. Arrays are indexed by the flat index of a pixel."""

    directions: np.ndarray
    """In the camera's frame. A depth is a multiple of one."""
    pose: np.ndarray
    """Maps the camera's frame to the world's, with shape (3, 4)."""
    focal: float
    depths: np.ndarray
    hit_ids: np.ndarray


class Materials(NamedTuple):
    """The attributes of the faces of some `Meshes`, in the same order."""

    corners: np.ndarray
    """The normal, texture coordinates and linear tint of each [face, corner]."""
    owners: np.ndarray
    """Each face's row in `surfaces`."""
    surfaces: np.ndarray
    """The linear colour, roughness and metalness; and the start and levels of its two maps."""
    texels: np.ndarray

    @classmethod
    def of(cls, meshes: Sequence[Mesh]) -> "Materials":
        corners, owners, maps = [], [], [np.zeros(1, np.uint64)]
        rows: list[tuple[float, ...]] = []
        starts: dict[int, tuple[int, int]] = {id(None): (0, -1)}
        for mesh in meshes:
            tints = np.ones_like(mesh.normals) if mesh.tints is None else to_linear(mesh.tints)
            corners.append(np.dstack([mesh.normals, mesh.uv, tints]).astype(np.float32))
            owners.append(mesh.face_surfaces + len(rows))
            for surface in mesh.surfaces:
                for image in surface.albedo, surface.normal_map:
                    if image is not None and id(image) not in starts:
                        levels, texture = _texture(image)
                        starts[id(image)] = sum(map(len, maps)), levels
                        maps.append(texture)
                places = *starts[id(surface.albedo)], *starts[id(surface.normal_map)]
                rows.append((*to_linear(surface.colour[:3]), *_finish(surface), *places))
        return cls(
            np.concatenate(corners), np.concatenate(owners), np.array(rows), np.concatenate(maps)
        )


def _finish(surface: Surface) -> tuple[float, float]:
    """Return a surface's mean roughness and metalness."""
    means = (
        np.ones(3)
        if surface.finish_map is None
        else surface.finish_map[::8, ::8].mean((0, 1)) / 255
    )
    return surface.roughness * means[1], surface.metallic * means[2]


def _texture(image: np.ndarray) -> tuple[int, np.ndarray]:
    levels = min(math.ceil(math.log2(max(image.shape[:2]))), MAX_LEVELS)
    square = Image.fromarray(np.ascontiguousarray(image[..., :3])).resize((1 << levels,) * 2)
    return levels, mipmapped(np.asarray(square.convert("RGBA")))


@kernel
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def plus(a: Point, factor: float, b: Point) -> Point:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@kernel
def cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def unit(a: Point) -> Point:
    scale = 1 / math.sqrt(dot(a, a) + 1e-30)
    return scale * a[0], scale * a[1], scale * a[2]


@kernel
def rotated(matrix: np.ndarray, x: float, y: float, z: float) -> Point:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z,
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z,
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z,
    )


@kernel
def ray_of(rays: Rays, pixel: int) -> tuple[Point, Point]:
    """Return the origin and the direction of a pixel's ray, in the world."""
    own, pose = rays.directions[np.uint64(pixel)], rays.pose
    return (pose[0, 3], pose[1, 3], pose[2, 3]), rotated(pose, own[0], own[1], own[2])


@kernel
def find_face(
    meshes: Meshes, instances: Instances, id_: int
) -> tuple[int, int, Point, Point, Point]:
    """Return a face's instance, its row in `meshes.faces`, its first corner, and its two edges."""
    low, high = 0, len(instances.meshes)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if instances.firsts[middle] <= id_ else (low, middle)
    starts, matrix = meshes.starts[instances.meshes[low]], instances.transforms[low]
    face, own = starts[1] + id_ - instances.firsts[low], meshes.vertices[starts[0] :]
    a, b, c = own[meshes.faces[face, 0]], own[meshes.faces[face, 1]], own[meshes.faces[face, 2]]
    first = rotated(matrix, b[0] - a[0], b[1] - a[1], b[2] - a[2])
    second = rotated(matrix, c[0] - a[0], c[1] - a[1], c[2] - a[2])
    return low, face, transformed(matrix, a[0], a[1], a[2]), first, second


@kernel
def meet(rays: Rays, pixel: int, corner: Point, normal: Point) -> tuple[Point, float]:
    """Put a pixel's depth exactly on a face's plane. Return the point, and the pixel's size there."""
    (eye, ray), depth = ray_of(rays, pixel), rays.depths[pixel]
    closing = dot(ray, normal)
    exact = dot(plus(corner, -1.0, eye), normal) / (closing if abs(closing) > 1e-9 else 1e-9)
    rays.depths[pixel] = depth = exact if abs(exact - depth) < 0.05 * depth else depth
    return plus(eye, depth, ray), depth / (rays.focal * math.sqrt(abs(closing) + 0.02))


@kernel
def paint(
    rays: Rays,
    fragments: Fragments,
    meshes: Meshes,
    instances: Instances,
    first_id: int,
    first_hit: int,
    materials: Materials,
) -> None:
    """Paint the fragments that show some instances, and give them the hit id `first_hit`."""
    last, instance, face, detail = -1, 0, 0, 0.0
    corner = first = second = flat = right = down = (0.0, 0.0, 0.0)
    for k in range(len(fragments.ids)):
        id_, pixel, out = fragments.ids[k] - first_id, fragments.pixels[k], fragments.surfaces[k]
        if not 0 <= id_ < instances.firsts[-1]:
            continue
        if id_ != last:
            last, (instance, face, corner, first, second) = id_, find_face(meshes, instances, id_)
            flat = cross(first, second)
        a, b, c = materials.corners[face, 0], materials.corners[face, 1], materials.corners[face, 2]
        surface, area = materials.surfaces[materials.owners[face]], dot(flat, flat) + 1e-40
        point, size = meet(rays, pixel, corner, unit(flat))
        offset = plus(point, -1.0, corner)
        u = min(max(dot(cross(offset, second), flat) / area, 0.0), 1.0)
        v = min(max(dot(cross(first, offset), flat) / area, 0.0), 1.0)
        for column in range(COLUMNS):
            out[column] = a[column] + u * (b[column] - a[column]) + v * (c[column] - a[column])
        normal = unit(rotated(instances.transforms[instance], out[0], out[1], out[2]))
        s, t, colour = (
            out[3],
            out[4],
            (out[5] * surface[0], out[6] * surface[1], out[7] * surface[2]),
        )
        if max(surface[6], surface[8]) >= 0:
            spread = (b[3] - a[3]) * (c[4] - a[4]) - (c[3] - a[3]) * (b[4] - a[4])
            detail = log2(math.sqrt(area) / (abs(spread) * size * size + 1e-20)) / 2
            if surface[6] >= 0:
                red, green, blue, _ = filtered(
                    materials.texels[int(surface[5]) :], int(surface[6]), s, t, detail
                )
                colour = (
                    colour[0] * LINEAR[int(red)],
                    colour[1] * LINEAR[int(green)],
                    colour[2] * LINEAR[int(blue)],
                )
            if surface[8] >= 0:
                x, y, z, _ = filtered(
                    materials.texels[int(surface[7]) :], int(surface[8]), s, t, detail
                )
                none, sign = (0.0, 0.0, 0.0), math.copysign(1 / max(z - 128, 16), spread)
                right = unit(plus(plus(none, c[4] - a[4], first), a[4] - b[4], second))
                down = unit(plus(plus(none, b[3] - a[3], second), a[3] - c[3], first))
                normal = unit(plus(plus(normal, sign * (x - 128), right), sign * (128 - y), down))
        side = (
            1.0 if dot(flat, ray_of(rays, pixel)[1]) < 0 else -1.0
        )  # An open mesh shows its back.
        for axis in range(3):
            out[NORMAL + axis], out[COLOUR + axis] = side * normal[axis], colour[axis]
        out[ROUGHNESS], out[METAL], rays.hit_ids[pixel] = surface[3], surface[4], first_hit
