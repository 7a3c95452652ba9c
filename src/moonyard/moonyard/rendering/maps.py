"""A world seen from above, lit by its own sun."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.pose import Pose
from moonyard.rendering.exposure import Exposure, automatic, to_image
from moonyard.rendering.renderer import RenderScene
from moonyard.world import World
from moonyard.world.camera import Camera, Lens

DISTANCE = 100.0
"""The camera's height over the world's size. From there, the view has almost no perspective."""
BRIGHTNESS = 3.0
"""The exposure for white ground, over the automatic one."""
CONTRAST, MAX_POWER = 0.4, 4.0
"""The deviation that the logarithm of the brightness is raised to, by at most this factor."""
PIXELS = 768


def preview(world: World) -> Image.Image:
    """Return the shaded map with a scale bar and a caption."""
    image = Image.fromarray(shaded_map(world))
    draw, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(16)
    decade = 10 ** math.floor(math.log10(world.size / 4))
    metres = max(step * decade for step in (1, 2, 5) if step * decade <= world.size / 3.99)
    end = 16 + metres / world.size * PIXELS
    draw.rectangle((0, PIXELS - 36, PIXELS, PIXELS), fill=(0, 0, 0, 170))
    draw.rectangle((16, PIXELS - 21, end, PIXELS - 16), fill="white")
    draw.text((end + 8, PIXELS - 18), f"{metres:g} m", "white", font, anchor="lm")
    caption = f"seed {world.seed}    relief {np.ptp(world.heights):.1f} m    x right, y up"
    draw.text((PIXELS - 16, PIXELS - 18), caption, "white", font, anchor="rm")
    return image


def shaded_map(world: World, pixels: int = PIXELS) -> np.ndarray:
    """Render a world from above as uint8 RGB [row, column, 3], with +y up and +x right.

    Of a streamed world, it shows the middle.
    """
    world = world.central
    if not world.settings.terrain.surface:
        sky = np.round(255 * np.array(world.settings.appearance.sky))
        return np.full((pixels, pixels, 3), sky, np.uint8)
    eye = 0, 0, float(world.heights.mean()) + DISTANCE * world.size
    # The margin keeps the edge out of the picture, where low ground lies further from the eye.
    lens = Lens(pixels, pixels, math.degrees(2 * math.atan(0.499 / DISTANCE)))
    camera = Camera(Pose.from_angles(eye, 0, math.pi / 2, math.pi / 2), lens)
    light = RenderScene(_untextured(world), has_surroundings=False).render(camera).light
    # Soil hardly shows its relief under a high Sun, so the contrast is raised.
    level = light.mean(axis=2, keepdims=True) + np.float32(1e-6)
    relative = np.clip(level / np.quantile(level, 0.7), 0.05, 3)
    power = np.clip(CONTRAST / (np.log(relative).std() + 1e-3), 1, MAX_POWER)
    light = (light * np.minimum(relative, 1.3) ** (power - 1)).astype(np.float32)
    brightness = BRIGHTNESS * max(world.settings.appearance.colour("ground"))
    return to_image(light, Exposure(brightness * automatic(light)))


def _untextured(world: World) -> World:
    """Return the world in clear air, and without the textures that would hide its relief."""
    look = world.settings.appearance
    plain = look.ground_texture.model_copy(update={"pattern": "none"})
    look = look.model_copy(update={"ground_texture": plain, "dust": 0.0})
    return replace(world, settings=world.settings.model_copy(update={"appearance": look}))
