"""The spacecraft controller, which converts a commanded wrench to thrust and tracks the fuel."""

import math
from dataclasses import replace

import numpy as np

from moonyard.control.controller import Controller
from moonyard.robots import Spacecraft
from moonyard.state import CONTROL_PERIOD, BodyState, Command, Moment, PropStates


class ThrusterController(Controller[Spacecraft]):
    """Fires the thrusters and burns fuel.

    No engine lets a body lose mass, so the thrust is scaled up instead, to give the acceleration
    that the lighter craft would have.
    """

    def prepare(self) -> None:
        scale = self.world.settings.physics.mass_scale
        self._fuel = self.robot.tank(scale)
        self._wet = scale * self.robot.model.mass
        self._dry = self._wet - self._fuel

    def convert(self, due: Command, now: Moment) -> Command:
        thrusts = self.robot.thrusts(self.controls(due))
        needed = thrusts.sum() * CONTROL_PERIOD / self.robot.settings.propulsion.exhaust_speed
        if not (needed and self._fuel):
            return Command(wrench=due.wrench)
        burnt = min(needed, self._fuel)
        gain = self._wet * -math.log1p(-burnt / (self._dry + self._fuel)) / needed
        self._fuel -= burnt
        axes = now.body.midway().rotation
        wrench = gain * (self.robot.effects @ thrusts).reshape(2, 3) @ axes.T
        return Command(wrench=np.add(wrench.ravel(), due.wrench).tolist())

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return replace(body, fuel=float(self._fuel))
