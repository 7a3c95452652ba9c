"""The `sensors` section of a robot file. A sensor that is omitted or null is disabled."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.robots.model import Joint, Link, Model
from moonyard.state import CONTROL_PERIOD, Pose

Noise = Annotated[float, Field(ge=0, le=10)]
Elevation = Annotated[float, Field(ge=-90, le=90)]
OPTICAL = Pose.from_angles((0, 0, 0), -math.pi / 2, 0, -math.pi / 2)
"""The pose of a camera's optical frame, as in REP 103: z forward, x right, y down."""


class Mounted(Config):
    link: str | None = None
    """The link that the sensor is attached to. The default is the base link."""
    position: tuple[float, float, float] = (0, 0, 0)
    """The sensor's position in that link's frame, in m."""
    roll: float = 0.0
    """The roll relative to the link, in degrees."""
    pitch: float = 0.0
    """The pitch relative to the link, in degrees. Positive looks down."""
    yaw: float = 0.0
    """The yaw relative to the link, in degrees."""
    rate: Annotated[float, Field(ge=0.01, le=1 / CONTROL_PERIOD)] = 1 / CONTROL_PERIOD
    """The message rate, in Hz. The period is rounded to a whole number of control steps."""

    @property
    def period(self) -> int:
        """The number of control steps between messages."""
        return round(1 / (self.rate * CONTROL_PERIOD))

    @property
    def pose(self) -> Pose:
        return Pose.from_angles(
            self.position, *map(math.radians, (self.roll, self.pitch, self.yaw))
        )


class Imu(Mounted):
    gyroscope_noise: Noise = 0.002
    """Standard deviation, in rad/s."""
    accelerometer_noise: Noise = 0.01
    """Standard deviation, in m/s²."""


class Ranging(Mounted):
    min_range: Annotated[float, Field(ge=0)] = 0.1
    """The minimum range, in m."""
    max_range: Length = 30.0
    """The maximum range, in m."""
    noise: Noise = 0.005
    """Standard deviation of a range, in m."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_range >= self.max_range:
            raise refusal("min_range", f"should be under max_range ({self.max_range:g}).")
        return self


class Scanner(Ranging):
    """A planar lidar."""

    beams: Annotated[int, Field(ge=2, le=8192)] = 360
    """The number of beams across the field of view."""
    fov: Annotated[float, Field(gt=0, le=360)] = 360.0
    """The horizontal field of view, in degrees."""


class Lidar(Scanner):
    """A lidar with several rings of beams."""

    rings: Annotated[int, Field(ge=2, le=128)] = 16
    lowest: Elevation = -25.0
    """The lowest ring's elevation, in degrees."""
    highest: Elevation = 5.0
    """The highest ring's elevation, in degrees."""

    @model_validator(mode="after")
    def _check_rings(self) -> Self:
        _check_elevations(self.lowest, self.highest)
        return self


class RgbdCamera(Ranging):
    width: Annotated[int, Field(ge=8, le=2048)] = 160
    """The image width, in pixels."""
    height: Annotated[int, Field(ge=8, le=2048)] = 120
    """The image height, in pixels."""
    fov: Annotated[float, Field(ge=1, le=150)] = 80.0
    """The horizontal field of view, in degrees."""


class SurroundCamera(Config):
    """A 360° colour and range camera about the base's z axis, for visual observations.

    It adds no link to the model.
    """

    position: tuple[float, float, float] = (0, 0, 0)
    """The camera's position in the base frame, in m."""
    lowest: Elevation = -76.0
    """The lowest elevation in view, in degrees above the horizontal."""
    highest: Elevation = 22.0
    """The highest elevation in view, in degrees above the horizontal."""
    max_range: Length = 30.0

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        _check_elevations(self.lowest, self.highest)
        return self


def _check_elevations(lowest: float, highest: float) -> None:
    if lowest >= highest:
        raise refusal("lowest", f"should be under highest ({highest:g}).")


class Odometry(Config):
    scale_error: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    """Standard deviation of each wheel's relative size error, sampled once per episode."""


class Sensors(Config):
    odometry: Odometry = Odometry()
    imu: Imu | None = None
    scan: Scanner | None = None
    points: Lidar | None = None
    camera: RgbdCamera | None = None
    wrist_camera: RgbdCamera | None = None
    surround_camera: SurroundCamera | None = None

    def mounted(self) -> dict[str, Mounted]:
        return {name: sensor for name, sensor in self if isinstance(sensor, Mounted)}

    def mount(self, model: Model) -> Model:
        """Return the model with a link added for each mounted sensor, named by `frame`."""
        base = model.links[0].name
        places = {frame(name): (s.link or base, s.pose) for name, s in self.mounted().items()}
        for name, sensor in self.mounted().items():
            if isinstance(sensor, RgbdCamera):
                places[optical_frame(name)] = frame(name), OPTICAL
        joints = (
            Joint(f"{name}_joint", "fixed", link, name, pose)
            for name, (link, pose) in places.items()
        )
        return Model((*model.links, *map(Link, places)), (*model.joints, *joints))


def frame(sensor: str) -> str:
    """Return the name of a sensor's link.

    The prefix avoids names such as `imu_link` and `camera_frame`, which descriptions often use.
    """
    return f"sensor_{sensor}"


def optical_frame(camera: str) -> str:
    return frame(f"{camera}_optical")
