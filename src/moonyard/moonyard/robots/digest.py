"""The digest by which a stored run recognizes its robot."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from moonyard.pose import Pose
from moonyard.robots.description.colliders import bounding_box
from moonyard.robots.model import Joint, Model, Shape
from moonyard.robots.parts import Part
from moonyard.robots.settings import RobotSettings
from moonyard.storage.digests import Digest
from moonyard.storage.folders import file_digest

WRITTEN = {"description", "model", "packages", "xacro"}
"""The keys that say where a model comes from. The model itself is hashed instead."""
LATER_FIELDS = ("velocity", "friction", "stiffness", "rest", "mimic")
"""The fields of a joint that the first release did not read."""


def robot_digest(settings: RobotSettings, model: Model, parts: Sequence[Part]) -> Digest:
    keys: dict[str, Any] = settings.model_dump(exclude=WRITTEN, exclude_defaults=True)
    for part in parts:
        own = part.digest_fields()
        if "limits" in keys and "limits" in own:
            own["limits"] |= keys["limits"]
        keys |= own
    model = model.relocated(lambda name: file_digest(Path(name)))
    links = (
        replace(link, collisions=tuple(replace(one, source=None) for one in link.collisions))
        for link in model.links
    )
    wheels = [name for part in parts for name in getattr(part, "sizes", ())]
    return Digest.of([keys, model.with_links(links)], [keys, _as_first_released(model, wheels)])


def _as_first_released(model: Model, wheels: Sequence[str]) -> Model:
    """Return the model with spheres for wheels, boxes for meshes, and none of LATER_FIELDS."""
    tyres = {model.joint(name).child for name in wheels}

    def simplified(shape: Shape, link: str) -> Shape:
        if link in tyres:
            return Shape(
                "sphere", shape.size[:1], Pose(shape.pose.position), slippery=shape.slippery
            )
        return bounding_box(shape) if shape.kind == "hull" else shape

    links = (
        replace(link, collisions=tuple(simplified(one, link.name) for one in link.collisions))
        for link in model.links
    )
    defaults = {name: getattr(Joint, name) for name in LATER_FIELDS}
    return Model(tuple(links), tuple(replace(joint, **defaults) for joint in model.joints))
