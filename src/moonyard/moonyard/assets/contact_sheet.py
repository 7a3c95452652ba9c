"""Render thumbnails of variants on the CPU, without OpenGL, and arrange them in a grid."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.assets.geometry import rays
from moonyard.assets.geometry.mesh import Mesh, unit
from moonyard.assets.materials.colour import to_srgb
from moonyard.assets.materials.images import png
from moonyard.assets.variant import Variant

PIXELS, CAPTION = 192, 34
MAX_THUMBNAILS = 100
"""The maximum number of variants on a sheet. A longer run shows only its first ones."""
BACKGROUND = (24, 25, 28)
TO_EYE = unit(np.array([0.55, -0.8, 0.55]))
TO_SUN = unit(np.array([-0.25, -0.7, 0.75]))


def thumbnail(variant: Variant) -> bytes:
    """Render a variant as a PNG. A larger scale appears larger, as far as the frame allows."""
    mesh, right = variant.mesh, unit(np.cross((0, 0, 1), TO_EYE))
    axes = np.array([right, np.cross(TO_EYE, right), TO_EYE])
    seen = mesh.vertices @ axes.T
    zoom = min(max(max(variant.settings.geometry.scale) / 1.25, 0.4), 0.96)
    width, samples = np.ptp(seen[:, :2], axis=0).max() / zoom, 3 * PIXELS // 2
    steps = ((np.arange(samples) + 0.5) / samples - 0.5) * width
    x, y = np.meshgrid(steps, -steps)
    grid = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, np.ptp(seen[:, 2]))])
    origins = (grid + (seen.min(axis=0) + seen.max(axis=0)) / 2) @ axes
    hits = rays.cast(mesh, origins, np.tile(-TO_EYE, (x.size, 1)), np.full(x.size, np.inf))
    met = hits.faces >= 0
    points = origins[met] - hits.lengths[met, None] * TO_EYE
    picture = np.tile(np.array(BACKGROUND, np.uint8), (x.size, 1))
    picture[met] = np.round(255 * to_srgb(_shade(mesh, points, hits.faces[met], hits.shares[met])))
    return png(Image.fromarray(picture.reshape(samples, samples, 3)).resize((PIXELS, PIXELS)))


def _shade(mesh: Mesh, points: np.ndarray, faces: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return linear colours lit by a sun, with shadows and highlights, and by a gradient sky."""
    colours, normals, roughness, metallic = rays.texels(mesh, faces, shares)
    normals[mesh.areas[faces] @ TO_EYE < 0] *= -1  # An open mesh shows its back faces.
    starts = points + 0.01 * mesh.extents.max() * normals
    lit = rays.cast(mesh, starts, np.tile(TO_SUN, (len(faces), 1)), np.full(len(faces), np.inf))
    sun = (np.maximum(normals @ TO_SUN, 0) * (lit.faces < 0))[:, None]
    spread = np.maximum(roughness, 0.2) ** 4
    aligned = np.maximum(normals @ unit(TO_SUN + TO_EYE), 0)
    highlight = (spread / (4 * (aligned**2 * (spread - 1) + 1) ** 2))[:, None]
    mirrored = 2 * (normals @ TO_EYE) * normals[:, 2] - TO_EYE[2]
    metal = metallic[:, None]
    diffuse = (1 - metal) * colours * (0.9 * sun + 0.17 + 0.1 * normals[:, 2:])
    reflected = np.minimum(highlight, 2.5) * sun + 0.35 * sun + 0.38 + 0.25 * mirrored[:, None]
    return diffuse + (0.03 * (1 - metal) + metal * colours) * reflected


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
