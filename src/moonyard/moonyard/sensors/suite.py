"""One robot's sensors during one episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from moonyard.pose import Pose
from moonyard.rendering.raycast import GROUND, NOTHING, region_of, trace
from moonyard.robots import Robot
from moonyard.robots.sensors import Ranging, RgbdCamera, StarTracker, SunSensor, frame
from moonyard.seed import Seed
from moonyard.sensors.beams import beam_times, beams
from moonyard.sensors.cameras import Cameras
from moonyard.sensors.imu import ImuModel, ImuReading
from moonyard.sensors.timing import TOLERANCE, moment_at
from moonyard.soil.ground import DeformableGround
from moonyard.state import DEFAULT_RATE, BodyState, Moment
from moonyard.terrain.horizon import POINT
from moonyard.world import World
from moonyard.world.far_field import share_in_view

FAR = 1e7
SWEEP_POSES = 11
"""The number of poses along a lidar's sweep, between which those of its beams are interpolated."""
OBJECT_ALBEDO = 0.5
"""The albedo of robots and props, for a lidar's intensity."""

SELF_FILTERED = ("scan", "points")
"""The lasers that ignore their own robot by default, as they did in the first release."""


class Returns(NamedTuple):
    """What a range sensor measures. Each array is indexed [beam], [ring, beam] or [row, column]."""

    ranges: np.ndarray
    """The range along each beam, or a camera's depth, as float32 metres.

    As in REP 117, a value beyond the maximum range is +inf, and one below the minimum is -inf.
    """
    intensities: np.ndarray | None
    """The albedo times the cosine of the angle of incidence, from 0 to 255, if it was asked for."""


