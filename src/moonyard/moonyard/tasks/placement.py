"""An episode's start and goal, which a task draws unless the scenario fixes them."""

import math
import warnings

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import Obstacles
from moonyard.tasks.ground.surface import check_outline
from moonyard.world import World


class Placement:
    """Replaces what a task has drawn with what the scenario fixes, and notes the result."""

    def __init__(self, world: World) -> None:
        self._settings, self._half = world.settings, world.size / 2
        self.values: dict[str, dict[str, float]] = {}
        """The scenario's `start` and `goal` that give this episode, as far as the task takes them."""

    def start(self, x: float, y: float, heading: float) -> tuple[float, float, float]:
        if fixed := self._settings.start:
            x, y = self._inside("start", fixed.x, fixed.y)
            heading = heading if fixed.heading is None else math.radians(fixed.heading)
        self.values["start"] = {"x": float(x), "y": float(y), "heading": math.degrees(heading)}
        return x, y, heading

    def goal(self, x: float, y: float) -> tuple[float, float]:
        if fixed := self._settings.goal:
            x, y = self._inside("goal", fixed.x, fixed.y)
        self.values["goal"] = {"x": float(x), "y": float(y)}
        return x, y

    def forget_unless_at(self, key: str, x: float, y: float) -> None:
        """Forget a start or a goal that the task has used for something else."""
        if (noted := self.values.get(key)) and math.hypot(noted["x"] - x, noted["y"] - y) > 1e-6:
            del self.values[key]

    def check(self, task: str) -> None:
        """Raise MoonyardError if the scenario fixes something that the task has not taken."""
        for key in "start", "goal":
            if getattr(self._settings, key) and key not in self.values:
                raise MoonyardError(
                    f"{key}: {task} chooses its own, so a scenario cannot fix it. Remove the key "
                    "(docs/reference/scenarios.md#explicit-worlds)."
                )

    def _inside(self, key: str, x: float, y: float) -> tuple[float, float]:
        if max(abs(x), abs(y)) > self._half:
            raise MoonyardError(
                f"{key}: ({x:g}, {y:g}) is outside the world. Give metres from its centre, up to "
                f"{self._half:g}, or raise terrain.size."
            )
        return x, y


def warn_of_rocks_under(world: World, robot: Robot, start: Pose) -> None:
    """Warn if a start that the scenario has fixed is on a rock that the robot cannot cross."""
    if not robot.is_mobile:
        return
    rocks = Obstacles(world, robot).near(start.position)
    if len(rocks) and check_outline(start, robot.footprint, rocks)[1]:
        x, y, _ = start.position
        rock = rocks[(abs(rocks["x"] - x + 1j * (rocks["y"] - y)) - rocks["diameter"] / 2).argmin()]
        warnings.warn(
            f"start: the robot stands on a rock at ({rock['x']:.2f}, {rock['y']:.2f}). Move the "
            "start, or add that place to terrain.remove.rocks.",
            stacklevel=1,
        )
