"""A rover with a mast and an arm drives to a rock, watches it, and picks it up.

The action is the drive's two controls, the arm's six, the grip, and the mast's two angles. From the
checkout:

    moonyard run examples.rock_picker.pick_rock:example/PickRock-v0 --engine mujoco
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import moonyard
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import Reading, Task, needs

ROCK = "rock_0"
LIFTED = 0.2
"""The height above the ground at which the rock counts as picked up, in m."""
PARKING, REACH = 0.7, 0.12
"""The distance from the rock at which the expert stops, and how far off that may be, in m."""
MAST_RANGES = 3.0, 1.2
"""The mast's pan and tilt at an action of 1, in radians."""
OPEN, SHUT = -1.0, 1.0


class PickRock(Task):
    needs = (needs.drive, needs.arm, needs.ground)

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        self.start = self.safe_pose(seed.child("start"))
        x, y, _ = self.reachable_point(seed.child("place"), min_distance=2, max_distance=4)
        keys = {"centre": [x, y], "radius": 0.4, "vary": {"geometry": {"size": 0.06}}}
        (self.rock,) = self.add_props("rock", seed.child("rock"), base="lunar_rock", **keys)
        self.goal = self.rock.pose.transform(self.rock.solid.centre)

    def rock_position(self, now: Moment) -> np.ndarray:
        return now.props[ROCK].pose.transform(self.rock.solid.centre)

    def height(self, point: np.ndarray) -> float:
        return float(point[2] - self.world.height_at(point[0], point[1]))

    def distance(self, now: Moment) -> float:
        """Return the distance from the tool to the rock."""
        return math.dist(self.robot.link_pose("tool", now.body).position, self.rock_position(now))

    @classmethod
    def readings(cls, robot: Any) -> tuple[Reading, ...]:
        joints = Reading("joints", len(robot.joint_names) - 4, 0.001)
        return Reading("rock", 3, 0.005, privileged=True), joints, Reading("holding", 1, 0.0)

    def measure(self, now: Moment) -> list[Any]:
        rock = now.body.pose.inverse().transform(self.rock_position(now))
        return [rock, now.body.joint_positions[4:], now.body.holding == ROCK]  # without the wheels

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if now.body.pose.tilt > math.radians(45):
            return "tipped"
        if any(contact.link == "base_link" for contact in now.body.contacts):
            return "collision"
        is_lifted = now.body.holding == ROCK and self.height(self.rock_position(now)) > LIFTED
        return "success" if is_lifted else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {"approach": self.distance(before) - self.distance(now)}


class Expert:
    """Drives straight to the rock, and grasps it from above. It tries again if it misses."""

    def __init__(self) -> None:
        self.is_parked, self.shut_until = False, 0.0

    def __call__(self, task: PickRock, history: Sequence[Moment]) -> list[float]:
        now = history[-1]
        x, y, _ = now.body.pose.inverse().transform(task.rock_position(now))
        bearing, excess = math.atan2(y, x), math.hypot(x, y) - PARKING
        slack = REACH if self.is_parked else REACH / 3
        self.is_parked = bool(now.body.holding) or (abs(excess) < slack and abs(bearing) < 0.4)
        drive = [min(3 * excess, 1) * max(0, 1 - 2 * abs(bearing)), 2 * bearing]
        arm = self.grasp(task, now) if self.is_parked else [0, 0, 0, 0, 0, 0, OPEN]
        return [*([0, 0] if self.is_parked else drive), *arm, *self.watch(task, now)]

    def grasp(self, task: PickRock, now: Moment) -> list[float]:
        """Return the tool's twist and the grip."""
        if now.body.holding:
            return [0, 0, 0.6, 0, 0, 0, SHUT]
        if now.time < self.shut_until:
            return [0, 0, 0, 0, 0, 0, SHUT]
        tool, rock = task.robot.link_pose("tool", now.body).position, task.rock_position(now)
        rock[2] += max(0.016 - task.height(rock), 0)  # keeps the fingertips off the ground
        error = (rock - tool) @ now.body.pose.rotation
        error[2] += min(3 * math.hypot(*error[:2]), 0.15)  # comes down only once it is above
        if np.linalg.norm(error) < 0.004:
            self.shut_until = now.time + 1.5
        return [*(12 * error / max(1, 12 * np.linalg.norm(error))), 0, 0, 0, OPEN]

    def watch(self, task: PickRock, now: Moment) -> list[float]:
        """Return the pan and tilt that point the mast's camera at the rock."""
        head = task.robot.link_pose("head", now.body).position
        x, y, z = (task.rock_position(now) - head) @ now.body.pose.rotation
        angles = math.atan2(y, x), math.atan2(-z, math.hypot(x, y))
        return [angle / most for angle, most in zip(angles, MAST_RANGES, strict=True)]


moonyard.register_task(
    "example/PickRock-v0", PickRock, robot="robot.yaml", scenario="moon_mare", expert=Expert
)
