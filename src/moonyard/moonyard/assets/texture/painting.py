"""Build a variant's materials from a mesh's surfaces and the sampled settings."""

from dataclasses import replace

import numpy as np

from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.materials.images import read_image, resized
from moonyard.assets.materials.noise import fractal
from moonyard.assets.materials.patterns import pattern_maps
from moonyard.assets.materials.presets import FINISH, MATERIALS, Surface
from moonyard.assets.settings import Atlas, Texture, Variation
from moonyard.assets.texture import decals, wear_masks
from moonyard.assets.texture.maps import FLAT_NORMAL, CoatingSettings, Maps, coat, filled
from moonyard.errors import MoonyardError
from moonyard.seed import Seed

WHITE = (1.0, 1.0, 1.0)
HEADROOM = 0.2
"""The most that a pattern can add to the material's roughness."""


def choose(mesh: Mesh, settings: Variation) -> Mesh:
    """Return the mesh with its material parameters and colours set, without generating any maps."""
    paint, tints = settings.colour, mesh.tints
    if paint.base or settings.material.preset or settings.texture.atlas:
        tints = None
    # Vertex colours multiply their surface's, so only one of the two may be shifted.
    tinted = set() if tints is None else set(mesh.face_surfaces[(tints < 1).any(axis=(1, 2))])
    if tints is not None:
        rows = np.isin(mesh.face_surfaces, list(tinted))[:, None, None]
        tints = np.where(rows, paint.apply(tints), tints)
    surfaces = (_choose(one, settings, k in tinted) for k, one in enumerate(mesh.surfaces))
    return replace(mesh, surfaces=tuple(surfaces), tints=tints)


def _choose(surface: Surface, settings: Variation, tinted: bool) -> Surface:
    material, texture = settings.material, settings.texture
    if material.preset:
        preset = MATERIALS[material.preset].surface
        finish = {name: getattr(preset, name) for name in (*FINISH, "pattern", "colour")}
        surface = replace(surface, finish_map=None, **finish)
    finish = {name: value for name in FINISH if (value := getattr(material, name)) is not None}
    roughness = finish.get("roughness", surface.roughness) + material.roughness_shift
    finish["roughness"] = min(max(roughness, 0.03), 1.0)
    if surface.albedo is not None or texture.atlas:
        return replace(surface, colour=WHITE, pattern=texture.pattern or "none", **finish)
    colour = WHITE if tinted else settings.colour.apply(settings.colour.base or surface.colour)
    pattern = texture.pattern or surface.pattern
    return replace(surface, colour=tuple(map(float, colour)), pattern=pattern, **finish)


def paint(mesh: Mesh, index: int, surface: Surface, settings: Variation, seed: Seed) -> Surface:
    """Return a surface from `choose` with its maps generated. `mesh` must be the unscaled mesh."""
    texture, albedo = settings.texture, _own_albedo(surface, settings)
    marked = texture.dust or texture.wear or round(texture.decals.count) or texture.style
    # glTF takes the direction of anisotropy from a normal map's frame.
    if marked or surface.pattern != "none" or surface.anisotropy:
        if albedo is None:
            albedo = filled(np.round(255 * np.array(surface.colour)), texture.size, texture.size)
        elif max(albedo.shape) < texture.size:
            times = texture.size // max(albedo.shape)
            albedo = albedo.repeat(times, axis=0).repeat(times, axis=1)
        colours = np.ascontiguousarray(albedo[..., :3])
        surface = _coated(mesh, index, surface, colours, texture, seed)
        albedo = np.dstack([colours, albedo[..., 3]]) if albedo.shape[2] == 4 else colours
    return surface if albedo is None else replace(surface, colour=WHITE, albedo=albedo)


def _own_albedo(surface: Surface, settings: Variation) -> np.ndarray | None:
    """Return a recoloured copy of the atlas tile or the surface's texture, if there is one."""
    atlas, base = settings.texture.atlas, settings.colour.base
    source = tile(atlas) if atlas else surface.albedo
    if source is None:
        return None
    albedo = source.copy()
    if base:
        brightness = albedo[..., :3].max(axis=2, keepdims=True) + 1e-3
        light = np.minimum(brightness / brightness.mean(), 1 / max(*base, 1e-3))
        albedo[..., :3] = np.round(255 * light * base)
    albedo[..., :3] = settings.colour.apply(albedo[..., :3])
    return albedo


def tile(atlas: Atlas) -> np.ndarray:
    image = read_image(atlas.path)
    width, height = image.width // atlas.columns, image.height // atlas.rows
    if not (width and height):
        raise MoonyardError(f"{atlas.path}: has fewer pixels than tiles. Lower columns and rows.")
    row, column = divmod(atlas.tile or 0, atlas.columns)
    left, top = column * image.width // atlas.columns, row * image.height // atlas.rows
    return np.asarray(image.crop((left, top, left + width, top + height)).convert("RGB"))


def _coated(
    mesh: Mesh, index: int, surface: Surface, albedo: np.ndarray, texture: Texture, seed: Seed
) -> Surface:
    """Return the surface with new normal and roughness maps, and paint `albedo` in place."""
    shape = albedo.shape[0], albedo.shape[1]
    size = max(1 << (max(shape) - 1).bit_length(), 32)
    if round(texture.decals.count):
        decals.apply_decals(albedo, mesh, index, texture.decals, seed.child("decals").rng())
    normals, finish = (
        filled(plain, *shape) if own is None else resized(own, *shape)
        for own, plain in ((surface.normal_map, FLAT_NORMAL), (surface.finish_map, (255, 255, 255)))
    )
    coarse, dust, wear = min(size, wear_masks.MAX_TEXELS), None, None
    if texture.dust:
        patches = fractal(
            seed.child("dust").rng(), np.empty((coarse, coarse), "f4"), 8, coarse, 0.75
        )
        dust = 0.5 * wear_masks.upward(mesh, index, coarse) + 0.16 * patches
        dust += 1.5 * texture.dust - 0.65
    if texture.wear:
        chips = fractal(seed.child("wear").rng(), np.empty((coarse, coarse), "f4"), 16, coarse, 0.9)
        wear = 3.5 * wear_masks.edges(mesh, index, coarse) + chips
        wear += 3.2 * texture.wear - 3.8
    ceiling = 1.0 if texture.dust else min(surface.roughness + HEADROOM, 1.0)
    how = CoatingSettings(
        texture.contrast, texture.relief, surface.roughness, ceiling, texture.dust_colour
    )
    pattern = pattern_maps(surface.pattern, seed.child("pattern").rng(), size)
    coat(Maps(albedo, normals, finish), pattern, how, dust, wear)
    return replace(surface, normal_map=normals, finish_map=finish, roughness=ceiling)
