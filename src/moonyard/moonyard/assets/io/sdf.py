"""Export a variant as a Gazebo SDF model."""

import math
import struct
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from moonyard.assets.geometry.collision import Hull
from moonyard.assets.geometry.mesh import area_vectors, unit
from moonyard.assets.geometry.solid import Solid
from moonyard.pose import Pose
from moonyard.storage.xmltree import add, serialize

if TYPE_CHECKING:
    from moonyard.assets.variant import Variant

INERTIA = {"ixx": (0, 0), "ixy": (0, 1), "ixz": (0, 2), "iyy": (1, 1), "iyz": (1, 2), "izz": (2, 2)}


def model_files(variant: "Variant") -> dict[str, bytes]:
    """Return the files of a Gazebo model folder by name, including the variant's GLB."""
    name, solid = variant.name, variant.solid
    files = {f"{name}.glb": variant.glb()}
    root = ET.Element("sdf", version="1.9")
    lift = -float(variant.mesh.vertices[:, 2].min())
    model = add(root, "model", {"pose": (0, 0, lift, 0, 0, 0)}, name=name)
    link = add(model, "link", name="link")
    add_inertial(link, solid)
    for index, piece in enumerate(solid.hulls):
        files[f"collision{index}.stl"] = stl(piece)
        add_collision(link, solid, {"mesh": {"uri": f"collision{index}.stl"}})
    add_visual(link, f"{name}.glb")

    config = ET.Element("model")
    add(config, "name", name)
    add(config, "version", "1.0")
    add(config, "sdf", "model.sdf", version="1.9")
    add(config, "description", f"A variant of {solid.mass:.4g} kg, made by moonyard.")
    return {**files, "model.sdf": serialize(root), "model.config": serialize(config)}


def add_inertial(link: ET.Element, solid: Solid) -> None:
    inertia = {name: solid.inertia[place] for name, place in INERTIA.items()}
    add(
        link, "inertial", {"pose": (*solid.centre, 0, 0, 0), "mass": solid.mass, "inertia": inertia}
    )


def add_collision(
    link: ET.Element,
    solid: Solid,
    geometry: Mapping[str, Any],
    at: Pose = Pose(),  # noqa: B008
    mask: int | None = None,
) -> None:
    surface = {
        "friction": {"ode": {"mu": solid.friction, "mu2": solid.friction}},
        "bounce": {"restitution_coefficient": solid.restitution, "threshold": 0.1},
        **({"contact": {"collide_bitmask": mask}} if mask else {}),
    }
    content = {"pose": (*at.position, *at.angles), "geometry": geometry, "surface": surface}
    add(link, "collision", content, name=f"collision{len(link.findall('collision'))}")


def add_visual(link: ET.Element, uri: str) -> None:
    """Add a glTF visual, rotated because Gazebo does not convert glTF's y-up axes to z-up."""
    content = {"pose": (0, 0, 0, math.pi / 2, 0, 0), "geometry": {"mesh": {"uri": uri}}}
    add(link, "visual", content, name="visual")


def stl(piece: Hull) -> bytes:
    triangles = piece.vertices[piece.faces]
    rows = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
    rows["normal"], rows["corners"] = unit(area_vectors(triangles)), triangles
    return struct.pack("<80sI", b"moonyard", len(rows)) + rows.tobytes()
