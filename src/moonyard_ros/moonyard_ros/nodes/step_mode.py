"""Selects whether the simulator is stepped by its own timer or by a client, in lockstep.

The timer runs in real time, or as fast as possible for an agent when `realtime` is false.
"""

import time
from collections.abc import Callable
from typing import Any, cast

from rcl_interfaces.msg import FloatingPointRange, SetParametersResult
from rclpy.parameter import Parameter

from moonyard.agents import Agent, find_agent
from moonyard.errors import MoonyardError
from moonyard.state import DEFAULT_RATE
from moonyard_ros.launch.namespace_lock import is_running
from moonyard_ros.nodes.base import InstanceNode

UNTHROTTLED = 1e-4
MAX_BACKLOG = 0.5
"""The most seconds of delay that real time makes up for, by stepping faster afterwards."""
MAX_BURST = 0.02
"""The seconds after which catching up pauses, to let commands and service calls through."""
MIN_FACTOR, MAX_FACTOR = 0.01, 1000.0
NO_AGENT = ("none", "")


class StepMode:
    """Starts and stops the step timer according to the node's `realtime` and `agent` parameters."""

    realtime: bool
    agent: type[Agent] | None

    def __init__(
        self, node: InstanceNode, step: Callable[[], float], check: Callable[[Agent], None]
    ) -> None:
        """The timer calls `step`, which returns the simulated seconds that it has advanced by.

        `check` raises if an agent does not suit the robot or task.
        """
        self._check, self._step, self.tick = check, step, 1 / DEFAULT_RATE
        """The simulated seconds that one call of `step` usually advances by."""
        self._due = 0.0
        self._node, self._timer = node, node.create_timer(self.tick, self._on_timer)
        node.declare(
            "realtime", False, "Step in real time instead of on `step` calls.", read_only=False
        )
        node.declare(
            "agent", "none", "The agent that drives all robots continuously.", read_only=False
        )
        meaning = "The simulated seconds in each second, in real time."
        limits = [FloatingPointRange(from_value=MIN_FACTOR, to_value=MAX_FACTOR)]
        node.declare("real_time_factor", 1.0, meaning, read_only=False, floating_point_range=limits)
        self._own: list[Parameter] = []
        self._paused_agent = "none"
        self._client_driven = False
        self.resume()
        node.add_on_set_parameters_callback(self._validate)
        node.add_post_set_parameters_callback(lambda _: self.resume())
        node.create_timer(1.0, self._reclaim)

    @property
    def lockstep(self) -> bool:
        return not (self.realtime or self.agent)

    def resume(self) -> None:
        """Read the parameters, and start or stop the timer to match them."""
        parameters = self._node.get_parameters(["realtime", "agent"])
        self.realtime, name = (parameter.value for parameter in parameters)
        self.agent, self.factor = (
            self._find(name),
            self._node.get_parameter("real_time_factor").value,
        )
        period = self.tick / self.factor
        driven = is_running(self._node.get_namespace(), "driver")
        self._client_driven = driven and self.lockstep
        if not driven:
            self._own = parameters
        self._timer.timer_period_ns = round(1e9 * (period if self.realtime else UNTHROTTLED))
        if self.lockstep:
            self.halt()
        else:
            self._due = time.monotonic() + period
            self._timer.reset()

    def pause(self, paused: bool) -> None:
        """Switch to lockstep, or to real time with the agent that was driving before."""
        if paused != self.lockstep:
            agent, self._paused_agent = self._paused_agent, self._node.get_parameter("agent").value
            values = {"realtime": not paused, "agent": "none" if paused else agent}
            self._node.set_parameters([Parameter(name, value=one) for name, one in values.items()])

    def halt(self) -> None:
        self._timer.cancel()

    def _on_timer(self) -> None:
        """Step once, or in real time as often as it takes to catch up with the wall clock."""
        started = time.monotonic()
        self._due = max(self._due, started - MAX_BACKLOG)
        while not self._timer.is_canceled():
            advanced = self._step()
            self._due += advanced / self.factor
            now = time.monotonic()
            if not (self.realtime and advanced) or self._due > now or now > started + MAX_BURST:
                break

    def _reclaim(self) -> None:
        """If the lockstep client has died, restore the `realtime` and `agent` parameters."""
        if self._client_driven and not is_running(self._node.get_namespace(), "driver"):
            self._client_driven = False
            self._node.set_parameters(self._own)

    def _find(self, name: str) -> type[Agent] | None:
        if name in NO_AGENT:
            return None
        kind = find_agent(name)
        self._check(kind(cast(Any, None)))
        return kind

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        """Reject a change to an agent that is unknown or unsuitable."""
        try:
            for change in changes:
                if change.name == "agent":
                    self._find(change.value)
        except MoonyardError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
