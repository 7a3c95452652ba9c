"""Dig soil in one zone, and heap it in another. docs/tasks/excavate.md is its manual."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.assets.geometry.blocks import box
from moonyard.config import Length
from moonyard.config.model import refusal
from moonyard.errors import DrawError
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.robots.parts import Bucket
from moonyard.seed import Seed
from moonyard.state import GROUND, BodyState, Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.excavate.layout import Layout, given_layout, layouts
from moonyard.tasks.built_in.push.task import relative
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.height_scan import HEIGHT_SCAN
from moonyard.tasks.ground.margins import TIPPED
from moonyard.tasks.ground.places import reachable_cells, safe_cells
from moonyard.tasks.ground.stability import steady_start
from moonyard.tasks.outcomes.stuck import StuckCheck
from moonyard.tasks.props import fixtures
from moonyard.tasks.readings import MOTION, Reading, motion
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world.camera import Camera
from moonyard.world.props import Prop

ATTEMPTS = 10
MARKERS = -math.pi / 2, 0.0, math.pi / 2
"""The bearings of the flags around the berm zone. The side that faces the dig zone is open."""
MARKER_GAP = 0.25
"""The distance from the zone's edge to each flag, in metres."""


class ExcavateRewards(Rewards):
    approach: float = 0.5
    """The reward per metre towards the dig zone."""
    load: float = 100.0
    """The reward per m³ that is taken out of the dig zone, up to `volume`."""
    volume: float = 400.0
    """The reward per m³ that is delivered to the berm, up to `volume`."""
    energy: float = -0.005
    """The reward per joule of the motors' work."""
    time: float = -0.05


class ExcavateSettings(TaskSettings):
    volume: Annotated[float, Field(gt=0, le=100)] = 0.04
    """The volume of the finished berm, in m³."""
    dig_radius: Annotated[float, Field(ge=0.3, le=20)] = 1.3
    berm_radius: Annotated[float, Field(ge=0.2, le=20)] = 0.7
    haul: Annotated[float, Field(gt=0, le=200)] = 3.5
    """The distance between the zones' centres, in metres."""
    dig: tuple[float, float] | None = None
    """The dig zone's centre, in the site's coordinates. By default both zones are drawn."""
    berm: tuple[float, float] | None = None
    """The berm zone's centre. It goes with `dig`, and the two replace `haul`."""
    min_distance: Length = 6.0
    """The minimum straight-line distance from the start to the dig zone's edge, in metres."""
    max_distance: Annotated[float, Field(gt=0, le=200)] = 12.0
    time_limit: Seconds = 240.0
    rewards: ExcavateRewards = ExcavateRewards()

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if (self.dig is None) != (self.berm is None):
            raise refusal(
                "dig" if self.dig else "berm", "needs the other zone too. Give dig and berm."
            )
        if self.haul <= (least := self.dig_radius + self.berm_radius) and not self.dig:
            raise refusal("haul", f"should exceed the sum of the zones' radii, which is {least:g}.")
        if self.min_distance >= self.max_distance:
            raise refusal("min_distance", f"should be below max_distance ({self.max_distance:g}).")
        return self


