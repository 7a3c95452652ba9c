"""The switch of a robot's lights."""

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Vector
from moonyard.state import BodyState, Moment, PropStates


class LightsController(Controller):
    def prepare(self) -> None:
        self._is_on = True

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        if controls is not None and controls[0]:
            self._is_on = bool(controls[0] > 0)

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return body.updated(lights=self._is_on)
