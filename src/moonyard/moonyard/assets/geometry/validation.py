"""Validate a variant's geometry and mass, and report errors and warnings."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from moonyard.assets.geometry.solid import Interior, Solid
from moonyard.assets.settings import Variation

FLAT = 1e-5
"""A mesh counts as flat if it is thinner than this fraction of its length."""
STRETCH = 5.0
SCALES = (0.1, 10.0)
DENSITIES = (10.0, 22_600.0)
"""The range of plausible densities in kg/m³, from a light foam to osmium."""
MASSES = (1e-3, 1e5)
"""The range of masses, in kg, that a physics engine simulates well together with a robot."""


class InvalidDraw(Exception):
    """A sampled variant failed validation. Sampling again may give a valid one."""


class Finding(NamedTuple):
    severity: Literal["error", "warning"]
    code: str
    message: str


def error(code: str, message: str) -> Finding:
    return Finding("error", code, message)


def warning(code: str, message: str) -> Finding:
    return Finding("warning", code, message)


def is_flat(points: np.ndarray) -> bool:
    """Return whether the points lie in one plane, at any orientation."""
    centred = points - points.mean(axis=0)
    spreads = np.linalg.eigvalsh(np.einsum("px,py->xy", centred, centred))
    return bool(spreads[0] <= FLAT**2 * spreads[2])


def validate_variant(
    settings: Variation, extents: np.ndarray, interior: Interior, solid: Solid
) -> list[Finding]:
    """Return the errors and warnings for one sampled variant.

    Warning messages contain no sampled values, so that a run can report each of them only once.
    """
    return [*_geometry(settings, extents, interior), *_mass(settings, interior, solid)]


def _geometry(settings: Variation, extents: np.ndarray, interior: Interior) -> Iterator[Finding]:
    limits, scale, size = settings.limits, settings.geometry.scale, extents.max()
    if extents.min() < FLAT * size:
        yield error("bad_geometry", "it is scaled flat. Narrow geometry.scale.")
    if interior.source == "hull":
        yield warning(
            "open_mesh",
            "the mesh has holes or faces that point inward, so its convex hull's volume is used "
            "for mass and inertia.",
        )
    if not limits.min_size <= size <= limits.max_size:
        yield error(
            "extreme_scale",
            f"it is {size:.3g} m long, outside limits.min_size and max_size ({limits.min_size:g} to "
            f"{limits.max_size:g}). Check units, geometry.size and geometry.scale.",
        )
    elif min(scale) < SCALES[0] or max(scale) > SCALES[1] or max(scale) > STRETCH * min(scale):
        yield warning(
            "extreme_scale",
            f"geometry.scale is outside {SCALES[0]:g} to {SCALES[1]:g}, or stretches one axis over "
            f"{STRETCH:g} times another. To resize a mesh, set geometry.size or units.",
        )


def _mass(settings: Variation, interior: Interior, solid: Solid) -> Iterator[Finding]:
    limits, mass = settings.limits, solid.mass
    if not limits.min_mass <= mass <= limits.max_mass:
        yield error(
            "implausible_mass",
            f"it weighs {mass:.3g} kg, outside limits.min_mass and max_mass ({limits.min_mass:g} to "
            f"{limits.max_mass:g}). Check units, geometry.scale and material.density.",
        )
    elif not DENSITIES[0] <= mass / interior.volume <= DENSITIES[1]:
        yield warning(
            "implausible_mass",
            f"no solid has a density outside {DENSITIES[0]:g} to {DENSITIES[1]:,g}. "
            "material.density is in kg/m³.",
        )
    elif not MASSES[0] <= mass <= MASSES[1]:
        yield warning(
            "implausible_mass",
            f"the mass is outside {MASSES[0]:g} to {MASSES[1]:,g} kg, which simulates badly beside "
            "a robot. Check units and material.density.",
        )
    if not possible_inertia(solid.inertia):
        yield error(
            "impossible_inertia",
            "no body has its inertia, so some of the mesh is inside out. Recalculate its normals.",
        )


def possible_inertia(inertia: np.ndarray) -> bool:
    """Return whether the principal moments are positive and satisfy the triangle inequality."""
    if not np.isfinite(inertia).all():
        return False
    least, middle, most = np.linalg.eigvalsh(inertia)
    return bool(least > 0 and least + middle >= most * (1 - 1e-9))