@dataclass(frozen=True)
class SensorSuite:
    """The sensors of one robot during one episode.

    Noise depends only on the seed, the sensor and the time, not on which other sensors are read.
    Each method takes the sensor's key under `sensors` in the robot file.
    """

    world: World
    robot: Robot
    seed: Seed
    ground: DeformableGround | None = None
    _imus: dict[str, ImuModel] = field(default_factory=dict)

    @property
    def cameras(self) -> Cameras:
        return Cameras(self.world, self.robot, self.seed, self.ground)

    def pose(self, name: str, body: BodyState) -> Pose:
        """Return the world pose of the named sensor, for the robot in the state `body`."""
        return self.robot.model.link_pose(frame(name), body.pose, body.joint_positions)

    def imu(self, name: str, moments: Sequence[Moment], number: int) -> ImuReading:
        """Return an IMU's sample of the given number, as `ImuModel.read` does."""
        if name not in self._imus:
            sensor, seed = self._settings(name), self.seed.child(name)
            self._imus[name] = ImuModel(
                sensor, self.robot.model, frame(name), self.world.settings, seed
            )
        return self._imus[name].read(moments, number)

    def returns(
        self,
        name: str,
        moments: Sequence[Moment],
        time: float,
        lost: float = np.inf,
        with_intensities: bool = False,
    ) -> Returns:
        """Read a lidar, a depth camera or an altimeter, with noise, bias and dropout.

        Args:
            name: The sensor's name.
            moments: The episode's recent moments.
            time: The time of the measurement. A lidar with motion distortion has swept for one
                period until then.
            lost: The range of a beam that drops out.
            with_intensities: Whether to compute the intensities too.
        """
        sensor, now = self._settings(name), moment_at(moments, time)
        if isinstance(sensor, RgbdCamera):
            depth = self.cameras.scene(now).render(self.cameras.camera(name, now.body)).depth
            return Returns(self.measured(name, depth, time, lost), None)
        (origins, rays), shape = self._rays(name, moments, time), beams(sensor).shape[:-1]
        is_filtered = name in SELF_FILTERED if sensor.self_filter is None else sensor.self_filter
        bodies = now.others if is_filtered else (now.body, *now.others)
        robots = [(self.robot.model, body) for body in bodies]
        normals, intensities = np.zeros_like(rays) if with_intensities else None, None
        ranges, hit_ids = trace(
            self.world, origins, rays, sensor.max_range, robots, now.props, normals, self.ground
        )
        if normals is not None:
            near = region_of(self.world, origins, sensor.max_range)
            shares = self._albedos(hit_ids, near.world) * abs(np.einsum("ki,ki->k", normals, rays))
            intensities = (255 * shares).astype(np.float32).reshape(shape)
        return Returns(self.measured(name, ranges.reshape(shape), time, lost), intensities)

    def measured(self, name: str, ranges: np.ndarray, time: float, lost: float) -> np.ndarray:
        """Return true ranges as a sensor reports them, with its noise, dropout and limits."""
        sensor: Ranging = self._settings(name)
        rng = self._rng(name, time)
        ranges = ranges + self._errors(name, rng, sensor.noise, ranges.shape)
        if dropout := self.world.settings.sensing.dropout:
            ranges[rng.random(ranges.shape) < dropout] = lost
        ranges[ranges > sensor.max_range], ranges[ranges < sensor.min_range] = np.inf, -np.inf
        return ranges.astype(np.float32)

    def sun_direction(self, name: str, now: Moment) -> np.ndarray | None:
        """Return the unit vector to the Sun in a sun sensor's frame, or None if it is not seen."""
        sensor: SunSensor = self._settings(name)
        pose, sun = self.pose(name, now.body), self._sun(now)
        direction = sun @ pose.rotation
        if direction[0] < math.cos(math.radians(sensor.fov) / 2) or self._is_hidden(pose, sun, now):
            return None
        return self._angle_error(name, now, sensor.noise).rotation @ direction

    def attitude(self, name: str, now: Moment) -> np.ndarray | None:
        """Return a star tracker's orientation in the world, or None if it cannot see the stars."""
        sensor: StarTracker = self._settings(name)
        pose, sun = self.pose(name, now.body), self._sun(now)
        view = pose.rotation[:, 0]
        is_near_sun = view @ sun > math.cos(math.radians(sensor.sun_exclusion))
        if (
            (is_near_sun and not self._is_hidden(pose, sun, now))
            or math.hypot(*now.body.angular_velocity) > math.radians(sensor.max_turn_rate)
            or self._is_hidden(pose, view, now)
        ):
            return None
        return np.array((pose @ self._angle_error(name, now, sensor.noise)).orientation)

    def deviation(self, name: str) -> float:
        """Return the standard deviation of a sensor's total noise, including the scenario's."""
        return math.hypot(1, self.world.settings.sensing.noise) * float(self._settings(name).noise)

    def _settings(self, name: str) -> Any:
        return getattr(self.robot.settings.sensors, name)

    def _rays(
        self, name: str, moments: Sequence[Moment], time: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the origins (1 or k, 3) and the directions (k, 3) of the beams, in the world."""
        sensor = self._settings(name)
        directions = beams(sensor)
        if not getattr(sensor, "motion_distortion", False):
            pose = self.pose(name, moment_at(moments, time).body)
            return np.array([pose.position], float), directions.reshape(-1, 3) @ pose.rotation.T
        times = time - 1 / sensor.rate + beam_times(sensor)
        knots = np.linspace(times[0], times[-1], SWEEP_POSES)
        poses = (self.pose(name, moment_at(moments, knot).body) for knot in knots)
        rows = np.array([np.append(pose.position, pose.rotation) for pose in poses])
        mixed = np.column_stack([np.interp(times, knots, column) for column in rows.T])
        rays = np.einsum("bij,...bj->...bi", mixed[:, 3:].reshape(-1, 3, 3), directions)
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        return np.broadcast_to(mixed[:, :3], rays.shape).reshape(-1, 3).copy(), rays.reshape(-1, 3)

    def _albedos(self, hit_ids: np.ndarray, near: World) -> np.ndarray:
        ground, rocks = (
            np.mean(self.world.settings.appearance.colour(k)) for k in ("ground", "rocks")
        )
        others = np.where(hit_ids < len(near.rocks), rocks, OBJECT_ALBEDO)
        return np.where(hit_ids == GROUND, ground, others)

    def _sun(self, now: Moment) -> np.ndarray:
        return np.array(self.world.sky.at(now.time, *now.body.pose.position[:2]).sun)

    def _is_hidden(self, eye: Pose, direction: np.ndarray, now: Moment) -> bool:
        """Return whether the sky in a direction is below the horizon or behind something."""
        if not share_in_view(self.world, eye.position, direction.tolist(), POINT):
            return True
        others = [(self.robot.model, other) for other in now.others]
        origin, ray = np.array([eye.position], float), np.array([direction], float)
        _, hit_ids = trace(self.world, origin, ray, FAR, others, now.props, ground=self.ground)
        return bool(hit_ids[0] != NOTHING)

    def _angle_error(self, name: str, now: Moment, degrees: float) -> Pose:
        rng = self._rng(name, now.time)
        return Pose.from_turn(self._errors(name, rng, np.full(3, math.radians(degrees)), (3,)))

    def _rng(self, name: str, time: float) -> np.random.Generator:
        """Return the noise generator of a sensor at a time, whichever rate has led to that time."""
        ticks = time * DEFAULT_RATE
        is_whole = abs(ticks - round(ticks)) < TOLERANCE
        return self.seed.child(name, round(ticks) if is_whole else f"{time:.6f}").rng()

    def _errors(
        self, name: str, rng: np.random.Generator, deviation: Any, shape: tuple[int, ...]
    ) -> np.ndarray:
        """Sample the total noise, plus one constant bias for each element of `deviation`."""
        sensing = self.world.settings.sensing
        bias = self.seed.child(name, "bias").rng().normal(0, sensing.bias * deviation)
        return rng.normal(bias, math.hypot(1, sensing.noise) * deviation, shape)
