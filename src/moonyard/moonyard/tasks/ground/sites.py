"""Finding level, open sites for landing, take-off and manipulation."""

import math
from typing import NamedTuple

import numpy as np

from moonyard.errors import DrawError
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.state import Moment
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.surface import DROP, clearance
from moonyard.world import World

CANDIDATES, BATCH = 4096, 128
GRID = 16
WIDEST_CRATER = 8
"""A crater wider than this multiple of a site's width is judged only by its slope."""
RING = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(8) * math.tau / 8])


class SiteCriteria(NamedTuple):
    """The limits within which a circular patch of ground is safe."""

    radius: float
    slope: float
    """The maximum slope of the plane through the patch's rim, in degrees."""
    bump: float
    """The maximum height of a rock and the maximum depth of a crater on the patch, in metres."""

    def with_margin(self, metres: float) -> "SiteCriteria":
        """Return stricter criteria, for a site that is still safe if it is missed by `metres`."""
        return SiteCriteria(self.radius + metres, 0.7 * self.slope, self.bump)

    def hazards(self, world: World, places: np.ndarray) -> np.ndarray:
        """Return the hazard at each of `places` (k, 2): "edge", "rock", "crater", "slope" or ""."""
        craters = world.craters_near(places[:, 0], places[:, 1], (1 + WIDEST_CRATER) * self.radius)
        found = {
            "edge": abs(places).max(axis=1) + self.radius > world.size / 2,
            "rock": self.rocky(world, places),
            "crater": self._meets(places, self._unsafe(craters)),
            "slope": self.steep(world, places),
        }
        return np.select(list(found.values()), list(found), "")

    def rocky(self, world: World, places: np.ndarray) -> np.ndarray:
        """Return whether each site overlaps a rock or a prop that is taller than `bump`."""
        near = world.rocks_near(places[:, 0], places[:, 1], self.radius)
        rocks = np.concatenate([near, outlines(world)]) if world.props else near
        return self._meets(places, rocks[rocks["exposed"] > self.bump])

    def obstacles(self, world: World) -> np.ndarray:
        """Return the x, y and diameter (k, 3) of the unsafe rocks and craters of a small world."""
        kinds = world.rocks[world.rocks["exposed"] > self.bump], self._unsafe(world.craters)
        return np.vstack([np.column_stack([k["x"], k["y"], k["diameter"]]) for k in kinds])

    def steep(self, world: World, places: np.ndarray) -> np.ndarray:
        return np.hypot(*self.grades(world, places).T) > math.tan(math.radians(self.slope))

    def grades(self, world: World, places: np.ndarray) -> np.ndarray:
        """Return the terrain gradient (k, 2) at each site, as the rise per metre along x and y."""
        x, y = np.moveaxis(places[:, None] + self.radius * RING, -1, 0)
        return (world.height_at(x, y)[..., None] * RING).mean(axis=1) * 2 / self.radius

    def find(
        self,
        world: World,
        rng: np.random.Generator,
        near: Vector = (0, 0),
        within: float = math.inf,
    ) -> np.ndarray | None:
        """Sample a safe position (3,) uniformly `within` a distance of `near`, or return None."""
        half = world.central.size / 2 - self.radius
        low = np.maximum(np.subtract(near[:2], within), -half)
        high = np.minimum(np.add(near[:2], within), half)
        for _ in range(CANDIDATES // BATCH if (low < high).all() else 0):
            places = rng.uniform(low, high, (BATCH, 2))
            places = places[np.hypot(*(places - near[:2]).T) <= within]
            # The places span more tiles than a streamed world keeps, so its middle is asked instead.
            for x, y in places[self.hazards(world.central, places) == ""]:
                return np.array([x, y, world.height_at(x, y)])
        return None

    def survey(self, world: World, near: Vector, within: float) -> np.ndarray:
        """Return the safe positions (k, 3) `within` a distance of `near`, on a grid through it."""
        steps = np.linspace(-within, within, 2 * GRID + 1)
        offsets = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        places = near[:2] + offsets[np.hypot(*offsets.T) <= within]
        x, y = places[self.hazards(world, places) == ""].T
        return np.column_stack([x, y, world.height_at(x, y)])

    def require(
        self, world: World, rng: np.random.Generator, within: float = math.inf
    ) -> np.ndarray:
        """Sample a safe position `within` a distance of the origin, or raise DrawError."""
        if (place := self.find(world, rng, within=within)) is None:
            raise DrawError(
                f"seed {world.seed}: there is no level, open place {2 * self.radius:.3g} m across. "
                "Raise terrain.size, or thin out terrain.rocks or terrain.craters."
            )
        return place

    def standing(self, world: World, place: np.ndarray, heading: float) -> Pose:
        """Return a pose at `place` with the given heading, tilted to match the site's slope."""
        east, north = self.grades(world, place[None, :2])[0].round(6).tolist()
        sloped = Pose.from_angles(place, math.atan2(north, math.hypot(1, east)), -math.atan(east))
        return sloped @ Pose.from_angles((0, 0, 0), yaw=heading)

    def _unsafe(self, craters: np.ndarray) -> np.ndarray:
        is_small = craters["diameter"] < 2 * WIDEST_CRATER * self.radius
        return craters[is_small & (craters["depth"] > self.bump)]

    def _meets(self, places: np.ndarray, things: np.ndarray) -> np.ndarray:
        """Return whether each site overlaps any of the given rocks or craters."""
        return _overlaps(np.array(places, float, order="C"), float(self.radius), things)


def nearest_site(places: np.ndarray, now: Moment, lead: float) -> np.ndarray:
    """Return the one of `places` (k, 3) nearest to below where the robot will be in `lead` s."""
    x, y, _ = now.body.pose.position + lead * now.body.linear_velocity
    return np.array(places[np.hypot(places[:, 0] - x, places[:, 1] - y).argmin()])


def nearest(places: np.ndarray, now: Moment) -> float:
    """Return the distance from the robot to the nearest of `places` (k, 3), in metres."""
    return _nearest(places, *map(float, now.body.pose.position))


@compiled
def _nearest(places: np.ndarray, x: float, y: float, z: float) -> float:
    least = math.inf
    for k in range(len(places)):
        least = min(
            least, (places[k, 0] - x) ** 2 + (places[k, 1] - y) ** 2 + (places[k, 2] - z) ** 2
        )
    return math.sqrt(least)


@compiled
def _overlaps(places: np.ndarray, radius: float, things: np.ndarray) -> np.ndarray:
    """Return whether each site (k, 2) overlaps any of some rocks or craters."""
    found = np.zeros(len(places), np.bool_)
    for thing in things:
        far = radius + thing["diameter"] / 2
        for k in range(len(places)):
            x, y = places[k, 0] - thing["x"], places[k, 1] - thing["y"]
            found[k] |= abs(x) < far and abs(y) < far and math.hypot(x, y) < far
    return found


@compiled
def gaps(x: np.ndarray, y: np.ndarray, radius: float, obstacles: np.ndarray) -> np.ndarray:
    """Return the distance from the rim of each site to the nearest of `SiteCriteria.obstacles`.

    It is in the sites' radii, from -1 to 1, and is negative where the two overlap.
    """
    least, (west, east), (south, north) = np.ones(len(x)), (x.min(), x.max()), (y.min(), y.max())
    for row in range(len(obstacles)):
        a, b, far = obstacles[row, 0], obstacles[row, 1], radius + obstacles[row, 2] / 2
        if max(west - a, a - east, south - b, b - north) < far + radius:
            for k in range(len(x)):
                gap = (math.sqrt((x[k] - a) ** 2 + (y[k] - b) ** 2) - far) / radius
                least[k] = min(least[k], max(gap, -1.0))
    return least


def standing_pose(world: World, robot: Robot, x: float, y: float, heading: float) -> Pose:
    """Return the pose in which a robot without wheels follows the slope, just above the surface."""
    site = SiteCriteria(robot.radius, 90, 0)
    pose = site.standing(world, np.array([x, y, world.height_at(x, y)]), heading)
    lift = round(DROP - clearance(world, robot, pose), 6)
    return Pose(pose.position + np.array([0, 0, lift]), pose.orientation)
