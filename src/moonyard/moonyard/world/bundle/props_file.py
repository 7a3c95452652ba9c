"""Saving and loading a bundle's props: `data/props.json`, and one GLB file for each prop."""

import json
import re
import struct
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from moonyard import storage
from moonyard.assets.geometry.collision import Hull
from moonyard.assets.geometry.solid import Solid, signed_volume
from moonyard.assets.geometry.validation import possible_inertia
from moonyard.errors import shown
from moonyard.pose import Pose
from moonyard.world.props import MAX_PROPS, Prop, StoredVisual
from moonyard.world.sdf.scene import Scene

FILE = "data/props.json"
WORD, GLB = re.compile(r"[\w-]{1,100}"), re.compile(r"assets/[\w-]+\.glb")


def dump_props(scene: Scene) -> bytes:
    entries = [
        {
            "name": prop.name,
            "group": prop.group,
            "position": list(map(float, prop.pose.position)),
            "orientation": list(map(float, prop.pose.orientation)),
            "fixed": prop.fixed,
            "velocity": prop.velocity,
            "machined": prop.machined,
            "colour": prop.visual.colour,
            "file": scene.store("prop.glb", prop.visual.glb),
            "variant": prop.record,
            "hulls": [
                [piece.vertices.tolist(), piece.faces.tolist()] for piece in prop.solid.hulls
            ],
        }
        for prop in scene.world.props
    ]
    return f"{json.dumps(entries)}\n".encode()


def load_props(read: Callable[[str], bytes]) -> Iterator[Prop]:
    """Yield a bundle's props. `read` returns the content of a file in the bundle.

    Corrupt data raises one of the exceptions in `storage.DAMAGE`.
    """
    entries = storage.parse_json(read(FILE))
    if len({entry["name"] for entry in entries}) < len(entries) or len(entries) > MAX_PROPS:
        raise ValueError("it has too many props, or two with the same name")
    # Cached, because otherwise every prop could hold its own copy of one large file.
    glb = cache(lambda file: _self_contained(read(file)))
    for entry in entries:
        name, group, file = entry["name"], entry["group"], entry["file"]
        if not (WORD.fullmatch(name) and WORD.fullmatch(group or name) and GLB.fullmatch(file)):
            raise ValueError(f"{shown(name)} or {shown(file)} is no prop's name")
        solid = Solid.from_json(entry["variant"], tuple(_piece(*both) for both in entry["hulls"]))
        pose = Pose(tuple(map(float, entry["position"])), tuple(map(float, entry["orientation"])))
        velocity = np.array(entry["velocity"], float).reshape(6)
        placed = np.isfinite([*pose.transform(solid.centre), *velocity]).all()
        placed &= len(pose.position) == 3 and abs(np.linalg.norm(pose.orientation) - 1) < 1e-3
        if not (placed and solid.hulls and solid.mass > 0 and possible_inertia(solid.inertia)):
            raise ValueError(f"{name} has an invalid pose, velocity, shape, mass or inertia")
        red, green, blue = map(float, entry["colour"])
        visual = StoredVisual(glb(file), (red, green, blue))
        yield Prop(
            *(name, group, pose, bool(entry["fixed"]), solid, entry["variant"], visual),
            velocity=tuple(velocity.tolist()),
            machined=bool(entry["machined"]),
        )


def _piece(vertices: list[list[float]], faces: list[list[int]]) -> Hull:
    piece = Hull(np.array(vertices, float).reshape(-1, 3), np.array(faces, np.int64).reshape(-1, 3))
    indexed = 0 <= piece.faces.min() <= piece.faces.max() < len(piece.vertices)
    if not (indexed and 0 < abs(signed_volume(piece.vertices[piece.faces])) < np.inf):
        raise ValueError("a prop's hull is broken")
    return piece


def _self_contained(glb: bytes) -> bytes:
    """Return the GLB after checking that it refers to no other file, which Gazebo would open."""
    if len(glb) < 20 or not glb.startswith(b"glTF\2\0\0\0"):
        raise ValueError("a prop's mesh is not GLB")
    tree = storage.parse_json(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    if any("uri" in part for kind in ("buffers", "images") for part in tree.get(kind, ())):
        raise ValueError("a prop's mesh names another file")
    return glb
