"""The radial profile of a crater as diffusion wears it down.

Diffusion for a time t is a Gaussian blur of variance 2κt, so the shape depends only on
τ = κt/D², and one table of profiles serves every crater.
"""

from functools import cache

import numpy as np

REACH = 2.5
"""A profile ends this many radii from the centre."""
RADII = np.linspace(0, REACH, 161)
TAUS = np.concatenate([[0], np.geomspace(1e-4, 0.1, 63)])
RIM = 0.25
"""Height of a fresh rim above the plain, as a share of the depth from rim to floor."""


@cache
def profiles() -> np.ndarray:
    """Height at [TAUS, RADII] of a crater whose fresh depth is 1."""
    fresh = np.where(RADII < 1, RADII**2 - 1 + RIM, RIM * np.maximum(RADII, 1) ** -3)
    # The heat equation on concentric rings, solved by its modes. A radius is D/2, hence 4τ.
    borders = (RADII[:-1] + RADII[1:]) / 2
    root_areas = np.sqrt(np.diff(np.concatenate([[0], borders, [REACH]]) ** 2) / 2)
    flow = np.diag(borders / RADII[1], 1) + np.diag(borders / RADII[1], -1)
    flow -= np.diag(flow.sum(axis=1))
    rates, modes = np.linalg.eigh(flow / root_areas / root_areas[:, None])
    weights = np.exp(4 * TAUS[:, None] * rates) * (modes.T @ (root_areas * fresh))
    table = weights @ modes.T / root_areas
    fade = np.clip((REACH - RADII) / (REACH - 1.5), 0, 1)
    # Rounded, so that the table is the same whichever BLAS kernel ran.
    return np.round(table * fade**2 * (3 - 2 * fade), 6)


@cache
def segments() -> np.ndarray:
    """`profiles` as straight lines: at [TAUS, RADII], the intercept and slope from there outward."""
    slopes = np.diff(profiles(), append=0) / RADII[1]
    return np.dstack([profiles() - slopes * RADII, slopes]).astype(np.float32)


def nearest_rows(kept: np.ndarray) -> np.ndarray:
    """The indices into TAUS of craters that keep these shares of their depth."""
    return np.searchsorted(-(depths()[:-1] + depths()[1:]) / 2, -kept)


@cache
def depths() -> np.ndarray:
    """For each of TAUS, the depth from the highest point to the floor, as a share of the fresh."""
    return profiles().max(axis=1) - profiles()[:, 0]
