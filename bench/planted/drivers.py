"""A simple driver for Navigate-v0, and copies of it that each have one planted bug."""

import math

import numpy as np
from scipy import ndimage

AHEAD, LEFT = 0.2 * (np.indices((17, 15)) - np.array([4, 7])[:, None, None])
"""The place of each point of the height scan, in metres."""
DIRECTIONS = np.radians(np.arange(-180, 180, 6))
PLANE = np.column_stack([AHEAD.ravel(), LEFT.ravel(), np.ones(AHEAD.size)])


class Sound:
    """Drives in the direction nearest to the goal's in which a lane is free of rocks."""

    tall = 0.055
    """The height above the ground around it from which a point is an obstacle, in metres."""
    lane, horizon = 0.6, 1.5
    """The half-width and the length of the lane, in metres."""

    def reset(self) -> None:
        self.side = 0.0

    def __call__(self, observation: np.ndarray) -> list[float]:
        bearing = math.atan2(observation[1], observation[0])
        heading = self.choose(bearing, 20 * observation[2], self.obstacles(observation[11:]))
        return self.steer(heading, observation)

    def obstacles(self, scan: np.ndarray) -> np.ndarray:
        is_ground = scan > scan.max() - 0.9  # Beyond the world's edge, the scan drops by 1 m.
        plane = PLANE @ np.linalg.lstsq(PLANE[is_ground], scan[is_ground], rcond=None)[0]
        level = np.where(abs(scan - plane) < 0.7, scan - plane, 0).reshape(AHEAD.shape)
        return level - ndimage.grey_opening(level, 7) > self.tall

    def choose(self, bearing: float, distance: float, obstacles: np.ndarray) -> float:
        turns = bearing + DIRECTIONS
        places = (AHEAD + 1j * LEFT)[obstacles] * np.exp(-1j * turns[:, None])
        is_in_lane = (abs(places.imag) < self.lane) & (places.real > 0)
        is_blocked = (is_in_lane & (places.real < min(self.horizon, distance))).any(axis=1)
        costs = abs(DIRECTIONS) + 0.7 * abs(DIRECTIONS - self.side) + 10 * is_blocked
        self.side = DIRECTIONS[costs.argmin()]
        return math.remainder(bearing + self.side, math.tau)

    def steer(self, heading: float, observation: np.ndarray) -> list[float]:
        return [max(1 - abs(heading) / 0.7, 0), 1.3 * heading]


class BlindLeft(Sound):
    """Does not see the outer part of its lane on the left, as if a camera were knocked askew."""

    def obstacles(self, scan: np.ndarray) -> np.ndarray:
        return super().obstacles(scan) & (LEFT < 0.5)


class LowRocks(Sound):
    """Takes rocks of up to 10 cm to be harmless, though the rover clears only 8."""

    tall = 0.1


class SlipStop(Sound):
    """Stops for good once it has slid sideways for a while, as on a slope with low friction."""

    def reset(self) -> None:
        super().reset()
        self.slide, self.is_stopped = 0.0, False

    def steer(self, heading: float, observation: np.ndarray) -> list[float]:
        is_straight = abs(observation[8]) < 0.15  # A skid-steered rover slides in every turn.
        self.slide += 0.05 * (is_straight * observation[4] - self.slide)
        self.is_stopped |= abs(self.slide) > 0.026
        return [0, 0] if self.is_stopped else super().steer(heading, observation)


class HighGain(Sound):
    """Steers so hard that it oscillates, and gets nowhere, if its observations come late."""

    def steer(self, heading: float, observation: np.ndarray) -> list[float]:
        return [max(1 - abs(heading) / 0.3, 0), 2.1 * heading]


class GoalBehind(Sound):
    """Steers by the sine of the heading, with a dead band, so it ignores a goal straight behind it."""

    def steer(self, heading: float, observation: np.ndarray) -> list[float]:
        speed, turn = super().steer(heading, observation)
        return [speed, 0 if math.cos(heading) < 0 and abs(math.sin(heading)) < 0.05 else turn]
