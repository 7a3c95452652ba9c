"""A robot's hazards as a map for Nav2's map server."""

import io

import numpy as np
import yaml
from PIL import Image

from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world import World

OCCUPIED, FREE = 0, 254


def nav2_map(world: World, robot: Robot, image_name: str) -> tuple[bytes, bytes]:
    """Return a PGM image and its YAML. Hazards are not inflated, since Nav2's costmaps do that."""
    hazards = HazardMap.survey(world, robot)
    pixels = np.where(hazards.occupied, OCCUPIED, FREE).astype(np.uint8)[::-1]
    Image.fromarray(pixels).save(image := io.BytesIO(), "PPM")
    description = {
        "image": image_name,
        "mode": "trinary",
        "resolution": hazards.cell,
        # the outer corner of the lower left pixel
        "origin": [-world.size / 2, -world.size / 2, 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.25,
    }
    text = yaml.safe_dump(description, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return image.getvalue(), text.encode()
