"""How far a stack's pose estimate has drifted from the truth."""

import math
from typing import Any

import numpy as np

from moonyard.pose import Pose
from moonyard_ros.messages import to_nanoseconds, to_pose
from moonyard_ros.stack.runner import StackRun


def drift(run: StackRun, topic: str, period: float) -> dict[str, float]:
    """Return the last estimate's horizontal error and the distance driven until then, or nothing.

    An estimate in `map` is compared as it is. In any other frame, the first one is moved onto the
    truth by a shift and a turn about the vertical.
    """
    estimates = [
        (step, message)
        for _, name, message in run.received
        # Whether an estimate for the last steps has arrived is a matter of timing.
        if name == topic.lstrip("/")
        and 0 <= (step := _step(message, run, period)) <= len(run.poses) - 3
    ]
    if not estimates:
        return {}
    (first_step, first), (step, last) = estimates[0], estimates[-1]
    estimate = _pose(last)
    if last.header.frame_id != "map":
        estimate = _level(run.poses[round(first_step)]) @ _level(_pose(first)).inverse() @ estimate
    track = np.array([pose.position[:2] for pose in run.poses])
    true = [np.interp(step, np.arange(len(track)), values) for values in track.T]
    error = math.dist(estimate.position[:2], true)
    distance = float(np.hypot(*np.diff(track[: round(step) + 1], axis=0).T).sum())
    return {"drift": error, "distance": distance} if math.isfinite(error) else {}


def _step(message: Any, run: StackRun, period: float) -> float:
    return round((to_nanoseconds(message.header.stamp) - run.start) / 1e9 / period, 6)


def _pose(message: Any) -> Pose:
    return to_pose(getattr(message.pose, "pose", message.pose))


def _level(pose: Pose) -> Pose:
    return Pose.from_angles(pose.position, yaw=pose.heading)
