"""Touch down gently, clear of craters and rocks. docs/tasks/landing.md is its manual."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from moonyard.config import Length
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.sites import SiteCriteria, nearest
from moonyard.tasks.ground.surface import clearance
from moonyard.tasks.needs import Need
from moonyard.tasks.outcomes import touchdown
from moonyard.tasks.readings import MOTION, Reading, motion
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world.camera import Camera

MARGIN = 4.0
"""The minimum distance from the start to the world's edge, in metres."""
ROOM = 0.4
"""The distance by which a sampled site can be missed and still be safe, in metres."""
SINK_RATES, DRIFT = (1.0, 3.0), 1.0
"""The range of initial descent rates, and the maximum initial drift along x and y, in m/s."""
LEAN, SPIN = math.radians(8), math.radians(3)
TIPPED = math.radians(25)


class LandingRewards(Rewards):
    progress: float = 0.3
    """The reward per metre towards the nearest safe ground."""
    fuel: float = -3.0
    """The reward per full tank of fuel used."""
    tilt: float = -2.0
    """The reward per second, multiplied by the square of the tilt in radians."""


class LandingSettings(TaskSettings):
    altitude: Annotated[float, Field(ge=5, le=80)] = 25.0
    """The initial altitude, in metres. It varies by up to 20%."""
    touchdown_speed: Annotated[float, Field(gt=0)] = 2.0
    touchdown_tilt: Annotated[float, Field(gt=0, le=25)] = 10.0
    """The maximum tilt at touchdown, in degrees. It is also the steepest safe slope."""
    hazard_height: Length = 0.2
    """Rocks taller and craters deeper than this, in metres, must be outside the legs' circle."""
    time_limit: Seconds = 60.0
    rewards: LandingRewards = LandingRewards()


class Landing(Task):
    """A lander must descend on its thrusters and touch down gently, clear of craters and rocks."""

    Settings = LandingSettings
    needs: ClassVar[tuple[Need, ...]] = (
        needs.thrusters,
        needs.ground,
        needs.lift,
        needs.control("torque.x", "torque.y"),
    )

    robot: Robot
    settings: LandingSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        world, settings, rng = self.world, self.settings, seed.rng()
        self.site_criteria = SiteCriteria(
            self.robot.radius, settings.touchdown_tilt, settings.hazard_height
        )
        roomy, fixed = self.site_criteria.with_margin(ROOM), world.settings.start
        site = roomy.require(world, rng)
        if fixed and not world.settings.goal:
            below, within = (fixed.x, fixed.y), 0.6 * settings.altitude
            if (near := roomy.find(world, rng, below, within)) is not None:
                site = near
            elif len(sites := roomy.survey(world, below, within)):
                site = rng.choice(sites)  # `find` covers only the middle of a streamed world.
        x, y = self.goal_or(site[0], site[1])
        self.goal = np.array([x, y, world.height_at(x, y)])
        half = max((world if world.settings.goal else world.central).size / 2 - MARGIN, 0)
        x, y = (self.goal[:2] + self._offset(rng)).clip(-half, half)
        altitude = settings.altitude * rng.uniform(0.8, 1.2)
        roll, pitch = rng.uniform(-LEAN, LEAN, 2)
        x, y, heading = self.start_or(x, y, rng.uniform(-math.pi, math.pi))
        z = max(self.goal[2], world.height_at(x, y)) + altitude
        self.start = Pose.from_angles((x, y, z), roll, pitch, heading)
        drift, spin = rng.uniform(-DRIFT, DRIFT, 2), rng.uniform(-SPIN, SPIN, 3)
        self.velocity = (*drift, -rng.uniform(*SINK_RATES), *spin)
        self._tank = self.robot.thrusters.tank(world.settings.physics.mass_scale)
        self._safe = self.site_criteria.survey(world, self.goal, 0.6 * settings.altitude)
        if not len(self._safe):  # A goal that the scenario fixes need not be safe.
            self._safe = self.goal[None]

    def _offset(self, rng: np.random.Generator) -> np.ndarray:
        """Sample the start's horizontal offset from a safe site."""
        return rng.uniform(-0.4, 0.4, 2) * self.settings.altitude

    def safe_site(self, now: Moment) -> np.ndarray:
        """Return the safe site (3,) that the expert should make for."""
        return self.goal

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *MOTION,
            Reading("altitude", 1, 0.02),
            Reading("fuel", 1, 0.001),
            Reading("safe_site", 3, 0.02, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        pose = now.body.pose
        return [
            *motion(now.body),
            clearance(self.world, self.robot, pose),
            now.body.fuel / self._tank,
            pose.inverse().transform(self.safe_site(now)),
        ]

    def may_touch(self, now: Moment) -> bool:
        return touchdown.is_near(self.world_with_props, self.robot, now)

    def judge(self, history: Sequence[Moment]) -> str | None:
        world, settings, pose = self.world, self.settings, history[-1].body.pose
        if touchdown.out_of_bounds(world, history[-1], 2 * settings.altitude):
            return "out_of_bounds"
        if not history[-1].contacts:
            return None
        if not history[-2].contacts:
            if touchdown.impact_speed(history) >= settings.touchdown_speed:
                return "crash"
            if max(pose.tilt, history[-2].body.pose.tilt) >= math.radians(settings.touchdown_tilt):
                return "tipped"
        if self.site_criteria.hazards(world, np.array([pose.position[:2]]))[0]:
            return "unsafe_ground"
        if pose.tilt > TIPPED:
            return "tipped"
        return "success" if touchdown.at_rest(history) else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {
            "progress": nearest(self._safe, before) - nearest(self._safe, now),
            "fuel": (before.body.fuel - now.body.fuel) / self._tank,
            "tilt": now.period * now.body.pose.tilt**2,
        }

    def view(self, now: Moment) -> Camera:
        """Return a camera on the sunlit side. It is steeper at altitude, to show the ground."""
        x, y, z = now.body.pose.position
        height = z - self.world.height_at(x, y)
        frame = Pose.from_angles(
            now.body.pose.position, yaw=math.radians(self.world.settings.sun.azimuth)
        )
        return external_camera(
            frame, (0, 0, 0), 2.4 * self.robot.radius, (2, 1, 0.7 + 0.25 * height)
        )
