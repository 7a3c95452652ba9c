"""A small picture of one mesh variant."""

import math
from functools import cache

import numpy as np
from PIL import Image

from moonyard.assets.contact_sheet import BACKGROUND, PIXELS
from moonyard.assets.geometry.mesh import unit
from moonyard.assets.materials.images import png
from moonyard.assets.variant import Variant
from moonyard.pose import Pose
from moonyard.rendering.geometry import Drawable
from moonyard.rendering.raycast import NOTHING
from moonyard.rendering.renderer import RenderScene
from moonyard.world import World, generate
from moonyard.world.camera import Camera, Lens

TO_EYE = unit(np.array([0.55, -0.8, 0.55]))
DISTANCE = 6.0
"""The camera's distance, in widths of the picture."""


def thumbnail(variant: Variant) -> bytes:
    """Render a variant as a PNG. A larger scale appears larger, as far as the frame allows."""
    right = unit(np.cross((0, 0, 1), TO_EYE))
    axes = np.array([right, np.cross(TO_EYE, right), TO_EYE])
    seen = variant.mesh.vertices @ axes.T
    zoom = min(max(max(variant.settings.geometry.scale) / 1.25, 0.4), 0.92)
    scale = zoom / np.ptp(seen[:, :2], axis=0).max()
    middle = scale * (seen.min(axis=0) + seen.max(axis=0)) / 2 @ axes
    scene = RenderScene(_thumbnail_world())
    scene.add(Drawable((variant.mesh.scaled(np.full(3, scale)),), two_sided=True), [Pose(-middle)])
    samples = 3 * PIXELS // 2
    lens = Lens(samples, samples, math.degrees(2 * math.atan(0.5 / DISTANCE)))
    frame = scene.render(Camera.looking(DISTANCE * TO_EYE, (0, 0, 0), lens))
    picture = np.where(
        (frame.hit_ids == NOTHING)[..., None], np.array(BACKGROUND, np.uint8), frame.rgb
    )
    return png(Image.fromarray(picture).resize((PIXELS, PIXELS)))


@cache
def _thumbnail_world() -> World:
    light = {
        "sun": {"elevation": 45, "azimuth": 250},
        "appearance": {"ambient": 0.8, "exposure": 0.3},
    }
    return generate("orbit", 0, light)
