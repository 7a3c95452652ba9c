"""An expert helicopter pilot that knows the safe landing site."""

import math
from typing import cast

import numpy as np

from moonyard.pose import Pose, clip_norm
from moonyard.tasks.built_in.fly.task import Fly
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.ground.surface import clearance

CRUISE, HOVER = 2.5, 1.5
"""The cruise speed in m/s, and the height in metres below which horizontal flight is reduced."""
MAX_CORRECTION = 0.15
"""The limit of the integral term, in m/s. It would wind up while the expert only labels states."""


class FlyExpert(Expert):
    """Flies straight between waypoints, and descends once it is over the landing site."""

    _wind = np.zeros(2)
    """An integral term, in m/s, that compensates for wind while holding a position."""

    def act(self) -> np.ndarray:
        task, body = cast(Fly, self.task), self.body
        height = clearance(task.world, task.robot, body.pose)
        ahead = task.ahead(self.now)
        way = (ahead[0] if len(ahead) else task.safe_site(self.now)) - body.pose.position
        distance = math.hypot(*way[:2])
        level = clip_norm(0.7 * way[:2] - 0.4 * body.linear_velocity[:2], CRUISE)
        if len(ahead):
            climb = max(way[2], 2 * (HOVER + 0.5 - height))
            level *= np.interp(height, (0.3, HOVER), (0, 1))
        elif distance < 0.15 + 0.25 * height:
            climb = -min(0.3 + 0.5 * height, 1.2)
        else:
            climb = 0.6 * (HOVER + 0.5 * distance - height)
        if distance < 1:
            self._wind = clip_norm(self._wind + 0.15 * self.now.period * way[:2], MAX_CORRECTION)
        bearing = math.remainder(math.atan2(way[1], way[0]) - body.pose.heading, math.tau)
        heading = Pose.from_angles((0, 0, 0), yaw=body.pose.heading)
        velocity = np.append(level + self._wind, climb) @ heading.rotation
        turn_rate = bearing * (distance > 2 and height > 0.5)
        return task.robot.action(task.robot.values(rotor=[*velocity, turn_rate]))
