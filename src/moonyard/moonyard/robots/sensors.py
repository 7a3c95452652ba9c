"""The `sensors` section of a robot file. A sensor that is omitted or null is disabled."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import ExposureFactor, explain, key_remedy, refusal
from moonyard.errors import shown, suggest
from moonyard.pose import Pose
from moonyard.robots.model import Joint, Link, Model
from moonyard.state import DEFAULT_RATE

Noise = Annotated[float, Field(ge=0, le=10)]
Coefficient = Annotated[float, Field(ge=-10, le=10)]
Elevation = Annotated[float, Field(ge=-90, le=90)]
OPTICAL = Pose.from_angles((0, 0, 0), -math.pi / 2, 0, -math.pi / 2)
"""The pose of a camera's optical frame, as in REP 103: z forward, x right, y down."""
MAX_SENSORS = 32
NAME = re.compile(r"[A-Za-z](_?[A-Za-z0-9]){0,40}")
RESERVED = frozenset(
    "cmd_vel cmd_wrench collective contacts ee_pose ee_twist fuel goal goal_pose gripper "  # noqa: SIM905
    "ground_truth height_scan holding joint_commands joint_states joint_trajectory lights metrics odom "
    "outcome payload reward robot_description rotor terminated tf tf_static truncated wheels zones "
    "battery_state coarse_costs coarse_heights coarse_sunlight earth_direction power radio sun_direction "
    "state instruction depth body wrist scene surround".split()
)
"""The names of a robot's other topics and observations, which a sensor cannot have."""


class Placement(Config):
    """A frame relative to a link."""

    position: tuple[float, float, float] = (0, 0, 0)
    """The position in the link's frame, in m."""
    roll: float = 0.0
    """The roll relative to the link, in degrees."""
    pitch: float = 0.0
    """The pitch relative to the link, in degrees. Positive looks down."""
    yaw: float = 0.0
    """The yaw relative to the link, in degrees."""

    @property
    def pose(self) -> Pose:
        return Pose.from_angles(
            self.position, *map(math.radians, (self.roll, self.pitch, self.yaw))
        )


class Mounted(Placement):
    type: str
    """The kind of sensor. It can be left out if the sensor's name implies it."""
    link: str | None = None
    """The link that the sensor is attached to. The default is the base link."""
    rate: Annotated[float, Field(ge=0.01, le=10_000)] = DEFAULT_RATE
    """The samples per second, at most one for each physics step."""


class Imu(Mounted):
    type: Literal["imu"] = "imu"
    gyroscope_noise: Noise = 0.002
    """The standard deviation of one sample, in rad/s."""
    gyroscope_noise_density: Noise | None = None
    """The white noise in rad/s/√Hz, instead of `gyroscope_noise`."""
    gyroscope_bias: Noise = 0.0
    """The standard deviation of the bias at the start of an episode, in rad/s."""
    gyroscope_bias_walk: Noise = 0.0
    """The random walk of the bias, in rad/s/√s."""
    accelerometer_noise: Noise = 0.01
    """The standard deviation of one sample, in m/s²."""
    accelerometer_noise_density: Noise | None = None
    """The white noise in m/s²/√Hz, instead of `accelerometer_noise`."""
    accelerometer_bias: Noise = 0.0
    """The standard deviation of the bias at the start of an episode, in m/s²."""
    accelerometer_bias_walk: Noise = 0.0
    """The random walk of the bias, in m/s²/√s."""
    orientation: bool = True
    """Whether it also reports its true orientation, which a real IMU cannot measure."""

    @model_validator(mode="after")
    def _check_noise(self) -> Self:
        for key in "gyroscope_noise", "accelerometer_noise":
            if key in self.model_fields_set and getattr(self, f"{key}_density") is not None:
                raise refusal(f"{key}_density", f"cannot go with `{key}`. Keep one.")
        return self

    @property
    def deviations(self) -> tuple[float, float]:
        """The standard deviation of one sample of the gyroscope, and of the accelerometer."""
        gyroscope, accelerometer = self.gyroscope_noise_density, self.accelerometer_noise_density
        root = math.sqrt(self.rate)
        return (
            self.gyroscope_noise if gyroscope is None else gyroscope * root,
            self.accelerometer_noise if accelerometer is None else accelerometer * root,
        )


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


