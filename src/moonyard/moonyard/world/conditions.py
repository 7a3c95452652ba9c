"""Scenario settings for non-ideal conditions: air, delays, sensor noise, faults and radio."""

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


class Lander(Config):
    """A fixed radio antenna. It has no body that could be seen or hit."""

    position: tuple[float, float] | None = None
    """Its x and y in the site's coordinates. By default it is where each robot starts."""
    height: Annotated[float, Field(gt=0, le=1000)] = 3.0
    """The antenna's height above the ground, in m."""


class Goal(Config):
    """A place on the ground, in metres from the centre of the world."""

    x: float
    y: float


class Start(Goal):
    """A place on the ground, in metres from the centre of the world, and a heading."""

    heading: float | None = None
    """Degrees anticlockwise from +x. By default it is still drawn."""


class Fault(Config):
    kind: Literal["none", "weak", "stuck"] = "none"
    """A weak wheel has less torque, and a stuck one does not turn."""
    wheel: Annotated[int, Field(ge=0, le=255)] = 0
    """The faulty wheel's index in `drive.left` followed by `drive.right`. It wraps around."""
    strength: Share = 0.1
    """The fraction of its torque that a weak wheel keeps."""
