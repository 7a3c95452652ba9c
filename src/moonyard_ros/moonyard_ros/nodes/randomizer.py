"""The node that samples and publishes each episode's physics, soil, delays, faults and sun."""

from collections.abc import Iterable
from typing import Any

from moonyard_interfaces.msg import PhysicsParameters
from moonyard_interfaces.srv import DrawPhysics, PublishPhysics
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter

from moonyard.config import yamltext
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.world import Scenario
from moonyard_ros.messages import PHYSICS_KEYS, physics_message
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.nodes.request_limits import check_request
from moonyard_ros.standard_messages import LATCHED

FORMS = (
    "A number, a range [low, high], or a distribution as text such as 'normal: [1.6, 0.1]'. "
    "Empty: as the scenario says. A change applies from the next episode."
)
COUNTS = ("delay.action", "delay.observation", "fault.wheel")
"""The parameters whose ranges contain only integers."""


class Randomizer(InstanceNode):
    def __init__(self) -> None:
        super().__init__("randomizer")
        self._scenario = self.declare_scenario()
        for key in PHYSICS_KEYS.values():
            self.declare(key, "", FORMS, read_only=False, dynamic_typing=True)
        self._with_ranges(self._scenario(""))
        self.add_on_set_parameters_callback(self._validate)
        self._publisher = self.create_publisher(PhysicsParameters, "physics_parameters", LATCHED)
        self.serve(DrawPhysics, "draw_physics", self._draw)
        self.serve(PublishPhysics, "publish_physics", self._publish)

    def _draw(self, request: DrawPhysics.Request, response: DrawPhysics.Response) -> None:
        scenario = self._scenario(request.scenario)
        _, parameters = self._with_ranges(scenario).resolve(request.seed)
        response.physics = physics_message(request.seed, parameters)
        response.scenario = scenario.to_text()
        if not request.hold:
            self._publisher.publish(response.physics)

    def _publish(self, request: PublishPhysics.Request, _: PublishPhysics.Response) -> None:
        Seed(request.physics.seed)  # Raises if the seed is out of range.
        self._publisher.publish(request.physics)

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        """Reject parameter changes that would make the scenario invalid."""
        try:
            self._with_ranges(self._scenario(""), changes)
        except MoonyardError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _with_ranges(self, scenario: Scenario, changes: Iterable[Parameter] = ()) -> Scenario:
        """Return the scenario overridden by this node's parameters, with `changes` applied."""
        values = {key: self.get_parameter(key).value for key in PHYSICS_KEYS.values()}
        values |= {change.name: change.value for change in changes if change.name in values}
        ranges = {key: _as_setting(key, value) for key, value in values.items() if value != ""}
        return scenario.overridden(ranges, "parameter") if ranges else scenario


def _as_setting(key: str, value: Any) -> Any:
    """Convert a ROS parameter value to a scenario value, turning a range into a distribution."""
    check_request(value, f"parameter {key}")
    if isinstance(value, str):
        value, _ = yamltext.parse(value, f"parameter {key}")
    if not hasattr(value, "__len__") or isinstance(value, dict | str):
        return value
    if key in COUNTS and len(value) == 2 and all(isinstance(end, int) for end in value):
        return {"choice": list(range(value[0], value[1] + 1)[:1000])}
    return {"uniform": list(value)}


def main() -> None:
    run(Randomizer)


if __name__ == "__main__":
    main()
