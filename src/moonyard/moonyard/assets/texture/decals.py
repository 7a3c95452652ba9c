"""Decals, such as labels and stripes, blended into a texture."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.materials.images import read_image
from moonyard.assets.settings import Decals

INKS = ("#b3261e", "#1d4e9e", "#1b1b1b", "#1e7a46")


def apply_decals(
    albedo: np.ndarray, mesh: Mesh, surface: int, decals: Decals, rng: np.random.Generator
) -> None:
    """Blend decals into an RGB map in place, each on a random face chosen by area."""
    faces = np.flatnonzero(mesh.face_surfaces == surface)
    areas = np.linalg.norm(mesh.areas[faces], axis=1).cumsum()
    rows, columns = albedo.shape[:2]
    for _ in range(round(decals.count) if len(faces) else 0):
        image = read_image(decals.path) if decals.path else _marking(rng)
        width = max(round(decals.size * columns * rng.uniform(0.8, 1.2)), 2)
        height = min(max(round(width * image.height / image.width), 2), rows)
        pixels = np.asarray(image.resize((width, height), Image.Resampling.LANCZOS), float)
        face = faces[areas.searchsorted(rng.random() * areas[-1])]
        u, v = rng.dirichlet((8, 8, 8)) @ mesh.uv[face]
        # The decal wraps around the edges, so that the map still tiles.
        place = np.ix_(
            (np.arange(height) + round(v * rows - height / 2)) % rows,
            (np.arange(width) + round(u * columns - width / 2)) % columns,
        )
        opacity = pixels[..., 3:] / 255
        albedo[place] = np.round(albedo[place] * (1 - opacity) + pixels[..., :3] * opacity)


def _marking(rng: np.random.Generator) -> Image.Image:
    """Return a random built-in decal: a serial number, hazard stripes or a roundel."""
    kind, ink = rng.integers(3), INKS[rng.integers(len(INKS))]
    image = Image.new("RGBA", (128, 128 if kind == 2 else 48))
    draw = ImageDraw.Draw(image)
    if kind == 0:
        serial = f"{chr(65 + rng.integers(26))}{chr(65 + rng.integers(26))}-{rng.integers(100):02}"
        draw.rectangle((0, 0, 127, 47), "#eeeeea", ink, 3)
        draw.text((64, 24), serial, ink, ImageFont.load_default(32), anchor="mm")
    elif kind == 1:
        draw.rectangle((0, 0, 127, 47), "#e8b90f")
        for x in range(-32, 128, 40):
            draw.polygon([(x, 48), (x + 20, 48), (x + 60, 0), (x + 40, 0)], "#161616")
    else:
        for inset, colour in ((14, ink), (32, "#eeeeea"), (48, ink)):
            draw.ellipse((inset, inset, 127 - inset, 127 - inset), colour)
    return image
