"""A client's connection to an instance that it has started or joined."""

import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from moonyard_interfaces.srv import Act, Reset
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.context import Context
from rclpy.parameter import Parameter, parameter_value_to_python

from moonyard.errors import EngineError, MoonyardError
from moonyard.runtime.processes import owned
from moonyard_ros.client.service_client import ServiceClient
from moonyard_ros.launch.namespace_lock import claim, is_running
from moonyard_ros.launch.processes import DISCOVERY, Instance

START_UP = 180.0
REMOTE_DISCOVERY = 15.0
LOCKSTEP = {"realtime": False, "agent": "none"}
_environment_lock = threading.Lock()


class Connection:
    def __init__(self, namespace: str | None, join: bool, parameters: dict[str, Any]) -> None:
        """Start a simulator with `parameters`, or join a running one that has the same values."""
        resources, self.close = owned(self)
        try:
            self.instance = None if join else Instance(namespace, autostart=False, **parameters)
            if self.instance:
                resources.callback(self.instance.close)
            self.namespace = self.instance.namespace if self.instance else str(namespace)
            local = not join or is_running(self.namespace)
            context = _new_context(loopback=not join)
            resources.callback(context.destroy)
            watch = self.instance.check if self.instance else _watcher(self.namespace, local)
            self._client = ServiceClient(context, self.namespace, watch)
            resources.callback(self._client.close)
            self._patience = START_UP if local else REMOTE_DISCOVERY
            self._ready = False
            if join:
                self._take_over(parameters, resources)
        except BaseException:
            self.close()
            raise

    def call(self, *arguments: Any, **fields: Any) -> Any:
        """Wait for the instance to start, then call a service as `ServiceClient.call` does."""
        if not self._ready:
            for kind, name in ((Reset, "reset"), (Act, "act")):
                self._client.connect(kind, name, self._patience)
            self._ready = True
        return self._client.call(*arguments, **fields)

    def _take_over(self, required: dict[str, Any], resources: ExitStack) -> None:
        """Put a running simulator in lockstep for as long as this connection lasts."""
        if not (driver := claim(self.namespace, "driver", patience=0.5)):
            raise MoonyardError(
                f"{self.namespace} is driven by another environment. Close that first."
            )
        resources.enter_context(driver)
        required = {name: value for name, value in required.items() if name != "allowed"}
        names = [*LOCKSTEP, *required]
        values = self.call(GetParameters, "simulator/get_parameters", names=names).values
        actual = dict(zip(names, map(parameter_value_to_python, values), strict=True))
        for name, value in required.items():
            if actual[name] != value:
                raise MoonyardError(
                    f"{self.namespace} runs {name}={actual[name]!r}, not {value!r}. "
                    "Use the same value as the instance."
                )
        paused = {name: actual[name] for name in LOCKSTEP if actual[name] != LOCKSTEP[name]}
        if paused:
            _set(self._client, LOCKSTEP, timeout=60.0)
            resources.callback(_resume, self._client, paused)


def _set(client: ServiceClient, values: dict[str, Any], timeout: float) -> None:
    changes = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    client.call(SetParameters, "simulator/set_parameters", timeout, parameters=changes)


def _resume(client: ServiceClient, values: dict[str, Any]) -> None:
    with suppress(EngineError):
        _set(client, values, timeout=2.0)


def _watcher(namespace: str, local: bool) -> Callable[[], None]:
    """Return a function that raises if the simulator ran on this machine and has exited."""

    def watch() -> None:
        if local and not is_running(namespace):
            raise EngineError(f"{namespace}/simulator has ended. Start the instance again.")

    return watch


def _new_context(loopback: bool) -> Context:
    """Create a private rclpy context, which leaves the program's own context and signals alone."""
    with _environment_lock:
        # The standard ROS setup script sets the discovery range to SUBNET, and the range can only
        # be changed through the environment variable.
        before = os.environ.get(DISCOVERY)
        os.environ[DISCOVERY] = "LOCALHOST" if loopback or not before else before
        try:
            context = Context()
            context.init([], initialize_logging=False)
            return context
        finally:
            del os.environ[DISCOVERY]
            os.environ.update({DISCOVERY: before} if before else {})
