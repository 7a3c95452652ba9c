"""Sampling camera poses for a perception set."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.errors import DrawError, MoonyardError
from moonyard.pose import Pose
from moonyard.rendering.raycast import cast, trace
from moonyard.robots import Model
from moonyard.seed import Seed
from moonyard.state import BodyState
from moonyard.world import World
from moonyard.world.camera import Camera, Lens

ATTEMPTS = 100
MAX_ROLL = math.radians(5)
CLEARANCE = 0.2
"""The least height of the camera above whatever lies below it, in metres."""
OVERHEAD = 1000.0
"""Metres above the camera at which the clearance ray starts, in case the camera is in an object."""
MIDDLE = 0.3
"""Targets on the ground lie within this fraction of the world's size from its centre."""
PROP_SHARE = 0.5
"""The fraction of views aimed at a prop or a robot, if there is one. Few would show one by chance."""
AIM = 0.25
"""The largest offset of a target from the image's centre, as a fraction of the field of view."""

Robots = Sequence[tuple[Model, BodyState]]


class CameraSampler(NamedTuple):
    lens: Lens
    heights: tuple[float, float] = (0.6, 4.0)
    """The log-uniform range of heights in metres, or in open space of distances to the prop."""
    pitches: tuple[float, float] = (10.0, 50.0)
    """The range of pitch angles, in degrees below the horizontal."""

    def check(self) -> None:
        if not 1 <= self.lens.fov <= 150:
            raise MoonyardError(f"--fov: should be from 1 to 150 degrees, not {self.lens.fov:g}.")
        if not CLEARANCE < self.heights[0] <= self.heights[1] <= 1e5:
            raise MoonyardError(
                f"--altitude: should be a minimum and a maximum, from over {CLEARANCE} to "
                "100,000 m."
            )
        if not 0 <= self.pitches[0] <= self.pitches[1] <= 90:
            raise MoonyardError("--pitch: should be a minimum and a maximum, from 0 to 90 degrees.")

    def draw(self, world: World, seed: Seed, robots: Robots = ()) -> Camera:
        for attempt in range(ATTEMPTS):
            pose = self._try(world, seed.child(attempt).rng(), robots)
            if pose and (attempt >= ATTEMPTS // 2 or self._looks_inwards(world, pose)):
                return Camera(pose, self.lens)
        raise DrawError(f"seed {world.seed}: found no room for the camera. Raise --altitude.")

    def _looks_inwards(self, world: World, pose: Pose) -> bool:
        """Return whether the image's lower corners show the world itself, where everything has a label.

        In a small world this may be impossible.
        """
        lens, corners = self.lens, [(side, down) for side in (-0.5, 0.5) for down in (0.15, 0.5)]
        rays = np.array([(lens.focal_length, a * lens.width, -b * lens.height) for a, b in corners])
        reached = np.isfinite(cast(world, pose, rays, world.size)).all()
        return bool(reached) or not world.settings.terrain.surface

    def _try(self, world: World, rng: np.random.Generator, robots: Robots) -> Pose | None:
        """Sample a pose, and return None if it is outside the world or lacks clearance."""
        surface = world.settings.terrain.surface
        height = math.exp(rng.uniform(*np.log(self.heights)))
        pitch, yaw = math.radians(rng.uniform(*self.pitches)), rng.uniform(-math.pi, math.pi)
        target = np.append(rng.uniform(-MIDDLE, MIDDLE, 2) * world.size, 0)
        things = [prop.pose.transform(prop.solid.centre) for prop in world.props]
        things += [np.array(body.pose.position, float) for _, body in robots]
        if things and (rng.random() < PROP_SHARE or not surface):
            target = things[rng.integers(len(things))]
        if surface:
            back = min(height / math.tan(max(pitch, 0.01)), world.size / 2)
            eye = target - back * np.array([math.cos(yaw), math.sin(yaw), 0])
            eye[2] = world.height_at(eye[0], eye[1]) + height
            if abs(eye[:2]).max() > world.size / 2:
                return None
        else:
            eye = target - height * Pose.from_angles(target, 0, pitch, yaw).rotation[:, 0]
        down = np.array([[0.0, 0.0, -1.0]])
        drop, _ = trace(world, eye - OVERHEAD * down, down, 2 * OVERHEAD, robots)
        if drop[0] < OVERHEAD + CLEARANCE:
            return None
        yaw += rng.uniform(-AIM, AIM) * math.radians(self.lens.fov)
        return Pose.from_angles(eye, rng.uniform(-MAX_ROLL, MAX_ROLL), pitch, yaw)
