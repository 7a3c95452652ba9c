"""What a route costs a rover in energy and time, as estimated from the coarse map."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from moonyard.control.power import SECONDS_PER_HOUR, idle_load, lights_load
from moonyard.pose import Pose
from moonyard.rendering.sky import daylight
from moonyard.robots import Robot
from moonyard.robots.parts import Power
from moonyard.state import BodyState
from moonyard.tasks.ground.coarse_map import CoarseMap
from moonyard.world import World

PACE = 0.8
"""The share of its top speed at which a rover gets along a route, with its slip and detours."""
RESISTANCE = 0.2
"""The wheels' work for each metre of a level route over the weight, with slip and steering."""
CLIMBING = 2.0
"""The wheels' work on a climb, over the potential energy that it gains."""
LIGHT_PERIOD = 3600.0
"""The seconds of the sky's time for which one map of the sunlight is used."""
LEAST_PERIOD, KEPT_MAPS = 5.0, 32
"""The least simulated seconds for which a map is used, and the number that are remembered."""
LEAST_GAIN = 0.1
"""A stop is worth making if the panels give this share more than the idle load."""
HEADINGS = np.radians(np.arange(0, 360, 10))


class Estimate(NamedTuple):
    seconds: float
    """The time for driving and charging."""
    lowest: float
    """The lowest charge, as a share of the capacity, if the rover charges wherever it can."""


class EnergyModel:
    """Estimates the energy and the time that a route takes.

    It counts no sunlight while the rover drives, since the panels may then face any way.
    """

    def __init__(self, world: World, robot: Robot, coarse: CoarseMap) -> None:
        self._world, self._robot, self._map = world, robot, coarse
        self.system, physics = robot.part(Power).system, world.settings.physics
        self.speed = PACE * min(robot.drive.limits.speed, robot.drive.top_speed)
        self._weight = robot.model.mass * physics.mass_scale * physics.gravity
        self._loads = idle_load(robot), lights_load(robot)
        self._joint_losses = _joint_losses(robot, self.speed / PACE)
        self._height = mapped_height(robot)
        scale = world.settings.sky.time_scale if world.settings.sky else 0
        self._period = max(LIGHT_PERIOD / scale, LEAST_PERIOD) if scale else math.inf
        self._light: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def sunlight(self, time: float) -> np.ndarray:
        """Return the share of the Sun's disc that is in view at the `mapped_height`, as [iy, ix]."""
        return self._maps(time)[0]

    def well_lit(self, time: float) -> np.ndarray:
        """Return the cells that are in full sunlight, as are all their neighbours."""
        return self._maps(time)[1]

    def _maps(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        if (index := round(time / self._period)) not in self._light:
            if len(self._light) == KEPT_MAPS:
                del self._light[next(iter(self._light))]
            shares = self._map.sunlight(index and index * self._period, self._height)
            lit = ndimage.binary_erosion(shares > 0.9, np.ones((3, 3)))
            self._light[index] = shares.astype(np.float32), lit
        return self._light[index]

    def best_heading(self, time: float, body: BodyState) -> tuple[float, float]:
        """Return the smallest turn after which the panels give nearly their most, and that in W."""
        world, sun = self._world, self._world.sky.at(time, *body.pose.position[:2]).sun
        power = np.zeros(len(HEADINGS))
        for name, pose in self._robot.part(Power).panel_poses(self._robot.model, body).items():
            x, y, z = pose.rotation[:, 0]
            level = (x * sun[0] + y * sun[1]) * np.cos(HEADINGS)
            level += (x * sun[1] - y * sun[0]) * np.sin(HEADINGS)
            power += self.system.panels[name].gain * np.maximum(level + z * sun[2], 0)
        turns = ((HEADINGS + math.pi) % math.tau - math.pi)[power >= 0.97 * power.max()]
        light = daylight(world.settings, sun[2]).direct.mean() * world.settings.sun.irradiance
        return float(turns[abs(turns).argmin()]), float(power.max() * light)

    def charging_power(self, time: float) -> float:
        """Return what the battery gains in W while the rover stands level in the sun, or else 0."""
        gain = self.best_heading(time, self._robot.body("", Pose()).start)[1] - self._loads[0]
        return gain if gain > LEAST_GAIN * self._loads[0] else 0.0

    def least_sunlight(self, time: float) -> float:
        """Return the share of the Sun's disc in which a stop gains a third of the most it can."""
        gain = self.charging_power(time)
        return (self._loads[0] + gain / 3) / (self._loads[0] + gain) if gain else math.inf

    def steps(self, cells: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the seconds and the share of the capacity that it takes to reach each cell (k, 2).

        Each is counted from the cell before it.
        """
        rows, columns = cells.T
        lengths = np.hypot(*np.diff(cells, axis=0, prepend=cells[:1]).T) * self._map.cell
        heights = self._map.heights[rows, columns]
        rises, seconds = np.diff(heights, prepend=heights[:1]), lengths / self.speed
        work = self._weight * (RESISTANCE * lengths + CLIMBING * np.maximum(rises, 0))
        load = self._loads[0] + self._loads[1] * ~self.well_lit(time)[rows, columns]
        joules = (work + self._joint_losses * seconds) / self.system.efficiency + load * seconds
        return seconds, joules / SECONDS_PER_HOUR / self.system.capacity

    def estimate(self, cells: np.ndarray, reserve: float) -> Estimate:
        """Follow a route from the episode's start, and stop to charge wherever that is needed."""
        time, charge = 0.0, self.system.charge
        lowest, left = charge, float(self.steps(cells, 0.0)[1].sum())
        for stretch in np.array_split(np.arange(len(cells)), max(len(cells) // 20, 1)):
            own = cells[max(stretch[0] - 1, 0) : stretch[-1] + 1]
            (seconds, shares), power = self.steps(own, time), self.charging_power(time)
            lit = self.well_lit(time)[tuple(own.T)] & bool(power)
            for duration, share, is_lit in zip(seconds.tolist(), shares.tolist(), lit, strict=True):
                time, charge, left = time + duration, charge - share, left - share
                lowest = min(lowest, charge)
                if is_lit and (gain := min(left + 2 * reserve, 1) - charge) > 0:
                    time += gain * self.system.capacity * SECONDS_PER_HOUR / power
                    charge += gain
            if lowest < reserve:
                break
        return Estimate(time, lowest)


def _joint_losses(robot: Robot, speed: float) -> float:
    """Return the power that the friction in the wheels' joints takes at a speed in m/s, in W."""
    spin, joints = speed / robot.drive.wheel_radius, map(robot.model.joint, robot.drive.wheels)
    return sum((joint.friction + joint.damping * spin) * spin for joint in joints)


def mapped_height(robot: Robot) -> float:
    """Return the height above the ground for which the sunlight is mapped, in m.

    It is half that of the highest panel, to allow for the shadows of relief that the map lacks.
    """
    poses = robot.part(Power).panel_poses(robot.model, robot.body("", Pose()).start)
    top = max((float(pose.position[2]) for pose in poses.values()), default=0.0)
    return (top + robot.drive.ride_height) / 2