class Laser(Ranging):
    self_filter: bool | None = None
    """Whether its beams pass through the robot's own body. By default only `scan` and `points` do."""


class Altimeter(Laser):
    """A single beam along the sensor's x axis, which points down by default."""

    type: Literal["altimeter"] = "altimeter"
    pitch: float = 90.0
    max_range: Length = 100.0


class Sweeping(Laser):
    beams: Annotated[int, Field(ge=2, le=8192)] = 360
    """The number of beams across the field of view."""
    fov: Annotated[float, Field(gt=0, le=360)] = 360.0
    """The horizontal field of view, in degrees."""
    motion_distortion: bool = False
    """Whether each beam is measured at its own time in the sweep, instead of all at once."""


class Scanner(Sweeping):
    """A planar lidar."""

    type: Literal["scan"] = "scan"


class Lidar(Sweeping):
    """A lidar with several rings of beams."""

    type: Literal["lidar"] = "lidar"
    rings: Annotated[int, Field(ge=2, le=128)] = 16
    lowest: Elevation = -25.0
    """The lowest ring's elevation, in degrees."""
    highest: Elevation = 5.0
    """The highest ring's elevation, in degrees."""

    @model_validator(mode="after")
    def _check_rings(self) -> Self:
        _check_elevations(self.lowest, self.highest)
        return self


class ImageSensor(Mounted):
    """What every kind of camera has."""

    width: Annotated[int, Field(ge=8, le=4096)] = 160
    """The image width, in pixels."""
    height: Annotated[int, Field(ge=8, le=4096)] = 120
    """The image height, in pixels."""
    fov: Annotated[float, Field(ge=1, le=150)] = 80.0
    """The horizontal field of view without distortion, in degrees."""
    distortion: Annotated[tuple[Coefficient, ...], Field(max_length=5)] = ()
    """OpenCV's k1, k2, p1, p2 and k3. Those that are left out are 0."""
    exposure: ExposureFactor = 1.0
    """Multiplies the light. "auto" chooses it from each image's own brightness."""
    full_well: Annotated[float, Field(ge=10, le=1e8)] | None = None
    """The electrons at which a pixel saturates, which sets the shot noise. Without it there is no noise."""
    read_noise: Annotated[float, Field(ge=0, le=1e4)] = 0.0
    """The standard deviation of a reading, in electrons."""

    @property
    def is_mono(self) -> bool:
        return False

    @property
    def eyes(self) -> dict[str, float]:
        """The name of each of its lenses, with its distance to the left of the mount, in m."""
        return {"": 0.0}


class RgbdCamera(ImageSensor, Ranging):
    type: Literal["camera"] = "camera"


class ColourCamera(ImageSensor):
    type: Literal["colour", "color"] = "colour"


class MonoCamera(ImageSensor):
    type: Literal["mono"] = "mono"

    @property
    def is_mono(self) -> bool:
        return True


class StereoCamera(ImageSensor):
    """Two parallel cameras, on either side of the mount."""

    type: Literal["stereo"] = "stereo"
    baseline: Annotated[float, Field(gt=0, le=10)] = 0.12
    """The distance between the two, in m."""
    mono: bool = False
    """Whether they are monochrome."""

    @property
    def is_mono(self) -> bool:
        return self.mono

    @property
    def eyes(self) -> dict[str, float]:
        return {"left": self.baseline / 2, "right": -self.baseline / 2}


class SunSensor(Mounted):
    """Measures the direction of the Sun. It looks along its x axis, which points up by default."""

    type: Literal["sun_sensor"] = "sun_sensor"
    pitch: float = -90.0
    fov: Annotated[float, Field(gt=0, le=360)] = 180.0
    """The full angle of the cone in which it sees the Sun, in degrees."""
    noise: Noise = 0.1
    """The standard deviation about each axis, in degrees."""


class StarTracker(Mounted):
    """Measures its own orientation. It looks along its x axis, which points up by default."""

    type: Literal["star_tracker"] = "star_tracker"
    pitch: float = -90.0
    noise: Noise = 0.005
    """The standard deviation about each axis, in degrees."""
    sun_exclusion: Annotated[float, Field(ge=0, le=180)] = 30.0
    """The angle from the Sun within which it is blinded, in degrees."""
    max_turn_rate: Annotated[float, Field(gt=0)] = 3.0
    """The angular speed above which it loses the stars, in degrees per second."""


