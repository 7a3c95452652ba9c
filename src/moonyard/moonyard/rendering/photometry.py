"""How soil scatters light, by Hapke's model, and tables of it for the shader.

The lunar parameters are the 643 nm medians of Sato et al. (2014), from the Lunar Reconnaissance
Orbiter's wide-angle camera. Those of sand are a plausible choice, and are not fitted to data.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import ArrayLike

from moonyard.rendering.textures import ONE, clamp
from moonyard.runtime.compiled import kernel
from moonyard.world.appearance import Appearance

STEPS, PHASES = 24, 1024


class Hapke(NamedTuple):
    albedo: float
    """The single-scattering albedo, w."""
    width: float
    """The width b of the particles' two scattering lobes."""
    backward: float
    """The balance c between the lobes."""
    surge: float
    """The opposition surge's amplitude, B0."""
    surge_width: float
    roughness: float
    """The mean slope of the unresolved relief, in degrees."""
    colour: float
    """The red of the `appearance.ground` for which these parameters give the brightness."""

    def single(self, half_sine: ArrayLike) -> np.ndarray:
        """Return the single scattering with its surge, given the sine of half the phase angle."""
        sine, b, c = np.clip(half_sine, 0, 1 - 1e-9), self.width, self.backward
        cosine = 1 - 2 * sine**2
        lobes = [
            (1 + s * c) / 2 * (1 - b * b) / (1 - 2 * s * b * cosine + b * b) ** 1.5 for s in (1, -1)
        ]
        return sum(lobes) * (1 + self.surge / (1 + sine / np.sqrt(1 - sine**2) / self.surge_width))

    def reflectance(
        self, incidence: ArrayLike, emission: ArrayLike, azimuth: ArrayLike
    ) -> np.ndarray:
        """Return I/F. Angles are in radians, and an `azimuth` of 0 has the Sun behind the viewer."""
        i, e = (np.clip(angle, 1e-4, math.pi / 2 - 1e-4) for angle in (incidence, emission))
        mu0, mu, shadowing = _roughened(i, e, np.asarray(azimuth), math.radians(self.roughness))
        multiple = self._chandrasekhar(mu0) * self._chandrasekhar(mu) - 1
        single = self.single(_half_sine(i, e, azimuth))
        return self.albedo / 4 * mu0 / (mu0 + mu) * (single + multiple) * shadowing

    def _chandrasekhar(self, x: np.ndarray) -> np.ndarray:
        """Return the H function, in Hapke's approximation of 2002."""
        root = math.sqrt(1 - self.albedo)
        r = (1 - root) / (1 + root)
        return 1 / (1 - self.albedo * x * (r + (1 - 2 * r * x) / 2 * np.log(1 + 1 / x)))


SOILS = {
    "mare": Hapke(0.222, 0.254, 0.160, 1.993, 0.0597, 23.657, 0.50),
    "highlands": Hapke(0.429, 0.220, 0.514, 1.61, 0.054, 23.657, 0.66),
    "polar": Hapke(0.4215, 0.1907, 0.8394, 1.5505, 0.0155, 23.657, 0.66),
    "sand": Hapke(0.78, 0.2, 0.3, 0.6, 0.08, 14.0, 0.66),
}


def soil_of(appearance: Appearance) -> Hapke:
    lunar = "highlands" if appearance.ground[0] > 0.58 else "mare"
    return SOILS[appearance.photometry or ("sand" if any(appearance.sky) else lunar)]


def _half_sine(i: np.ndarray, e: np.ndarray, azimuth: ArrayLike) -> np.ndarray:
    cosine = np.cos(i) * np.cos(e) + np.sin(i) * np.sin(e) * np.cos(azimuth)
    return np.sqrt(np.maximum(1 - cosine, 0) / 2)


