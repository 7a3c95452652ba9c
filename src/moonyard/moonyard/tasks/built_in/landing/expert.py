"""An expert that descends to the safe landing site."""

import math
from typing import cast

import numpy as np

from moonyard.pose import clip_norm, cross
from moonyard.tasks.built_in.landing.task import Landing
from moonyard.tasks.experts.wrench_controller import WrenchController
from moonyard.tasks.ground.surface import clearance

CUT_OFF = 0.02
"""The height at which the engine is shut down, in metres."""
LEAN = 0.25
"""The tangent of the maximum commanded tilt."""


class LandingExpert(WrenchController):
    """Tilts its thrust towards the site, and limits its descent until it is above the site."""

    _down = False

    def act(self) -> np.ndarray:
        task, body = cast(Landing, self.task), self.body
        height, velocity = clearance(task.world, task.robot, body.pose), body.linear_velocity
        self._down |= height < CUT_OFF or bool(body.contacts)
        if self._down:
            return np.zeros(len(task.robot.controls), np.float32)
        gravity = task.world.settings.physics.gravity
        way = (task.safe_site(self.now) - body.pose.position)[:2]
        level = 0.8 * (clip_norm(0.3 * way, 1.5) - velocity[:2])
        level = clip_norm(level, gravity * LEAN * min(1.0, 0.2 + height / 4))
        floor = 2.5 * max(math.hypot(*way) - 0.15, 0)
        sink = min(0.35 * (height - min(floor, 8)) + 0.45 * (floor < 0.3), 3)
        wanted = np.append(level, max(gravity - 1.5 * (sink + velocity[2]), 0.3 * gravity))

        up = np.append(level, gravity)
        lean = cross(body.pose.rotation[:, 2], up / np.linalg.norm(up))
        turning = 3 * (clip_norm(1.3 * lean, 0.3) - body.angular_velocity)
        # The small thrusters keep most of their force for turning.
        axis = body.pose.rotation[:, 2]
        along = axis * (wanted @ axis)
        return self.accelerate(along + clip_norm(wanted - along, 0.1), turning)
