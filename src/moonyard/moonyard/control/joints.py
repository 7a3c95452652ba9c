"""The controller of the joints that are commanded one by one."""

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Vector
from moonyard.robots.parts import Joints
from moonyard.state import Moment


class JointsController(Controller):
    """Passes the controls on. Without any, a joint keeps its position target, stops or goes limp."""

    def prepare(self) -> None:
        part = self.robot.part(Joints)
        self._modes = part.motors
        self._idle = dict(zip(self._modes, (one.neutral for one in part.controls), strict=True))

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        given = self._idle if controls is None else zip(self._modes, controls, strict=True)
        actuation.targets.update(given)

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        held = (name for name, mode in self._modes.items() if mode == "position")
        self._idle |= {name: actuation.targets[name] for name in held}
