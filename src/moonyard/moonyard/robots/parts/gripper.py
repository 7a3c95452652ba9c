"""An arm's end effector: two fingers, or a latch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from moonyard.robots.description.report import Report
from moonyard.robots.mechanics import Latch
from moonyard.robots.model import Body, Mimic, Model
from moonyard.robots.parts.arm import ArmSettings, LatchSettings
from moonyard.robots.parts.fingers import Fingers, leader_of
from moonyard.robots.parts.part import Control, Part, symmetric
from moonyard.state import BodyState, Mode

TOOL_SLACK = 0.01
"""How far the tool frame may lie outside the space between the fingers, in m."""


@dataclass(frozen=True, eq=False)
class Gripper(Part):
    """A hand that a positive grip closes and a negative one opens. A grip of 0 changes nothing."""

    settings: ArmSettings
    fingers: Fingers | None
    hand: str
    """The last link of the arm that has a movable joint."""

    Settings = ArmSettings
    name, section, noun = "gripper", "arm", "a gripper"
    topic, message = "gripper", "Bool"

    @classmethod
    def joints_by_key(cls, settings: ArmSettings) -> dict[str, Sequence[str]]:
        return {"arm.fingers": settings.arm.fingers or ()}

    @classmethod
    def fit(cls, settings: ArmSettings, model: Model, report: Report) -> Self:
        layout = settings.arm
        hand = model.joint(layout.joints[-1]).child
        if not layout.fingers:
            return cls(settings, None, hand)
        fingers = Fingers.of(coupled(model, layout.fingers), layout.fingers)
        motor, before = fingers.motor, len(report.problems)
        if not np.isfinite(motor.limits).all() or math.isinf(layout.grip_force or motor.effort):
            reason = "needs position limits, and an effort limit or an arm.grip_force."
            report.refuse("arm.fingers", f"'{motor.name}' {reason}")
        for index, name in enumerate(layout.fingers):
            if not fingers.links(index):
                report.refuse("arm.fingers", f"'{name}' moves no link that has a collider.")
        if len(report.problems) == before:
            _check_tool(settings, fingers, report)
        return cls(settings, fingers, hand)

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return symmetric(["grip"], [1.0])

    @property
    def motors(self) -> dict[str, Mode]:
        return {self.fingers.motor.name: "velocity"} if self.fingers else {}

    @property
    def home(self) -> dict[str, float]:
        return {name: float(self.fingers.table[0][-1]) for name in self.motors if self.fingers}

    @property
    def latch(self) -> LatchSettings | None:
        return self.settings.arm.latch

    @property
    def opening(self) -> float:
        """The widest gap between the fingers, in m."""
        return round(float(self.fingers.table[1][-1]), 9) if self.fingers else 0.0

    @cached_property
    def row(self) -> int:
        """The index of the fingers' motor in a `BodyState`'s arrays."""
        assert self.fingers
        return self.fingers.model.rows([self.fingers.motor.name])[0]

    @cached_property
    def gearing(self) -> float:
        """The mean change in the gap, in m, for each unit of the motor's position."""
        assert self.fingers
        positions, gaps = self.fingers.table
        return float((gaps[-1] - gaps[0]) / (positions[-1] - positions[0]))

    @property
    def force(self) -> float:
        """The force with which each finger squeezes, in N."""
        assert self.fingers
        return self.settings.arm.grip_force or 2 * self.fingers.motor.effort / abs(self.gearing)

    def gap(self, body: BodyState) -> float:
        """Return the distance between the fingertips, in m."""
        if not self.fingers:
            return 0.0
        sign, (positions, gaps) = math.copysign(1, self.gearing), self.fingers.table
        return float(np.interp(sign * body.joint_positions[self.row], sign * positions, gaps))

    def overhang(self, gap: float) -> float:
        """Return how far the fingertips reach beyond the tool frame as they close to a gap, in m.

        Hinged fingers swing along an arc, so this depends on the gap.
        """
        assert self.fingers
        gaps = self.fingers.table[1]
        return max(self._overhangs[min(int(np.searchsorted(gaps, gap)), len(gaps) - 1) :])

    @cached_property
    def _overhangs(self) -> list[float]:
        fingers, layout = self.fingers, self.settings.arm
        assert fingers
        to_tool = (fingers.poses(0)[layout.tool] @ layout.tool_offset.pose).inverse()
        return [
            max(to_tool.transform(fingers.points(k, at))[:, 2].max() for k in (0, 1))
            for at in fingers.table[0]
        ]

    def configure(self, body: Body) -> Body:
        if self.fingers is None:
            assert self.latch
            return replace(body, latch=Latch(self.hand, self.latch.force, self.latch.torque))
        low, high = sorted(self.fingers.table[0][[0, -1]].tolist())
        motor = replace(
            self.fingers.motor, effort=self.force * abs(self.gearing), limits=(low, high)
        )
        model = body.model.with_joints([*self.fingers.model.joints, motor])
        padded = Fingers(model, self.fingers.joints).padded()
        return replace(body, model=model.with_links(padded))


def coupled(model: Model, names: tuple[str, str]) -> Model:
    """Return the model with the second finger mirroring the first, unless they are coupled."""
    first, second = map(model.joint, names)
    if (
        leader_of(first) == leader_of(second)
        or not np.isfinite([first.limits, second.limits]).all()
    ):
        return model
    multiplier = float(np.ptp(second.limits) / np.ptp(first.limits))
    options = []
    for sign, end in (1, second.limits[0]), (-1, second.limits[1]):
        mimic = Mimic(first.name, sign * multiplier, end - sign * multiplier * first.limits[0])
        followers = [
            replace(joint, mimic=Mimic(first.name, m * mimic.multiplier, m * mimic.offset + offset))
            for joint, (_, m, offset) in model.followers(second.name)
        ]
        options.append(model.with_joints([replace(second, mimic=mimic), *followers]))

    def drift(option: Model) -> float:
        """Return how far the point between the fingers moves as they close."""
        fingers = Fingers.of(option, names)
        if not (fingers.links(0) and fingers.links(1)):
            return 0.0
        low, high = (sum(fingers.points(k, at).mean(axis=0) for k in (0, 1)) for at in first.limits)
        return float(np.linalg.norm(np.subtract(high, low)))

    return min(options, key=drift)


def _check_tool(settings: ArmSettings, fingers: Fingers, report: Report) -> None:
    """Warn if the tool frame is not between the fingers, or is turned against them."""
    layout, poses = settings.arm, fingers.poses(0)
    tool = poses[layout.tool] @ layout.tool_offset.pose
    if not fingers.holds(np.array(tool.position), TOOL_SLACK):
        wanted = poses[layout.tool].inverse().transform(fingers.tool).round(3) + 0.0
        report.change(
            f"the tool frame is not between the fingers, but {math.dist(tool.position, fingers.tool):.3f} m "
            f"from their tips, so grasps may miss. Set arm.tool_offset.position to {wanted.tolist()}"
        )
    _, across, outwards = (tool.rotation * fingers.axes).sum(axis=0)
    if abs(across) < 0.95 or outwards < 0.95:
        report.change(
            "the tool frame should have z out of the hand and y along the fingers' travel, so grasps "
            "may miss. Turn it with the roll, pitch and yaw of arm.tool_offset"
        )
