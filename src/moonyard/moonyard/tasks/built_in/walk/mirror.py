"""The left-right symmetry of walking, as matrices that turn vectors into their mirror images."""

import numpy as np
from scipy.linalg import block_diag

from moonyard.control import gait
from moonyard.robots import Robot
from moonyard.robots.parts import Legs

POLAR, AXIAL = np.diag([1.0, -1, 1]), np.diag([-1.0, 1, -1])
"""The mirror images of a displacement and of a rotation."""
TOLERANCE = 0.05
"""How far a joint's axis may be from its partner's mirror image, and a foot as a share of the height."""


def mirror(robot: Robot) -> dict[str, np.ndarray] | None:
    """Return the matrices of `Task.mirror`, or None unless the robot's legs are symmetric."""
    legs = robot.legs
    gaps = np.linalg.norm((legs.centres @ POLAR)[:, None] - legs.centres, axis=2)
    feet = (gaps < TOLERANCE * legs.ride_height) & (legs.phases[:, None] != legs.phases)
    if not (feet.sum(axis=1) == 1).all():
        return None
    if (joints := _joints(legs, feet.argmax(axis=1))) is None:
        return None
    blocks = {
        "linear_velocity": POLAR,
        "angular_velocity": AXIAL,
        "up": POLAR,
        "command": np.diag([1, -1, -1]),
        "clock": -np.eye(2),  # A leg's partner is half a stride behind it.
        "gravity": 1,
    }
    state = block_diag(*(blocks.get(name, joints) for name, _, _ in gait.segments(legs)))
    action = block_diag(joints, np.eye(len(robot.controls) - len(joints)))  # Legs come first.
    return {"state": state, "critic": block_diag(state, feet, 1, feet), "action": action}


def _joints(legs: Legs, partners: np.ndarray) -> np.ndarray | None:
    """Return the matrix for the joints' values, given the index of each leg's partner."""
    axes = []
    for chain, limb in zip(legs.chains.each, legs.layout.limbs.values(), strict=True):
        slides = np.array([joint.kind == "prismatic" for joint in chain.joints])
        linear, angular = np.split(chain.jacobian(limb.home).T, 2, axis=1)
        axes.append(np.hstack([linear * slides[:, None], angular]))
    rows = np.split(np.arange(len(legs.motors)), np.cumsum(list(map(len, axes)))[:-1])
    matrix = np.zeros((len(legs.motors),) * 2)
    for own, other in enumerate(partners):
        if len(axes[own]) != len(axes[other]):
            return None
        signs = (axes[own] @ block_diag(POLAR, AXIAL) * axes[other]).sum(axis=1)
        if abs(signs).min() < 1 - TOLERANCE**2 / 2:
            return None
        matrix[rows[own], rows[other]] = np.sign(signs)
    return matrix