def _roughened(
    i: np.ndarray, e: np.ndarray, azimuth: np.ndarray, slope: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the effective cosines of incidence and emission, and the shadowing, by Hapke (1984)."""
    tangent = math.tan(slope)
    chi = 1 / math.sqrt(1 + math.pi * tangent**2)

    def terms(angle: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        ratio = 1 / (tangent * np.tan(angle))
        first, second = np.exp(-2 / math.pi * ratio), np.exp(-(ratio**2) / math.pi)
        return first, second, chi * (np.cos(angle) + np.sin(angle) * tangent * second / (2 - first))

    low, high = np.minimum(i, e), np.maximum(i, e)
    (e1_low, e2_low, eta_low), (e1_high, e2_high, _) = terms(low), terms(high)
    share, scale = np.sin(azimuth / 2) ** 2, tangent / (2 - e1_high - azimuth / math.pi * e1_low)
    mu_low = chi * (
        np.cos(low) + np.sin(low) * scale * (np.cos(azimuth) * e2_high + share * e2_low)
    )
    mu_high = chi * (np.cos(high) + np.sin(high) * scale * (e2_high - share * e2_low))
    mu0, mu = np.where(i <= e, mu_low, mu_high), np.where(i <= e, mu_high, mu_low)
    hidden = np.exp(-2 * np.tan(np.minimum(azimuth, math.pi - 1e-6) / 2))
    seen = mu / terms(e)[2] * np.cos(i) / terms(i)[2] * chi
    return mu0, mu, seen / (1 - hidden + hidden * chi * np.cos(low) / eta_low)


class Tables(NamedTuple):
    """I/F as the product of two tables, since only the phase function changes quickly."""

    smooth: np.ndarray
    """Indexed by the roots of the cosines of incidence and emission, and the sine of half the azimuth."""
    phase: np.ndarray
    """Indexed by the sine of half the phase angle."""


@cache
def tables(soil: Hapke) -> Tables:
    steps = np.linspace(0, 1, STEPS + 1)
    i, e, azimuth = np.meshgrid(*[np.arccos(steps**2)] * 2, 2 * np.arcsin(steps), indexing="ij")
    phase = soil.single(np.arange(PHASES + 1) / PHASES) + soil.albedo
    smooth = soil.reflectance(i, e, azimuth) / (
        soil.single(_half_sine(i, e, azimuth)) + soil.albedo
    )
    return Tables(smooth.astype(np.float32).ravel(), phase.astype(np.float32))


@kernel
def table_position(mu0: f32, mu: f32, cosine: f32) -> tuple[f32, f32, f32, f32, f32]:
    """Locate the cosines of the incidence, the emission and the phase angle in `Tables`.

    Returns:
        The index into `smooth`, the way to the next entry on each axis, and the index into `phase`.
    """
    mu0, mu, half = clamp(mu0, 0, 0.99999), clamp(mu, 0.02, 0.99999), f32(0.5)
    around = (cosine - mu0 * mu) / np.sqrt((ONE - mu0 * mu0) * (ONE - mu * mu))
    a, b = f32(STEPS) * np.sqrt(mu0), f32(STEPS) * np.sqrt(mu)
    c = f32(STEPS) * np.sqrt(clamp(half - half * around, 0, 0.99999))
    at = (np.floor(a) * f32(STEPS + 1) + np.floor(b)) * f32(STEPS + 1) + np.floor(c)
    phase = f32(PHASES) * np.sqrt(clamp(half - half * cosine, 0, 1)) + half
    return at, a - np.floor(a), b - np.floor(b), c - np.floor(c), phase


@kernel
def look_up(table: Tables, at: f32, a: f32, b: f32, c: f32, phase: f32) -> f32:
    """Return the I/F at a `table_position`."""
    first = np.uint64(int(at))
    near = _plane(table.smooth, first, b, c)
    far = _plane(table.smooth, first + np.uint64((STEPS + 1) ** 2), b, c)
    return (near + a * (far - near)) * table.phase[np.uint64(int(phase))]


@kernel
def _plane(values: np.ndarray, first: np.uint64, b: f32, c: f32) -> f32:
    second, one = first + np.uint64(STEPS + 1), np.uint64(1)
    low = values[first] + c * (values[first + one] - values[first])
    return low + b * (values[second] + c * (values[second + one] - values[second]) - low)
