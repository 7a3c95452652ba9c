"""An image of several worlds side by side."""

import io
import math
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont

from moonyard.rendering.maps import shaded_map
from moonyard.world import World

TILE, CAPTION, GAP, COLUMNS = 360, 30, 6, 4


def gallery(worlds: Mapping[str, World], kind: str) -> bytes:
    """Return an image of each world's map above its name. `kind` is "PNG" or "JPEG"."""
    width, height = TILE + GAP, TILE + CAPTION + GAP
    columns, rows = min(len(worlds), COLUMNS), math.ceil(len(worlds) / COLUMNS)
    sheet = Image.new("RGB", (columns * width + GAP, rows * height + GAP), "#202020")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for index, (name, world) in enumerate(worlds.items()):
        left, top = GAP + index % COLUMNS * width, GAP + index // COLUMNS * height
        sheet.paste(Image.fromarray(shaded_map(world, 2 * TILE)).reduce(2), (left, top))
        line = top + TILE + CAPTION // 2
        extent = f"{world.central.size:g} m" if world.settings.terrain.surface else "no ground"
        draw.text((left + 2, line), name, "white", font, anchor="lm")
        draw.text((left + TILE - 2, line), extent, "#a0a0a0", font, anchor="rm")
    sheet.save(image := io.BytesIO(), kind, quality=88)
    return image.getvalue()
