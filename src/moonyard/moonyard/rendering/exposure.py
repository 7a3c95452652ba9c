"""An image sensor, which turns light into pixel values."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from moonyard.assets.materials.colour import to_srgb
from moonyard.robots.sensors import ImageSensor
from moonyard.runtime.compiled import kernel
from moonyard.seed import Seed
from moonyard.world.settings import Settings

GAIN = 3.2 / 1361
"""The signal at an exposure of 1, for light of 1 W/m²."""
FULL = 3.0
"""The signal at which a pixel saturates."""
MIDDLE_GREY = 0.16
"""The mean signal that automatic exposure aims at."""
MAX_AUTOMATIC = 3000.0
"""The longest automatic exposure."""
STEPS, NOISES = 1 << 15, 1 << 16
LUMINANCE = 0.2126, 0.7152, 0.0722


class Exposure(NamedTuple):
    """The settings of an image sensor."""

    exposure: float | None = 1.0
    """Multiplies the light. None chooses it from each image's own brightness."""
    full_well: float | None = None
    """The electrons at which a pixel saturates, or None for no noise."""
    read_noise: float = 0.0
    """The standard deviation of a reading, in electrons."""
    is_mono: bool = False

    @classmethod
    def of(cls, settings: Settings, camera: ImageSensor | None = None) -> "Exposure":
        """Return the sensor of a robot's camera in a scenario, or else that of an outside view."""
        shared, own = settings.camera, camera.exposure if camera else 1.0
        exposure = None
        if own != "auto" and shared.exposure != "auto":
            exposure = own * shared.exposure * settings.appearance.exposure
        if camera is None:
            return cls(exposure)
        read_noise = camera.read_noise if shared.read_noise is None else shared.read_noise
        return cls(exposure, shared.full_well or camera.full_well, read_noise, camera.is_mono)


def automatic(light: np.ndarray) -> float:
    """Return the exposure that brings whatever is lit in an image to middle grey."""
    stride = max(len(light) // 32, 1)
    levels = (light[::stride, ::stride] @ np.array(LUMINANCE)).ravel()
    lit = levels[levels > 0]  # A black sky does not count, and the Sun's disc counts little.
    mean = np.minimum(lit, np.quantile(lit, 0.98)).mean() if len(lit) else 0.0
    return MIDDLE_GREY / max(GAIN * mean, MIDDLE_GREY / MAX_AUTOMATIC)


def to_image(light: np.ndarray, sensor: Exposure, seed: Seed | None = None) -> np.ndarray:
    """Return the uint8 image [row, column, channel] of some light. `seed` decides the noise."""
    gain = GAIN * (sensor.exposure or automatic(light)) / FULL
    if sensor.is_mono:
        light = (light @ np.array(LUMINANCE, np.float32))[..., None]
    image, well = np.empty(light.shape, np.uint8), sensor.full_well
    values = light.reshape(-1), gain, _response(), image.reshape(-1)
    if well is None or seed is None:
        _develop(*values, np.empty(1024, np.uint16))
    else:
        key = seed.rng().integers(1 << 62, dtype=np.uint64)
        _develop_noisily(*values, 1 / well, (sensor.read_noise / well) ** 2, _normals(), key)
    return image


@cache
def _response() -> np.ndarray:
    """Return the value of each step of signal: sRGB, with a shoulder that holds the highlights."""
    signal = np.linspace(0, FULL, STEPS)
    toned = signal / (1 + signal**2.5 * (1 - FULL**-2.5)) ** 0.4
    return np.round(255 * to_srgb(toned)).astype(np.uint8)


@cache
def _normals() -> np.ndarray:
    return Seed(0).child("image noise").rng().standard_normal(NOISES, np.float32)


@kernel
def _develop(
    light: np.ndarray, gain: float, response: np.ndarray, out: np.ndarray, steps: np.ndarray
) -> None:
    scale, last = np.float32(gain * (STEPS - 1)), np.float32(STEPS - 1)
    for start in range(0, len(light), len(steps)):
        levels, values = light[start : start + len(steps)], out[start:]
        for k in range(len(levels)):  # This loop is vectorized, since it reads no table.
            steps[k] = np.int32(min(max(levels[k] * scale, np.float32(0)), last) + np.float32(0.5))
        for k in range(len(levels)):
            values[k] = response[steps[k]]


@kernel
def _develop_noisily(
    light: np.ndarray,
    gain: float,
    response: np.ndarray,
    out: np.ndarray,
    shot: float,
    read: float,
    normals: np.ndarray,
    key: np.uint64,
) -> None:
    for k in range(len(light)):
        key = key * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        signal = min(max(light[k] * gain, 0.0), 2.0)
        signal += normals[key >> np.uint64(48)] * math.sqrt(shot * signal + read)
        out[k] = response[np.uint64(int(min(max(signal, 0.0), 1.0) * (STEPS - 1) + 0.5))]
