"""The preview of a perception set: a row for each frame, drawn from its files."""

import colorsys
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard import storage
from moonyard.assets.materials.images import png
from moonyard.datasets.perception.coco import Frame
from moonyard.datasets.perception.labels import SCENERY

ROWS, CELL, GAP, BAND = 6, 320, 4, 24
"""The number of rows, and then three sizes in pixels."""
TITLES = ("RGB with COCO boxes", "Depth, from near (light) to far", "Semantic", "Instance")
SCENERY_COLOURS = ((16, 20, 40), (120, 116, 110), (70, 140, 220), (240, 150, 40), (235, 235, 235))
DEPTH_COLOURS = ((253, 231, 37), (53, 183, 121), (49, 104, 142), (68, 1, 84))


def hues(count: int, first: float = 0.0) -> np.ndarray:
    """Return `count` colours whose hues are a golden angle apart, so that neighbours differ."""
    colours = [colorsys.hsv_to_rgb((first + 0.618 * k) % 1, 0.7, 0.95) for k in range(count)]
    return (255 * np.reshape(colours, (-1, 3))).astype(np.uint8)


def class_colours(count: int) -> np.ndarray:
    return np.vstack([np.array(SCENERY_COLOURS, np.uint8), hues(count - len(SCENERY), 0.3)])


def preview(folder: Path, frames: Sequence[Frame], classes: Sequence[str]) -> bytes:
    colours = [tuple(colour) for colour in class_colours(len(classes)).tolist()]
    width, height = (frames[0]["image"][side] for side in ("width", "height"))
    scale = CELL / max(width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    pitch, bottom = CELL + GAP, BAND + len(frames) * (size[1] + GAP)
    per_row = 2 * len(TITLES)
    sheet = Image.new(
        "RGB", (len(TITLES) * pitch - GAP, bottom + BAND * -(-len(classes) // per_row))
    )
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for column, title in enumerate(TITLES):
        pen.text((column * pitch + GAP, GAP), title, font=font)
    for row, frame in enumerate(frames):
        top = BAND + row * (size[1] + GAP)
        for column, panel in enumerate(_panels(folder, frame)):
            how = Image.Resampling.NEAREST if column else Image.Resampling.LANCZOS
            sheet.paste(panel.resize(size, how), (column * pitch, top))
        for thing in frame["annotations"]:
            x, y, across, down = np.multiply(thing["bbox"], scale)
            box = x, top + y, x + max(across - 1, 0), top + y + max(down - 1, 0)
            pen.rectangle(box, outline=colours[thing["category_id"]])
    for index, (name, colour) in enumerate(zip(classes, colours, strict=True)):
        x, y = index % per_row * pitch // 2 + GAP, bottom + index // per_row * BAND + 2
        pen.rectangle((x, y, x + 15, y + 15), colour, "white")
        pen.text((x + 22, y), name, font=font)
    return png(sheet)


def _panels(folder: Path, frame: Frame) -> list[Image.Image]:
    keys = "depth_file", "file_name", "semantic_file", "instance_file"
    array, *pictures = (storage.read_file(folder, frame["image"][key]) for key in keys)
    rgb, semantic, instance = (Image.open(io.BytesIO(one), formats=["PNG"]) for one in pictures)
    depth, numbers = storage.parse_array(array), np.asarray(instance)
    shaded, seen = np.zeros((*depth.shape, 3), np.uint8), np.isfinite(depth)
    if seen.any():
        far = np.log(depth[seen] + 1e-3)
        stops = np.linspace(far.min(), far.max() + 1e-6, len(DEPTH_COLOURS))
        shaded[seen] = np.transpose([np.interp(far, stops, c) for c in np.transpose(DEPTH_COLOURS)])
    coloured = np.where(
        numbers[..., None] > 0, hues(numbers.max() + 1)[numbers], np.asarray(rgb) // 3
    )
    return [rgb, Image.fromarray(shaded), semantic.convert("RGB"), Image.fromarray(coloured)]
