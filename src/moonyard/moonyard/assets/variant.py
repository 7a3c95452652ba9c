"""Generate one variant in two stages: first its shape and physics, then its texture maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from moonyard.assets.bases import Base
from moonyard.assets.cache import Cache
from moonyard.assets.geometry.collision import Hull, colliders
from moonyard.assets.geometry.decimation import at_detail
from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.geometry.solid import Solid, interior
from moonyard.assets.geometry.validation import InvalidDraw, validate_variant
from moonyard.assets.io import gltf
from moonyard.assets.materials.presets import FINISH, MATERIALS, Surface
from moonyard.assets.settings import Variation
from moonyard.assets.texture import painting
from moonyard.assets.texture.style_transfer import stylize
from moonyard.seed import Seed


@dataclass(frozen=True, eq=False)
class Variant:
    """One variant of a mesh, as returned by indexing `Variants`.

    All quantities are in SI units and in the mesh's frame, with z up.

    Attributes:
        mesh: The scaled visual mesh, with its materials.
        solid: The mass, centre of mass, inertia, friction, restitution and convex collision hulls.
        record: The sampled parameters and the properties derived from them, as in the manifest.
        settings: The settings, with every distribution sampled.
        unscaled: The mesh before it was scaled and painted.
        seed: The seed that this variant was sampled from.
    """

    mesh: Mesh = field(repr=False)
    solid: Solid = field(repr=False)
    record: Mapping[str, Any]
    settings: Variation = field(repr=False)
    unscaled: Mesh = field(repr=False)
    seed: Seed = field(repr=False)

    @property
    def name(self) -> str:
        """The mesh's name followed by the variant's index, such as `crate_0007`."""
        return str(self.record["name"])

    def glb(self) -> bytes:
        """Serialize the visual mesh.

        Returns:
            The contents of a binary glTF file with embedded textures, in metres and with y up.
        """
        return gltf.glb(self.mesh)


def make_draft(base: Base, settings: Variation, seed: Seed, cache: Cache | None) -> Variant:
    """Return a variant without generated texture maps. Raise InvalidDraw if it fails validation."""
    geometry, material = settings.geometry, settings.material
    shape = base.shape(seed.child("shape").rng())
    unscaled, scale = at_detail(shape.mesh, geometry), np.array(geometry.scale)
    if geometry.size:
        scale *= geometry.size / shape.mesh.extents.max()

    preset = MATERIALS[material.preset or base.material]
    density = material.density or (None if material.preset else base.density) or preset.density
    friction = preset.friction if material.friction is None else material.friction
    restitution = preset.restitution if material.restitution is None else material.restitution
    body, extents = interior(unscaled).scaled(scale), unscaled.extents * scale
    mass = density * body.volume
    solid = Solid(mass, body.centre, body.inertia(mass), friction, restitution, ())
    findings = [one for one in base.findings if one.code != "units" or not geometry.size]
    findings += validate_variant(settings, extents, body, solid)
    for finding in findings:
        if finding.severity == "error":
            raise InvalidDraw(finding.message)

    # A decomposition is too slow to repeat for each level of detail.
    collided = shape.mesh if settings.collision.shape == "decomposition" else unscaled
    pieces = colliders(collided, shape.pieces, settings.collision, cache)
    solid = replace(solid, hulls=tuple(Hull(points * scale, faces) for points, faces in pieces))
    mesh = painting.choose(unscaled, settings).scaled(scale)
    record = {
        "scale": list(geometry.scale),
        "extents": extents.tolist(),
        "faces": len(mesh.faces),
        "material": material.preset or base.material,
        "density": density,
        "volume": body.volume,
        "volume_from": body.source,
        **solid.to_json(),
        "collision_pieces": len(pieces),
        "surfaces": [_describe(surface, settings) for surface in mesh.surfaces],
        "warnings": [{"code": one.code, "message": one.message} for one in findings],
    }
    return Variant(mesh, solid, record, settings, unscaled, seed)


def finish(drafts: Sequence[Variant]) -> list[Variant]:
    """Return the drafts with texture maps. Style transfer batches the drafts that share a style."""
    variants = list(map(_painted, drafts))
    for style in filter(None, dict.fromkeys(one.settings.texture.style for one in drafts)):
        places = [k for k, one in enumerate(drafts) if one.settings.texture.style == style]
        images: list[Any] = [one.albedo for k in places for one in variants[k].mesh.surfaces]
        results = iter(stylize(images, style))
        for k in places:
            pairs = [(surface, next(results)) for surface in variants[k].mesh.surfaces]
            surfaces = tuple(replace(surface, albedo=styled.image) for surface, styled in pairs)
            losses = np.mean([styled[1:] for _, styled in pairs], axis=0).round(4).tolist()
            record = {**variants[k].record, "style_loss": losses}
            mesh = replace(variants[k].mesh, surfaces=surfaces)
            variants[k] = replace(variants[k], mesh=mesh, record=record)
    return variants


def _painted(draft: Variant) -> Variant:
    surfaces = (
        painting.paint(draft.unscaled, k, surface, draft.settings, draft.seed.child("maps", k))
        for k, surface in enumerate(draft.mesh.surfaces)
    )
    return replace(draft, mesh=replace(draft.mesh, surfaces=tuple(surfaces)))


def _describe(surface: Surface, settings: Variation) -> dict[str, Any]:
    textured = surface.albedo is not None or settings.texture.atlas
    values = {key: getattr(surface, key) for key in ("name", "pattern", *FINISH)}
    return {**values, "colour": None if textured else list(surface.colour)}
