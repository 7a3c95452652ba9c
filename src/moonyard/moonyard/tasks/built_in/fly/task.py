"""Take off, pass waypoints, and land on safe ground. docs/tasks/fly.md is its manual."""

import bisect
import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from moonyard.config import Length
from moonyard.errors import DrawError, MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.sites import SiteCriteria, nearest
from moonyard.tasks.ground.surface import DROP, clearance, surface_heights
from moonyard.tasks.needs import Need
from moonyard.tasks.outcomes import touchdown
from moonyard.tasks.readings import MOTION, Reading, motion
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world.camera import Camera

ATTEMPTS = 200
LEGS = 5.0, 10.0
"""The range of horizontal distances between waypoints, in metres."""
ALTITUDES = 2.5, 6.0
MARGIN = 3.0
"""The minimum distance from a waypoint to the world's edge, in metres."""
CEILING = 25.0
ROOM = 0.3
"""The distance by which a sampled site can be missed and still be safe, in metres."""
SAFE_SLOPE, SAFE_BUMP = 10.0, 0.05
TIPPED = math.radians(30)


class FlyRewards(Rewards):
    progress: float = 0.5
    """The reward per metre towards the next waypoint, or finally the nearest safe ground."""
    waypoint: float = 2.0


class FlySettings(TaskSettings):
    waypoints: Annotated[int, Field(ge=1, le=20)] = 3
    waypoint_radius: Length = 0.75
    landing_radius: Length = 4.0
    """The maximum horizontal distance of the landing from the last waypoint, in metres."""
    touchdown_speed: Annotated[float, Field(gt=0)] = 1.0
    time_limit: Seconds = 30.0
    """The time limit per waypoint, in simulated seconds."""
    rewards: FlyRewards = FlyRewards()


class Fly(Task):
    """A rotorcraft must take off, pass waypoints in order, and land on safe ground."""

    Settings = FlySettings
    needs: ClassVar[tuple[Need, ...]] = (needs.rotor, needs.ground, needs.lift)

    robot: Robot
    settings: FlySettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        world, rng = self.world, seed.rng()
        self.site_criteria = SiteCriteria(self.robot.rotor.disc.radius, SAFE_SLOPE, SAFE_BUMP)
        roomy = self.site_criteria.with_margin(ROOM)
        for _ in range(ATTEMPTS):  # until no foot is on a stone, from which it would slip
            home = roomy.require(world, rng, max(world.central.size / 2 - MARGIN, 0))
            self._stand(home, heading := rng.uniform(-math.pi, math.pi))
            x, y, z = self.start.transform(self.robot.hull).T
            if (z - world.height_at(x, y)).min() < 2 * DROP:
                break
        x, y, heading = self.start_or(home[0], home[1], heading)
        if world.settings.start:
            if world.tiles and max(abs(x), abs(y)) > (half := world.central.size / 2):
                raise MoonyardError(
                    f"start: Fly's routes lie within {half:g} m of a streamed world's middle. Move "
                    "the start there."
                )
            self._stand(home := np.array([x, y, world.height_at(x, y)]), heading)
        self._passed: list[float] = []
        """The time at which each waypoint was passed."""
        for _ in range(ATTEMPTS):
            self.waypoints = self._draw_route(home, rng)
            if abs(self.waypoints[:, :2]).max() < world.central.size / 2 - MARGIN:
                site = roomy.find(
                    world, rng, self.waypoints[-1], 0.8 * self.settings.landing_radius
                )
                if site is not None:
                    self.site, self.goal = site, self.waypoints[0]
                    around = self.site_criteria.survey(
                        world, self.waypoints[-1], self.settings.landing_radius
                    )
                    self._safe = np.vstack([site, around])
                    return
        raise DrawError(
            f"seed {world.seed}: {ATTEMPTS} tries found no route that ends near safe ground. Raise "
            "terrain.size, or thin out terrain.rocks."
        )

    @property
    def time_limit(self) -> float:
        return self.settings.time_limit * self.settings.waypoints

    def _stand(self, place: np.ndarray, heading: float) -> None:
        pose = self.site_criteria.standing(self.world, place, heading)
        lift = round(DROP - clearance(self.world, self.robot, pose), 6)
        self.start = Pose(place + np.array([0, 0, lift]), pose.orientation)

    def _draw_route(self, home: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        places = [home[:2]]
        for _ in range(self.settings.waypoints):
            turns = rng.uniform(0, math.tau, 8)
            ends = places[-1] + rng.uniform(*LEGS) * np.column_stack([np.cos(turns), np.sin(turns)])
            places.append(
                ends[(abs(ends).max(axis=1) < self.world.central.size / 2 - MARGIN).argmax()]
            )
        x, y = np.transpose(places[1:]).copy()
        floor = surface_heights(self.world, x, y, MARGIN)
        return np.column_stack([x, y, floor + rng.uniform(*ALTITUDES, len(x))])

    def safe_site(self, now: Moment) -> np.ndarray:
        """Return the safe site (3,) that the expert should land on."""
        return self.site

    def ahead(self, now: Moment) -> np.ndarray:
        """Return the waypoints that had not yet been passed at `now`."""
        return self.waypoints[bisect.bisect(self._passed, now.time) :]

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *MOTION,
            Reading("altitude", 1, 0.01),
            Reading("collective", 1, 0.0),
            Reading("waypoint", 3, 0.02),
            Reading("waypoints_left", 1, 0.0),
            Reading("safe_site", 3, 0.02, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        pose, ahead = now.body.pose, self.ahead(now)
        level = Pose.from_angles(pose.position, yaw=pose.heading).inverse()
        return [
            *motion(now.body),
            clearance(self.world, self.robot, pose),
            now.body.collective,
            level.transform(ahead[0] if len(ahead) else self.waypoints[-1]),
            len(ahead),
            level.transform(self.safe_site(now)),
        ]

    def track(self, history: Sequence[Moment]) -> None:
        now = history[-1]
        reached = math.dist(now.body.pose.position, self.goal) < self.settings.waypoint_radius
        if reached and len(self.ahead(now)):
            self._passed.append(now.time)
            self.goal = next(iter(self.ahead(now)), self.site)

    def may_touch(self, now: Moment) -> bool:
        return touchdown.is_near(self.world_with_props, self.robot, now)

    def judge(self, history: Sequence[Moment]) -> str | None:
        world, now = self.world, history[-1]
        if touchdown.out_of_bounds(world, now, CEILING):
            return "out_of_bounds"
        if not now.contacts:
            return None
        arriving = not history[-2].contacts
        if arriving and touchdown.impact_speed(history) > self.settings.touchdown_speed:
            return "crash"
        if now.body.pose.tilt > TIPPED:
            return "tipped"
        if len(self.ahead(now)) or not touchdown.at_rest(history):
            return None
        place = now.body.pose.position[:2]
        if math.dist(place, self.waypoints[-1, :2]) > self.settings.landing_radius:
            return "missed"
        return (
            "unsafe_ground"
            if self.site_criteria.hazards(world, np.array([place]))[0]
            else "success"
        )

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        ahead = self.ahead(before)
        aims = ahead[:1] if len(ahead) else self._safe
        return {
            "progress": nearest(aims, before) - nearest(aims, now),
            "waypoint": len(self.ahead(before)) - len(self.ahead(now)),
        }

    def view(self, now: Moment) -> Camera:
        frame = Pose.from_angles(now.body.pose.position, yaw=now.body.pose.heading)
        return external_camera(frame, (0, 0, -0.2), 2.2 * self.site_criteria.radius, (-2, 1, 1.1))
