"""COCO instance annotations, with masks in COCO's compressed run-length encoding."""

from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from moonyard import __version__
from moonyard.datasets.perception.labels import FIRST_THING, SCENERY, Labels
from moonyard.runtime.extras import require

Frame = dict[str, Any]
"""An `image` and its `annotations`, with no ids yet."""


def coder() -> ModuleType:
    """Import and return the mask encoder of pycocotools."""
    return require("pycocotools.mask", "datasets", "a perception set")


def annotations(labels: Labels, min_area: int) -> list[dict[str, Any]]:
    found, masks, columns = [], coder(), np.asfortranarray(labels.instance.astype(np.uint16))
    areas = np.bincount(labels.instance.ravel())
    for instance, thing in enumerate(labels.things, 1):
        if areas[instance] >= min_area:
            code = masks.encode((columns == instance).view(np.uint8))
            shape = {
                "area": int(areas[instance]),
                "bbox": masks.toBbox(code).tolist(),
                "iscrowd": 0,
            }
            code["counts"] = code["counts"].decode()
            found.append({**thing, "instance": instance, **shape, "segmentation": code})
    return found


def document(frames: Iterable[tuple[int, Frame]], classes: Sequence[str]) -> dict[str, Any]:
    """Build a COCO document from (id, frame) pairs.

    A category's id equals its value in the semantic masks.
    """
    images, things = [], []
    for number, frame in frames:
        images.append({"id": number, **frame["image"]})
        things += [{"image_id": number, **thing} for thing in frame["annotations"]]
    return {
        "info": {"description": "Synthetic, from moonyard perceive", "version": __version__},
        "licenses": [],
        "categories": [
            {"id": k, "name": name, "supercategory": "terrain" if k < len(SCENERY) else "prop"}
            for k, name in enumerate(classes)
            if k >= FIRST_THING
        ],
        "images": images,
        "annotations": [{"id": number, **thing} for number, thing in enumerate(things, 1)],
    }
