"""An expert that flies around the target to its berth."""

import math
from typing import cast

import numpy as np

from moonyard.pose import clip_norm, cross
from moonyard.tasks.built_in.rendezvous.task import Rendezvous
from moonyard.tasks.experts.wrench_controller import WrenchController
from moonyard.world.camera import Camera

SPEED, BRAKING = 0.45, 0.035
"""The maximum approach speed in m/s, and the braking deceleration in m/s²."""


class RendezvousExpert(WrenchController):
    """Faces the target, and keeps its distance while the berth is on another side."""

    def act(self) -> np.ndarray:
        task, body = cast(Rendezvous, self.task), self.body
        berth, centre = task.berth(self.now), task.centre(self.now)
        here, there = body.pose.position - centre, berth.pose.position - centre
        distance, radius = math.hypot(*here), math.hypot(*there)
        outward = here / distance
        across = there - outward * (there @ outward)
        angle = math.atan2(math.hypot(*across), there @ outward)
        way = outward * (radius + 0.6 * angle - distance)
        way += across / max(math.hypot(*across), 1e-9) * angle * radius
        speed = min(SPEED, math.sqrt(2 * BRAKING * math.hypot(*way)))
        near = max(0.0, 1 - math.hypot(*way) / 4)
        wanted = clip_norm(0.5 * way, speed) + near * berth.linear_velocity
        linear = 1.2 * (wanted - body.linear_velocity)
        linear += near * cross(berth.angular_velocity, berth.linear_velocity)

        facing = berth.pose
        if angle > 0.3:
            ahead = Camera.looking(np.zeros(3), -here @ berth.pose.rotation).pose
            facing = berth.pose @ ahead
        spin = clip_norm(0.6 * body.pose.turn_to(facing), 0.25) + near * berth.angular_velocity
        return self.accelerate(clip_norm(linear, 0.1), 2 * (spin - body.angular_velocity))
