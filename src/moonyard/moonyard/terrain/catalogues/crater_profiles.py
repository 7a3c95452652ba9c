"""The radial height profile of a crater as it erodes by diffusion.

Diffusion for a time t is a Gaussian blur of variance 2κt, so the shape depends only on τ = κt/D²,
and one table of profiles serves every crater.
"""

from functools import cache

import numpy as np

REACH = 2.5
"""The distance from the centre at which a profile ends, in crater radii."""
RADII = np.linspace(0, REACH, 161)
TAUS = np.concatenate([[0], np.geomspace(1e-4, 0.1, 63)])
RIM = 0.25
"""The height of a fresh rim above the plain, as a fraction of the depth from rim to floor."""


@cache
def profiles() -> np.ndarray:
    """Return the heights, indexed [TAUS, RADII], of a crater whose fresh depth is 1."""
    fresh = np.where(RADII < 1, RADII**2 - 1 + RIM, RIM * np.maximum(RADII, 1) ** -3)
    # Solve the heat equation on concentric rings by eigendecomposition. Lengths are in radii (D/2),
    # which gives the factor 4 on τ.
    borders = (RADII[:-1] + RADII[1:]) / 2
    root_areas = np.sqrt(np.diff(np.concatenate([[0], borders, [REACH]]) ** 2) / 2)
    flow = np.diag(borders / RADII[1], 1) + np.diag(borders / RADII[1], -1)
    flow -= np.diag(flow.sum(axis=1))
    rates, modes = np.linalg.eigh(flow / root_areas / root_areas[:, None])
    weights = np.exp(4 * TAUS[:, None] * rates) * (modes.T @ (root_areas * fresh))
    table = weights @ modes.T / root_areas
    fade = np.clip((REACH - RADII) / (REACH - 1.5), 0, 1)
    # Rounding makes the table independent of the BLAS kernel.
    return np.round(table * fade**2 * (3 - 2 * fade), 6)


@cache
def segments() -> np.ndarray:
    """Return the intercept and slope of each linear segment of `profiles`, at [TAUS, RADII]."""
    slopes = np.diff(profiles(), append=0) / RADII[1]
    return np.dstack([profiles() - slopes * RADII, slopes]).astype(np.float32)


def nearest_rows(kept: np.ndarray) -> np.ndarray:
    """Return the indices into TAUS that best match these remaining fractions of the fresh depth."""
    return np.searchsorted(-(depths()[:-1] + depths()[1:]) / 2, -kept)


@cache
def depths() -> np.ndarray:
    """Return the rim-to-floor depth for each of TAUS, as a fraction of the fresh depth."""
    return profiles().max(axis=1) - profiles()[:, 0]
