"""Recognizing a model's arm and fingers, and choosing the arm's tool frame and home pose."""

import math
from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from moonyard.pose import Pose, cross
from moonyard.robots.detection.lines import Line, rounded
from moonyard.robots.kinematics import Chain
from moonyard.robots.model import Joint, Model
from moonyard.robots.parts.arm import ArmLimits
from moonyard.robots.parts.fingers import Fingers
from moonyard.robots.parts.gripper import coupled

MAX_GRIP = 60.0
"""The finger force in N above which an effort limit is taken to be a placeholder."""
USUAL_GRIP = 30.0
STARTS = 24
"""The number of postures from which the home pose is searched for."""


class FoundArm(NamedTuple):
    lines: list[Line]
    limits: dict[str, float]
    joints: set[str]
    """The joints of the arm and of its hand."""


def find_arm(model: Model, taken: Collection[str], is_carried: bool) -> FoundArm | None:
    """Return the arm that ends in two fingers, or else one of at least six joints, or else None."""
    free = [joint for joint in model.movable if joint.name not in taken]
    for pair in combinations(free, 2):
        chain = _chain_to(model, pair[0].parent)
        is_arm = 3 <= len(chain) <= 12 and chain == _chain_to(model, pair[1].parent)
        if (
            is_arm
            and all(j in free and not j.mimic for j in chain)
            and (fingers := _fingers(model, pair))
        ):
            return _with_fingers(model, chain, fingers, is_carried)
    chains = (_chain_to(model, joint.child) for joint in free)
    chain = max(
        (c for c in chains if all(j in free and not j.mimic for j in c)), key=len, default=[]
    )
    return _with_latch(model, chain, is_carried) if 6 <= len(chain) <= 12 else None


def _chain_to(model: Model, link: str) -> list[Joint]:
    return [joint for joint in model.ancestry(link) if joint.kind != "fixed"]


def _fingers(model: Model, pair: tuple[Joint, Joint]) -> Fingers | None:
    """Return two joints as fingers, if they close on each other."""
    first, second = sorted(pair, key=lambda joint: bool(joint.mimic))
    fingers = Fingers.of(coupled(model, (first.name, second.name)), (first.name, second.name))
    if not (np.isfinite(fingers.motor.limits).all() and fingers.links(0) and fingers.links(1)):
        return None
    gaps = fingers.table[1]
    return fingers if gaps[-1] - gaps[0] > 0.005 and gaps[0] < gaps[-1] / 2 else None


def _with_fingers(
    model: Model, joints: list[Joint], fingers: Fingers, is_carried: bool
) -> FoundArm:
    tool = Pose.from_rotation(fingers.axes, fingers.tool)
    tool = min((tool, tool @ Pose.from_angles((0, 0, 0), yaw=math.pi)), key=_turn)
    pointing = Pose.from_angles((0, 0, 0), pitch=math.pi)
    lines = _chain_lines(model, joints, fingers.hand, tool, pointing, is_carried)
    lines.append(Line("fingers", [joint.name for joint in fingers.joints]))
    positions, gaps = fingers.table
    force = 2 * fingers.motor.effort * abs(np.ptp(positions) / np.ptp(gaps))
    if force > MAX_GRIP:
        reason = (
            f"N on each finger. The effort limit of {fingers.motor.name} would give {force:.3g}."
        )
        lines.append(Line("grip_force", USUAL_GRIP, reason))
    moved = {joint.name for joint in (*joints, *model.descent(fingers.hand))}
    return FoundArm(lines, _limits(model, joints, fingers.hand), moved)


