"""Scenario settings for non-ideal conditions: soil, air, delays, sensor noise and faults."""

from typing import Annotated, Literal

from pydantic import Field

from moonyard.config import Config, Share

Shift = Annotated[float, Field(ge=-1, le=1)]
Steps = Annotated[int, Field(ge=0, le=20)]
Multiple = Annotated[float, Field(ge=0, le=100)]


class Offset(Config):
    """An offset along the robot's own axes, in m."""

    x: Shift = 0.0
    y: Shift = 0.0
    z: Shift = 0.0


class Soil(Config):
    """The Bekker and Janosi-Hanamoto parameters of loose soil. The defaults are lunar."""

    cohesion: Annotated[float, Field(ge=0, le=1e5)] = 170.0
    """The cohesion, in Pa."""
    friction_angle: Annotated[float, Field(ge=5, le=60)] = 35.0
    """The angle of internal friction, in degrees."""
    shear_modulus: Annotated[float, Field(ge=1e-4, le=0.2)] = 0.018
    """K: the shear displacement, in m, that mobilizes 63% of the soil's strength."""
    cohesive_modulus: Annotated[float, Field(ge=0, le=1e7)] = 1400.0
    """k_c, in N/m^(n+1)."""
    frictional_modulus: Annotated[float, Field(ge=1e4, le=1e9)] = 820_000.0
    """k_φ, in N/m^(n+2)."""
    exponent: Annotated[float, Field(ge=0.1, le=2)] = 1.0
    """n: pressure grows with this power of sinkage."""


class Air(Config):
    """The atmosphere, which affects only rotorcraft. The default is a vacuum."""

    density: Annotated[float, Field(ge=0, le=100)] = 0.0
    """The air density, in kg/m³."""
    wind_speed: Annotated[float, Field(ge=0, le=100)] = 0.0
    """The wind speed, in m/s."""
    wind_azimuth: float = 0.0
    """The direction that the wind blows towards, in degrees anticlockwise from +x."""


class Delay(Config):
    """Action and observation delays, in control steps."""

    action: Steps = 0
    """The control steps from a command until the motors receive it."""
    observation: Steps = 0
    """The control steps from a measurement until it appears in the observation."""


class Sensing(Config):
    noise: Multiple = 0.0
    """Noise sampled for each reading, as a multiple of its nominal standard deviation."""
    bias: Multiple = 0.0
    """Bias sampled once per episode, as a multiple of the reading's nominal standard deviation."""
    dropout: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    """The chance that a beam has no return, and that an observation repeats the one before."""


class Fault(Config):
    kind: Literal["none", "weak", "stuck"] = "none"
    """A weak wheel has less torque, and a stuck one does not turn."""
    wheel: Annotated[int, Field(ge=0, le=255)] = 0
    """The faulty wheel's index in `drive.left` followed by `drive.right`. It wraps around."""
    strength: Share = 0.1
    """The fraction of its torque that a weak wheel keeps."""
