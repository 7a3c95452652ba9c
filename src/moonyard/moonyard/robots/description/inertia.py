"""Correcting the masses and inertias of a description."""

from dataclasses import replace

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.description.report import Report
from moonyard.robots.model import Link, Model

DENSITY = 1000.0
"""The density of a link that has colliders but no mass, in kg/m³. It is also MuJoCo's default."""
MAX_NEGATIVE = 0.1
"""The most negative principal moment that is corrected, as a fraction of the largest."""
UPPER = ([0, 0, 0, 1, 1, 2], [0, 1, 2, 1, 2, 2])
"""The indices of a tensor's elements, in the order of `Link.inertia`."""


def with_valid_inertias(model: Model, report: Report) -> Model:
    """Correct each inertia that no body can have, or record a problem if it is far from valid."""
    links = []
    for link in model.links:
        moments, axes = np.linalg.eigh(link.tensor)
        least, middle, most = moments
        found = f"{least:.4g}, {middle:.4g} and {most:.4g} kg·m²"
        if link.mass < 0 or least < -MAX_NEGATIVE * most:
            report.fault(
                f"link '{link.name}' has a mass or inertia that no body can have: {link.mass:g} kg, "
                f"and principal moments of {found}. None of them may be negative."
            )
        elif least < 0 or most > (least + middle) * (1 + 1e-9):
            moments = np.maximum(moments, 0)
            moments[:2] += max(most - moments[:2].sum(), 0) / 2 + 1e-6 * most
            inertia = (axes * moments @ axes.T)[UPPER]
            links.append(replace(link, inertia=tuple(inertia.tolist())))
            report.change(
                f"the inertia of '{link.name}' has principal moments of {found}, but the two "
                "smaller ones must be positive and add up to the largest. They were raised to "
                f"{moments[0]:.4g} and {moments[1]:.4g}"
            )
    return model.with_links(links)


def with_masses(model: Model, report: Report) -> Model:
    """Estimate the mass of each moving part that has colliders but no mass at all."""
    parts: dict[str, list[Link]] = {}
    for link in model.links:
        joints = [joint.name for joint in model.ancestry(link.name) if joint.kind != "fixed"]
        if joints or not model.mass:
            parts.setdefault(joints[-1] if joints else "", []).append(link)
    massless = (part for part in parts.values() if not any(link.mass for link in part))
    links = [_filled(link) for part in massless for link in part if link.collisions]
    report.change(
        f"these links have no mass, so their colliders were filled at {DENSITY:g} kg/m³",
        (f"{link.name} ({link.mass:.3g} kg)" for link in links),
    )
    model = model.with_links(links)
    if model.mass <= 0:
        report.fault("has no mass. Give its links an <inertial>.")
    return model


def _filled(link: Link) -> Link:
    """Return a link with the mass properties of its colliders' convex hull."""
    import trimesh

    solid = trimesh.convex.convex_hull(np.concatenate([one.outline() for one in link.collisions]))
    solid.density = DENSITY
    inertia = tuple(solid.moment_inertia[UPPER].tolist())
    centre = Pose(tuple(solid.center_mass.tolist()))
    return replace(link, mass=float(solid.mass), centre=centre, inertia=inertia)
