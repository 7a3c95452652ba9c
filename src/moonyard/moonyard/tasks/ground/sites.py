"""Level, open places: to land on, to take off from, and to work at."""

import math
from typing import NamedTuple

import numpy as np

from moonyard.errors import DrawError
from moonyard.robots import Robot
from moonyard.state import Moment, Pose, Vector
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.surface import DROP, clearance
from moonyard.world import World

CANDIDATES, BATCH = 4096, 128
GRID = 16
WIDEST_CRATER = 8
"""A crater of more than so many times a site's width is a landscape, and is judged by its slope."""
RING = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(8) * math.tau / 8])


class SiteCriteria(NamedTuple):
    """What makes a round patch of ground safe."""

    radius: float
    slope: float
    """Degrees, of the plane through its rim."""
    bump: float
    """Metres that a rock on it may stand, and that a crater under it may be deep."""

    def with_margin(self, metres: float) -> "SiteCriteria":
        """For choosing a place that will still do if it is missed by so much."""
        return SiteCriteria(self.radius + metres, 0.7 * self.slope, self.bump)

    def hazards(self, world: World, places: np.ndarray) -> np.ndarray:
        """At each of `places` (k, 2): "edge", "rock", "crater", "slope", or "" where it is safe."""
        craters = world.craters[world.craters["diameter"] < 2 * WIDEST_CRATER * self.radius]
        found = {
            "edge": abs(places).max(axis=1) + self.radius > world.size / 2,
            "rock": self.rocky(world, places),
            "crater": self._meets(places, craters[craters["depth"] > self.bump]),
            "slope": self.steep(world, places),
        }
        return np.select(list(found.values()), list(found), "")

    def rocky(self, world: World, places: np.ndarray) -> np.ndarray:
        """Props count as rocks."""
        rocks = np.concatenate([world.rocks, outlines(world)])
        return self._meets(places, rocks[rocks["exposed"] > self.bump])

    def steep(self, world: World, places: np.ndarray) -> np.ndarray:
        return np.hypot(*self.grades(world, places).T) > math.tan(math.radians(self.slope))

    def grades(self, world: World, places: np.ndarray) -> np.ndarray:
        """The rise along x and along y, for each metre."""
        x, y = np.moveaxis(places[:, None] + self.radius * RING, -1, 0)
        return (world.height_at(x, y)[..., None] * RING).mean(axis=1) * 2 / self.radius

    def find(
        self,
        world: World,
        rng: np.random.Generator,
        near: Vector = (0, 0),
        within: float = math.inf,
    ) -> np.ndarray | None:
        """A safe place's x, y and z, drawn evenly from those `within` reach of a point."""
        half = world.size / 2 - self.radius
        low = np.maximum(np.subtract(near[:2], within), -half)
        high = np.minimum(np.add(near[:2], within), half)
        for _ in range(CANDIDATES // BATCH if (low < high).all() else 0):
            places = rng.uniform(low, high, (BATCH, 2))
            places = places[np.hypot(*(places - near[:2]).T) <= within]
            for x, y in places[self.hazards(world, places) == ""]:
                return np.array([x, y, world.height_at(x, y)])
        return None

    def survey(self, world: World, near: Vector, within: float) -> np.ndarray:
        """The safe places (k, 3) on a grid that has a point at `near`, and reaches `within` of it."""
        steps = np.linspace(-within, within, 2 * GRID + 1)
        offsets = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        places = near[:2] + offsets[np.hypot(*offsets.T) <= within]
        x, y = places[self.hazards(world, places) == ""].T
        return np.column_stack([x, y, world.height_at(x, y)])

    def require(
        self, world: World, rng: np.random.Generator, within: float = math.inf
    ) -> np.ndarray:
        if (place := self.find(world, rng, within=within)) is None:
            raise DrawError(
                f"seed {world.seed}: there is no level, open place {2 * self.radius:.3g} m across. "
                "Raise terrain.size, or thin out terrain.rocks or terrain.craters."
            )
        return place

    def standing(self, world: World, place: np.ndarray, heading: float) -> Pose:
        """At a place, and along its slope."""
        east, north = self.grades(world, place[None, :2])[0].round(6).tolist()
        sloped = Pose.from_angles(place, math.atan2(north, math.hypot(1, east)), -math.atan(east))
        return sloped @ Pose.from_angles((0, 0, 0), yaw=heading)

    def _meets(self, places: np.ndarray, things: np.ndarray) -> np.ndarray:
        apart = np.hypot(places[:, :1] - things["x"], places[:, 1:] - things["y"])
        return (apart < self.radius + things["diameter"] / 2).any(axis=1)


def nearest(places: np.ndarray, now: Moment) -> float:
    """Metres from a robot to the nearest of some places (k, 3)."""
    return float(np.linalg.norm(places - now.body.pose.position, axis=1).min())


def standing_pose(world: World, robot: Robot, x: float, y: float, heading: float) -> Pose:
    """The pose in which a robot without wheels lies along the slope, and just clears the surface."""
    site = SiteCriteria(robot.radius, 90, 0)
    pose = site.standing(world, np.array([x, y, world.height_at(x, y)]), heading)
    lift = round(DROP - clearance(world, robot, pose), 6)
    return Pose(pose.position + np.array([0, 0, lift]), pose.orientation)