class Excavate(Task):
    """A rover must drive to a dig zone, and build a berm of its soil in a zone marked by flags."""

    Settings = ExcavateSettings
    needs = (needs.wheels, needs.bucket, needs.soil)

    robot: Robot
    settings: ExcavateSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        self._stuck_check = StuckCheck(self.robot)
        world, robot, settings = self.world, self.robot, self.settings
        radii = settings.dig_radius, settings.berm_radius
        if settings.dig and settings.berm:
            start = self._set_up_given(
                given_layout(world, settings.dig, settings.berm, radii), seed
            )
        else:
            start = self._set_up_drawn(radii, seed)
        dig, berm, _ = self.layout
        self.start, self.goal = self._fixed_start_or(start), np.append(berm, world.height_at(*berm))
        self.marked_zones = {
            "dig": (dig[0], dig[1], radii[0]),
            "berm": (berm[0], berm[1], radii[1]),
        }
        self._bucket, self._motors = robot.part(Bucket), robot.model.rows(robot.motors)
        self._wheels = {robot.model.joint(name).child for name in robot.drive.sizes}
        self._now = self._before = {"load": 0.0, "volume": 0.0, "energy": 0.0}

    def _set_up_given(self, layout: Layout, seed: Seed) -> Pose:
        """Mark the scenario's own zones, and return a start."""
        world, settings = self.world, self.settings
        self._mark(layout, seed, layout.dig if world.tiles else (0, 0))
        if start := self._draw_start(seed.rng()):
            return start
        if world.settings.start:
            return Pose()  # The scenario's own start replaces it.
        raise DrawError(
            f"task.dig: with seed {world.seed}, no safe start lies {settings.min_distance:g} "
            f"to {settings.max_distance:g} m from it. Move it, or give a `start`."
        )

    def _set_up_drawn(self, radii: tuple[float, float], seed: Seed) -> Pose:
        """Draw and mark the zones, and return a start from which they can be reached."""
        world, robot, rng = self.world, self.robot, seed.rng()
        found = layouts(
            world, robot, HazardMap.survey(world, robot), radii, self.settings.haul, rng
        )
        for layout in islice(found, ATTEMPTS):
            self._mark(layout, seed)
            if start := self._draw_start(rng):
                return start
        raise DrawError(
            f"seed {world.seed}: there is no level, open ground for both zones within reach of "
            "a start. Raise terrain.size, thin out terrain.rocks or terrain.craters, or lower "
            "task.dig_radius."
        )

    def _mark(self, layout: Layout, seed: Seed, map_centre: Vector = (0, 0)) -> None:
        """Adopt a layout, place its flags, and map the hazards with them."""
        self.layout, self.props = layout, self._markers(layout, seed.child("markers"))
        self.hazards = HazardMap.survey(self._world_so_far(), self.robot, map_centre)

    @property
    def haul(self) -> float:
        """The distance between the zones' centres, in metres."""
        return (
            math.dist(self.layout.dig, self.layout.berm)
            if self.settings.dig
            else self.settings.haul
        )

    @property
    def drawn_layout(self) -> dict[str, Any]:
        dig, berm = (self.world.to_site(*place) for place in self.layout[:2])
        return {} if self.settings.dig else {"task.dig": dig, "task.berm": berm}

    def _markers(self, layout: Layout, seed: Seed) -> tuple[Prop, ...]:
        blocks = [
            ("flag", "painted_metal", box((0.1, 0, 0.72), (0.1, 0.004, 0.07))),
            ("pole", "aluminium", box((0, 0, 0.35), (0.012, 0.012, 0.45))),
        ]
        flag = fixtures.build_asset("marker", blocks, seed, 900, colour__base=[0.95, 0.3, 0.05])
        heading = math.atan2(*(layout.berm - layout.dig)[::-1])
        markers = []
        for index, turn in enumerate(np.add(MARKERS, heading).tolist()):
            out = (self.settings.berm_radius + MARKER_GAP) * np.array(
                [math.cos(turn), math.sin(turn)]
            )
            x, y = (layout.berm + out).tolist()
            pose = Pose.from_angles((x, y, float(self.world.height_at(x, y))), yaw=turn)
            markers.append(Prop.of(flag, f"marker_{index}", pose, fixed=True, machined=True))
        return tuple(markers)

    def _draw_start(self, rng: np.random.Generator) -> Pose | None:
        world, hazards, settings = self._world_so_far(), self.hazards, self.settings
        x, y = self.layout.dig
        away = np.hypot(hazards.x - x, hazards.y[:, None] - y) - settings.dig_radius
        safe = safe_cells(world, self.robot, hazards, [(*self.layout.berm, 0)])
        safe &= (settings.min_distance <= away) & (away <= settings.max_distance)
        cells, _ = reachable_cells(hazards, safe, hazards.index(self.layout.entry), (0, math.inf))
        for iy, ix in rng.permutation(cells)[:ATTEMPTS]:
            heading = rng.uniform(-math.pi, math.pi)
            pose, unsteadiness = steady_start(
                world, self.robot, hazards.x[ix], hazards.y[iy], heading
            )
            if not unsteadiness:
                return pose
        return None

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *MOTION,
            Reading("dig_zone", 2, 0.02),
            Reading("berm_zone", 2, 0.02),
            Reading("edge", 3, 0.002),
            Reading("payload", 1, 0.01),
            Reading("delivered", 1, 0.005, privileged=True),
            HEIGHT_SCAN,
        )

    def measure(self, now: Moment) -> list[Any]:
        body, (dig, berm, _) = now.body, self.layout
        edge = self._bucket.edge(self.robot.model, body)
        x, y, z = edge.position
        return [
            *motion(body),
            relative(body.pose, np.array([(*dig, 0), (*berm, 0)])),
            (
                relative(body.pose, edge.position)[0],
                z - self.world.height_at(x, y),
                Bucket.tilt(edge),
            ),
            self.fill(body),
            self._now["volume"] / self.settings.volume,
            self.height_scan(now),
        ]

    def fill(self, body: BodyState) -> float:
        """Return the share of its capacity that the bucket holds."""
        soil, capacity = self.world.settings.soil, self._bucket.tool.capacity
        return body.payload / soil.density / capacity if soil and capacity else 0.0

    def track(self, history: Sequence[Moment]) -> None:
        body, self._before = history[-1].body, self._now
        dug = max(-self.episode_ground.volume(*self.marked_zones["dig"]), 0.0)
        heaped = max(self.episode_ground.volume(*self.marked_zones["berm"]), 0.0)
        power = np.maximum(body.joint_efforts * body.joint_velocities, 0)[self._motors].sum()
        energy = self._before["energy"] + float(power) * history[-1].period
        # No more counts than the dig zone has lost.
        self._now = {"load": dug, "volume": min(heaped, dug), "energy": energy}

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if now.body.pose.tilt > TIPPED:
            return "tipped"
        if max(map(abs, now.body.pose.position[:2])) > self.world.size / 2:
            return "out_of_bounds"
        if any(one.other != GROUND and one.link not in self._wheels for one in now.contacts):
            return "collision"
        if self._now["volume"] >= self.settings.volume:
            return "success"
        return "stuck" if self._stuck_check.is_stuck(history) else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        most, (x, y, radius) = self.settings.volume, self.marked_zones["dig"]
        # Within the hauling distance of the dig zone, driving earns and costs nothing.
        was, here = (
            max(math.dist(one.body.pose.position[:2], (x, y)), max(self.haul, radius))
            for one in (before, now)
        )
        terms = {
            k: min(self._now[k], most) - min(self._before[k], most) for k in ("load", "volume")
        }
        return {
            "approach": was - here,
            **terms,
            "energy": self._now["energy"] - self._before["energy"],
        }

    def episode_metrics(self) -> dict[str, float]:
        return {"berm_volume": self._now["volume"], "energy": self._now["energy"]}

    def view(self, now: Moment) -> Camera:
        """Return a camera ahead of the robot and on its sunlit side, which shows the bucket."""
        pose, radius = now.body.pose, self.robot.radius
        sun = math.radians(self.world.settings.sun.azimuth) - math.atan2(
            *(self.layout.berm - self.layout.dig)[::-1]
        )
        level = Pose.from_angles(pose.position, yaw=pose.heading)
        side = math.copysign(1, math.sin(sun))
        return external_camera(level, (0.3 * radius, 0, 0), 1.7 * radius, (0.6, side, 0.65))
