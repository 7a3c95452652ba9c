"""The keys of a scenario that make a robot less than ideal."""

from typing import Annotated, Literal

from pydantic import Field

from moonyard.config import Config, Share

Shift = Annotated[float, Field(ge=-1, le=1)]
Steps = Annotated[int, Field(ge=0, le=20)]
Multiple = Annotated[float, Field(ge=0, le=100)]


class Offset(Config):
    """Metres along the robot's own axes."""

    x: Shift = 0.0
    y: Shift = 0.0
    z: Shift = 0.0


class Soil(Config):
    """Loose ground, in Bekker's and Janosi and Hanamoto's terms. The defaults are lunar."""

    cohesion: Annotated[float, Field(ge=0, le=1e5)] = 170.0
    """Pa."""
    friction_angle: Annotated[float, Field(ge=5, le=60)] = 35.0
    """Degrees."""
    shear_modulus: Annotated[float, Field(ge=1e-4, le=0.2)] = 0.018
    """K: the shear, in m, that calls up 63% of the soil's strength."""
    cohesive_modulus: Annotated[float, Field(ge=0, le=1e7)] = 1400.0
    """k_c, in N/m^(n+1)."""
    frictional_modulus: Annotated[float, Field(ge=1e4, le=1e9)] = 820_000.0
    """k_φ, in N/m^(n+2)."""
    exponent: Annotated[float, Field(ge=0.1, le=2)] = 1.0
    """n: pressure grows with this power of sinkage."""


class Air(Config):
    """It acts on rotorcraft alone. The default is a vacuum."""

    density: Annotated[float, Field(ge=0, le=100)] = 0.0
    """kg/m³."""
    wind_speed: Annotated[float, Field(ge=0, le=100)] = 0.0
    """m/s."""
    wind_azimuth: float = 0.0
    """Degrees anticlockwise from +x, towards which it blows."""


class Delay(Config):
    """In control steps."""

    action: Steps = 0
    """From a command to the motors."""
    observation: Steps = 0
    """From a measurement to the observation that holds it."""


class Sensing(Config):
    noise: Multiple = 0.0
    """Added afresh to each reading, in multiples of that reading's usual deviation."""
    bias: Multiple = 0.0
    """The same, but drawn once an episode."""
    dropout: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    """The chance that a beam has no return, and that an observation repeats the one before."""


class Fault(Config):
    kind: Literal["none", "weak", "stuck"] = "none"
    """A weak wheel has less torque, and a stuck one does not turn."""
    wheel: Annotated[int, Field(ge=0, le=255)] = 0
    """Counts through `drive.left` and then `drive.right`, and round again."""
    strength: Share = 0.1
    """The share of its torque that a weak wheel keeps."""
