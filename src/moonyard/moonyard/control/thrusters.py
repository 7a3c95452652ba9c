"""The thrusters' controller, which converts a commanded wrench to thrust and tracks the fuel."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Vector
from moonyard.state import BodyState, Moment, PropStates


class ThrusterController(Controller):
    """Fires the thrusters and burns fuel.

    No engine lets a body lose mass, so the thrust is scaled up instead, to give the acceleration
    that the lighter craft would have.
    """

    def prepare(self) -> None:
        scale = self.world.settings.physics.mass_scale
        self._fuel = self.robot.thrusters.tank(scale)
        self._wet = scale * self.robot.model.mass
        self._dry = self._wet - self._fuel

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        part = self.robot.thrusters
        thrusts = part.thrusts(np.zeros(6) if controls is None else controls)
        needed = sum(thrusts.tolist()) * self.period / part.settings.propulsion.exhaust_speed
        if not (needed and self._fuel):
            return
        burnt = min(needed, self._fuel)
        gain = self._wet * -math.log1p(-burnt / (self._dry + self._fuel)) / needed
        self._fuel -= burnt
        axes = now.body.midway(self.period).rotation
        wrench = part.effects.dot(thrusts).reshape(2, 3).dot(axes.T).ravel().tolist()
        actuation.wrench = [gain * own + k for own, k in zip(wrench, actuation.wrench, strict=True)]

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return body.updated(fuel=float(self._fuel))