TYPES: dict[str, type[Mounted]] = {
    kind.model_fields["type"].default: kind
    for kind in (
        Imu,
        Scanner,
        Lidar,
        RgbdCamera,
        ColourCamera,
        MonoCamera,
        StereoCamera,
        Altimeter,
        SunSensor,
        StarTracker,
    )
} | {"color": ColourCamera}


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
    """Sensors under the names that imply their types, and under any other name with a `type`."""

    model_config = ConfigDict(extra="allow")

    odometry: Odometry = Odometry()
    imu: Imu | None = None
    scan: Scanner | None = None
    points: Lidar | None = None
    camera: RgbdCamera | None = None
    wrist_camera: RgbdCamera | None = None
    altimeter: Altimeter | None = None
    sun_sensor: SunSensor | None = None
    star_tracker: StarTracker | None = None
    surround_camera: SurroundCamera | None = None

    @model_validator(mode="before")
    @classmethod
    def _validate_others(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if len(values) > MAX_SENSORS:
            raise ValueError(f"has {len(values)} entries, and the limit is {MAX_SENSORS}.")
        known = cls.model_fields
        return {
            name: keys if name in known else _sensor(str(name), keys, known)
            for name, keys in values.items()
        }

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        mounted = self.mounted()
        for name, sensor in mounted.items():
            eyes = sensor.eyes if isinstance(sensor, ImageSensor) else {}
            for taken in {f"{name}_{eye or 'optical'}" for eye in eyes} & mounted.keys():
                raise refusal(taken, f"is also the name of a part of '{name}'. Rename one.")
        return self

    def mounted(self) -> dict[str, Mounted]:
        return {name: sensor for name, sensor in self if isinstance(sensor, Mounted)}

    def mount(self, model: Model) -> Model:
        """Return the model with a link added for each mounted sensor, named by `frame`."""
        base = model.links[0].name
        places = {frame(name): (s.link or base, s.pose) for name, s in self.mounted().items()}
        for name, sensor in self.mounted().items():
            for eye, left in sensor.eyes.items() if isinstance(sensor, ImageSensor) else ():
                place = Pose((0, left, 0)) @ OPTICAL if left else OPTICAL
                places[optical_frame(name, eye)] = frame(name), place
        joints = (
            Joint(f"{name}_joint", "fixed", link, name, pose)
            for name, (link, pose) in places.items()
        )
        return Model((*model.links, *map(Link, places)), (*model.joints, *joints))


def is_free_name(name: str) -> bool:
    """Return whether a sensor of any type can have a name."""
    # Sensors are read as attributes, so a method of the same name would hide one.
    is_taken = name in RESERVED or name in Sensors.model_fields or hasattr(Sensors, name)
    return bool(NAME.fullmatch(name)) and not (is_taken or name.endswith("_optical"))


def _sensor(name: str, keys: Any, known: Mapping[str, Any]) -> Mounted:
    """Validate a sensor whose name does not imply its type."""
    if isinstance(keys, Mounted):
        return keys
    if not (isinstance(keys, Mapping) and "type" in keys):
        raise refusal(
            name,
            f"unknown key. {key_remedy(name, known)} A sensor of any other name needs a `type`: "
            f"{', '.join(TYPES)}.",
        )
    if not is_free_name(name):
        raise refusal(
            name,
            "is reserved, or cannot name a topic. Choose another name of letters, digits and "
            "single underscores.",
        )
    if str(kind := keys["type"]) not in TYPES:
        raise refusal(f"{name}.type", f"cannot be {shown(kind)}. {suggest(kind, TYPES)}")
    try:
        return TYPES[kind].model_validate(keys)
    except ValidationError as error:
        key, reason = explain(error)
        raise refusal(f"{name}.{key}", reason) from None


def frame(sensor: str) -> str:
    """Return the name of a sensor's link.

    The prefix avoids names such as `imu_link` and `camera_frame`, which descriptions often use.
    """
    return f"sensor_{sensor}"


def optical_frame(camera: str, eye: str = "") -> str:
    return frame("_".join(filter(None, (camera, eye, "optical"))))