def _with_latch(model: Model, joints: list[Joint], is_carried: bool) -> FoundArm:
    """Return an arm whose tool is on the last joint's axis, at the far end of the last link."""
    hand, axis = joints[-1].child, np.array(joints[-1].axis)
    to_hand = model.link_poses()[hand].inverse()
    along = np.append(to_hand.transform(model.outline(model.subtree(hand))) @ axis, 0)
    wrist = to_hand.transform(np.array(model.link_poses()[joints[-2].child].position)) @ axis
    is_along = along.max() - wrist >= wrist - along.min()
    z, reach = (axis, along.max()) if is_along else (-axis, -along.min())
    y = np.linalg.svd(z[None])[2][2]
    tool = Pose.from_rotation(np.column_stack([cross(y, z), y, z]), reach * z)
    pointing = Pose.from_angles((0, 0, 0), pitch=math.pi / 2)
    lines = _chain_lines(model, joints, hand, tool, pointing, is_carried)
    # A latch that held more than the joints do would drive them backwards.
    torque = min(100.0 * model.mass, *(joint.effort / 2 for joint in joints))
    length = Chain.of(model, hand, tool).length
    latch = {"reach": rounded(max(0.04, length / 200), 2), "force": rounded(torque * 4 / length, 1)}
    comment = "No fingers were found, so a latch takes hold of what it touches."
    lines.append(Line("latch", latch | {"torque": rounded(torque, 1)}, comment))
    return FoundArm(lines, _limits(model, joints, hand), {joint.name for joint in joints})


def _turn(pose: Pose) -> float:
    return math.hypot(*Pose().turn_to(pose))


def _chain_lines(
    model: Model, joints: list[Joint], hand: str, tool: Pose, pointing: Pose, is_carried: bool
) -> list[Line]:
    home = _home(Chain.of(model, hand, tool), pointing, is_carried)
    angles = zip(("roll", "pitch", "yaw"), rounded(np.degrees(tool.angles), 1), strict=True)
    offset = {"position": rounded(tool.position), **{key: angle for key, angle in angles if angle}}
    return [
        Line("joints", [joint.name for joint in joints], "From the base outwards."),
        Line("home", rounded(home, 3), "The initial pose, with the tool in front of the base."),
        Line("tool", hand),
        Line("tool_offset", offset, "The point that grasps, with z out of the hand."),
    ]


def _limits(model: Model, joints: list[Joint], hand: str) -> dict[str, float]:
    usual, length = ArmLimits(), Chain.of(model, hand).length
    slowest = min(usual.joint_speed, *(joint.velocity for joint in joints))
    return {
        "speed": rounded(min(usual.speed * max(1, length / 3), slowest * length / 2), 3),
        "turn_rate": rounded(min(usual.turn_rate, 2 * slowest), 3),
        "joint_speed": rounded(slowest),
    }


def _home(chain: Chain, pointing: Pose, is_carried: bool) -> np.ndarray:
    """Return joint positions that put the tool ahead of the shoulder, far from any limit."""
    low, high = np.transpose([joint.limits for joint in chain.joints]).clip(-math.pi, math.pi)
    low, high, length = low + 0.02 * (high - low), high - 0.02 * (high - low), chain.length
    middle, scale = (low + high) / 2, np.repeat([1 / length, 1.0], 3)
    place = chain.shoulder + length * np.array([0.48, 0, 0.1 if is_carried else 0.05])

    def errors(positions: np.ndarray) -> np.ndarray:
        tool = chain.tool(positions)
        aim = tool.rotation[:, 2] - pointing.rotation[:, 2]
        nearness = 0.02 * (positions - middle) / (high - low)
        return np.concatenate([3 * (tool.position - place) / length, aim, nearness])

    def cost(positions: np.ndarray) -> float:
        dexterity = np.linalg.svd(scale[:, None] * chain.jacobian(positions))[1][-1]
        heights = np.mean([frame.position[2] for frame in chain.frames(positions)]) / length
        margin = (np.minimum(positions - low, high - positions) / (high - low)).min()
        return float(
            20 * np.linalg.norm(errors(positions)[:6]) - 2 * dexterity - 3 * heights - margin
        )

    starts = np.random.default_rng(0).uniform(low, high, (STARTS, len(low)))
    found = (least_squares(errors, start, bounds=(low, high), max_nfev=30).x for start in starts)
    return min(found, key=cost)
