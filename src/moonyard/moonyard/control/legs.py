"""The controllers of legs: one passes joint targets on, and one runs a walking policy."""

from collections.abc import Mapping

import numpy as np

from moonyard import storage
from moonyard.control import gait
from moonyard.control.controller import Actuation, Controller
from moonyard.control.onnx_policy import REMEDY, OnnxPolicy
from moonyard.errors import MoonyardError
from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.robots.parts import WalkingLegs
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment


class LegsController(Controller):
    """Passes the joints' targets on. Without any, they keep their last ones."""

    def prepare(self) -> None:
        self._targets = dict(self.robot.legs.home)

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        actuation.targets.update(
            self._targets if controls is None else zip(self._targets, controls, strict=True)
        )

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        self._targets = {name: actuation.targets[name] for name in self._targets}


class WalkingController(LegsController):
    """Runs the robot's walking policy at its own rate, within the control steps.

    The policy reads the robot's state with the scenario's sensing noise, and without delay.
    """

    def prepare(self) -> None:
        super().prepare()
        self._policy, settings = walking_policy(self.robot), self.world.settings
        self.inner_period = self._policy.hold or 1 / gait.RATE
        _, sizes, deviations = zip(*gait.segments(self.robot.legs), strict=True)
        self._noise = settings.sensing.noise * np.repeat(deviations, sizes)
        self._rng = Seed(self.world.seed).child("walking", self.body.name).rng()
        self._twist = 0.0, 0.0, 0.0
        _, low, high, home = zip(*self.robot.legs.joint_controls, strict=True)
        self._below, self._above = np.subtract(home, low), np.subtract(high, home)

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        if controls is None:
            self._twist = 0.0, 0.0, 0.0
        else:
            self._twist = controls[0], controls[2] if len(controls) > 2 else 0.0, controls[1]
        actuation.targets.update(self._targets)

    def inner_step(self, body: BodyState, time: float) -> Mapping[str, float]:
        legs, gravity = self.robot.legs, self.world.settings.physics.gravity
        last = np.array(list(self._targets.values()))
        seen = gait.observation(legs, body, self._twist, last, time, gravity)
        noise = self._noise * self._rng.standard_normal(len(seen))
        action = self._policy(seen + noise)[: len(last)]
        targets = legs.stance + action * np.where(action > 0, self._above, self._below)
        self._targets = dict(zip(self._targets, targets.tolist(), strict=True))
        return self._targets


def walking_policy(robot: Robot) -> OnnxPolicy:
    """Load a robot's walking policy, or raise MoonyardError if it does not suit the legs."""
    legs, place = robot.part(WalkingLegs), f"{robot.source}: legs.policy"
    with storage.refusing(place, REMEDY, "is not an ONNX policy"):
        policy = OnnxPolicy(legs.policy, place)
    size = sum(size for _, size, _ in gait.segments(legs))
    if policy.shapes != {"state": (size,)} or policy.action_size < len(legs.motors):
        raise MoonyardError(
            f"{place}: maps {policy.shapes} to {policy.action_size} numbers, and these legs need "
            f"the {size} of Walk-v0's state mapped to {len(legs.motors)}. Train one with "
            "`moonyard train Walk-v0 --robot`."
        )
    return policy
