"""Recognizing a model's legs, and choosing their stance and gains."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from moonyard.pose import Pose
from moonyard.robots.detection.lines import Line, rounded
from moonyard.robots.kinematics import Chain
from moonyard.robots.model import Model

CROUCH = 0.73
"""The distance from a hip to its foot at home, as a share of the leg's length."""
STIFFNESS, DAMPING = 9.6, 0.03
"""The stiffness per kg of the robot and m² of leg length, and the damping over the stiffness, in s.

They are those of the built-in quadruped, and suit gravity up to that of Mars.
"""
SYMMETRY = 0.02
"""How far a hip may be from its partner's mirror image, in m."""
NAMES = {
    4: ("front", "rear"),
    6: ("front", "middle", "rear"),
    8: ("front", "second", "third", "rear"),
}


class FoundLegs(NamedTuple):
    lines: list[Line]
    joints: set[str]


def find_legs(model: Model) -> FoundLegs | None:
    """Return four, six or eight chains of three hinges each, in mirrored pairs along x, or None."""
    ends = [
        j.child for j in model.movable if all(k.kind == "fixed" for k in model.descent(j.child))
    ]
    chains = [Chain.of(model, end, _tip(model, end)) for end in ends]
    chains = [
        chain
        for chain in chains
        if len(chain.joints) == 3
        and not any(j.mimic or j.kind == "prismatic" for j in chain.joints)
    ]
    joints = {joint.name for chain in chains for joint in chain.joints}
    if len(chains) not in NAMES or len(joints) < 3 * len(chains):
        return None
    middle = np.mean([chain.shoulder[1] for chain in chains])
    chains.sort(key=lambda chain: -chain.shoulder[0])
    left, right = (
        [c for c in chains if (c.shoulder[1] > middle) == side] for side in (True, False)
    )
    mirrored = [chain.shoulder * (1, -1, 1) + (0, 2 * middle, 0) for chain in right]
    if len(left) != len(right) or any(
        math.dist(chain.shoulder, place) > SYMMETRY
        for chain, place in zip(left, mirrored, strict=True)
    ):
        return None
    limbs = [
        Line(f"{row}_{side}", {"joints": [j.name for j in chain.joints], "home": _home(chain)})
        for row, pair in zip(NAMES[len(chains)], zip(left, right, strict=True), strict=True)
        for side, chain in zip(("left", "right"), pair, strict=True)
    ]
    length = max(chain.length for chain in chains)
    stiffness = float(f"{STIFFNESS * model.mass * length**2:.2g}")
    lines = [
        Line("limbs", limbs, "Each leg's joints from the body outwards, and their angles at rest."),
        Line("stiffness", stiffness, "N·m/rad, for gravity up to that of Mars."),
        Line("damping", float(f"{DAMPING * stiffness:.2g}"), "N·m per rad/s."),
        Line("stride_rate", rounded(1.33 / math.sqrt(length), 1), "Strides a second."),
        Line("policy", None, "A run of `moonyard train Walk-v0`, relative to this file."),
        Line("gravity", [1.5, 4], "The m/s² that the policy is trained for. These are Walk's own."),
    ]
    return FoundLegs([Line("legs", lines)], joints)


def _tip(model: Model, last: str) -> Pose:
    """Return the point of a last link's colliders that is furthest from its joint.

    If that point is on a sphere, return the sphere's centre.
    """
    poses, points = model.link_poses(), [(np.zeros(3), 0.0)]
    for name in model.subtree(last):
        pose = poses[last].inverse() @ poses[name]
        for shape in model.link(name).collisions:
            is_round = shape.kind == "sphere"
            own = pose.transform(
                np.array([shape.pose.position] if is_round else shape.outline(), float)
            )
            points += [(point, shape.size[0] if is_round else 0.0) for point in own]
    return Pose(max(points, key=lambda pair: math.hypot(*pair[0]) + pair[1])[0])


def _home(chain: Chain) -> list[float]:
    """Return the angles that put a foot under its hip, if possible with the knee behind them."""
    low, high = np.clip([joint.limits for joint in chain.joints], -math.pi, math.pi).T
    knee = chain.frames(np.zeros(3))[2].position
    wanted = np.array([chain.shoulder[0], knee[1], chain.shoulder[2] - CROUCH * chain.length])
    solutions = [
        least_squares(lambda q: chain.tool(q).position - wanted, start, bounds=(low, high))
        for start in product(*np.linspace(low, high, 5)[[1, 3]].T)
    ]

    def badness(solution: np.ndarray) -> float:
        miss = math.dist(chain.tool(solution).position, wanted) / chain.length
        is_knee_ahead = chain.frames(solution)[2].position[0] > wanted[0]
        return 100 * miss + is_knee_ahead + abs(solution[0]) + 0.1 * abs(solution).sum()

    return rounded(min((one.x for one in solutions), key=badness), 2)
