"""Arrange the thumbnails of variants in a grid."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from moonyard.assets.materials.images import png

PIXELS, CAPTION = 192, 34
MAX_THUMBNAILS = 100
"""The maximum number of variants on a sheet. A longer run shows only its first ones."""
BACKGROUND = (24, 25, 28)


def contact_sheet(thumbnails: Sequence[bytes], records: Sequence[Mapping[str, Any]]) -> bytes:
    """Return a PNG of the thumbnails in a grid, each captioned with its name, size and mass."""
    columns = min(math.ceil(math.sqrt(1.5 * len(thumbnails))), len(thumbnails))
    height = PIXELS + CAPTION
    sheet = Image.new(
        "RGB", (columns * PIXELS, -(-len(thumbnails) // columns) * height), BACKGROUND
    )
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for place, (picture, record) in enumerate(zip(thumbnails, records, strict=False)):
        left, top = place % columns * PIXELS, place // columns * height
        sheet.paste(Image.open(io.BytesIO(picture)), (left, top))
        mass = float(f"{record['mass']:.3g}")
        lines = record["name"][-26:], f"{max(record['extents']):.3g} m   {mass:g} kg"
        for row, (line, ink) in enumerate(zip(lines, ("#d8d8d8", "#969aa2"), strict=True)):
            draw.text((left + PIXELS // 2, top + PIXELS + 15 * row), line, ink, font, anchor="mt")
    return png(sheet, compression=1)
