"""Convert trimesh materials to `Surface` objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from moonyard.assets.materials.colour import to_linear, to_srgb
from moonyard.assets.materials.images import to_rgba
from moonyard.assets.materials.presets import MATERIALS, Surface

PLAIN = MATERIALS["plastic"].surface
"""The surface of a part that has no material."""
EXTENSIONS = {
    "specular": ("KHR_materials_specular", "specularFactor"),
    "clearcoat": ("KHR_materials_clearcoat", "clearcoatFactor"),
    "sheen": ("KHR_materials_sheen", "sheenColorFactor"),
    "anisotropy": ("KHR_materials_anisotropy", "anisotropyStrength"),
}


def to_surface(material: Any, written: Mapping[str, Any] | None) -> Surface:
    """Convert a trimesh material. `written` is its JSON if it comes from a glTF file."""
    name = str(material.name or "material")
    if not hasattr(material, "baseColorFactor"):  # an OBJ or PLY material
        # trimesh gives a tiny grey image to a material that has UVs and no texture.
        albedo = _pixels(material.image) if material.image and material.image.format else None
        colour = (1.0, 1.0, 1.0) if albedo is not None else to_srgb(material.diffuse[:3] / 255)
        roughness = (2 / (max(material.glossiness, 0) + 2)) ** 0.25
        return Surface(name, tuple(map(float, colour)), PLAIN.pattern, roughness, albedo=albedo)

    factor = np.ones(4) if material.baseColorFactor is None else material.baseColorFactor / 255
    # trimesh rounds the factor to bytes, which is too coarse for a dark linear colour.
    factor = np.array(
        (written or {}).get("pbrMetallicRoughness", {}).get("baseColorFactor", factor)
    )
    mode = material.alphaMode or "OPAQUE"
    albedo = _pixels(material.baseColorTexture, "RGB" if mode == "OPAQUE" else "RGBA")
    if albedo is not None:
        table = np.round(255 * to_srgb(to_linear(np.arange(256) / 255)[:, None] * factor[:3]))
        albedo[..., :3], factor[:3] = table[albedo[..., :3], np.arange(3)], 1
    metallic = 1 if material.metallicFactor is None else material.metallicFactor
    finish: dict[str, Any] = {}
    for field, (extension, key) in EXTENSIONS.items():
        if (value := (written or {}).get("extensions", {}).get(extension, {}).get(key)) is not None:
            finish[field] = float(np.clip(np.max(value), 0, 1))
    glow = material.emissiveFactor
    numbers = factor, glow, material.roughnessFactor, material.alphaCutoff, *finish.values()
    if not all(np.isfinite(one).all() for one in numbers if one is not None):
        raise ValueError("a material has a value that is not finite")
    return Surface(
        name,
        tuple(to_srgb(factor[:3]).tolist()),
        PLAIN.pattern,
        roughness=1.0 if material.roughnessFactor is None else float(material.roughnessFactor),
        # For DAE, trimesh derives metallic from reflectivity, which is a different property.
        metallic=int(written is not None and metallic >= 0.5),
        albedo=albedo,
        normal_map=_pixels(material.normalTexture),
        finish_map=_pixels(material.metallicRoughnessTexture),
        occlusion_map=_pixels(material.occlusionTexture),
        emissive_map=_pixels(material.emissiveTexture),
        emissive=(0.0, 0.0, 0.0) if glow is None else tuple(map(float, glow)),
        opacity=float(factor[3]),
        alpha_mode=mode,
        alpha_cutoff=0.5 if material.alphaCutoff is None else float(material.alphaCutoff),
        double_sided=written is not None and bool(material.doubleSided),
        **finish,
    )


def _pixels(image: Any, mode: str = "RGB") -> np.ndarray | None:
    return None if image is None else np.array(to_rgba(image).convert(mode))
