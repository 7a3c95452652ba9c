"""Calls an instance's services, always with a timeout."""

import time
import uuid
from collections.abc import Callable
from typing import Any

from moonyard_interfaces.msg import PhysicsParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from moonyard.errors import EngineError, MoonyardError
from moonyard_ros.launch.shm_cleanup import adopt_segments

POLL = 0.1
PROBE_PERIOD = 1.0
PROBES: dict[str, dict[str, Any]] = {
    "draw_physics": {"seed": -1},
    "generate_world": {"seed": -1},
    "publish_physics": {"physics": PhysicsParameters(seed=-1)},
    "reset": {"seed": -2},
    "step": {"episode": 2**64 - 1},
    "act": {"episode": 2**64 - 1},
}
"""Requests that each service rejects at once, which makes them safe for testing a connection.

The parameter services are probed with an empty request, which does nothing.
"""


class ServiceClient:
    """A service client with its own hidden node and executor, so it works inside a callback too."""

    def __init__(
        self, context: Context, namespace: str, watch: Callable[[], None] = lambda: None
    ) -> None:
        """`watch` is called repeatedly during a wait, and can raise to abort the wait."""
        self._node = Node(
            f"_caller_{uuid.uuid4().hex[:8]}",
            context=context,
            namespace=namespace,
            use_global_arguments=False,
            start_parameter_services=False,
            enable_rosout=False,
        )
        adopt_segments()
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._namespace, self._watch = namespace, watch
        self._clients: dict[str, Any] = {}

    def connect(self, kind: Any, name: str, timeout: float) -> Any:
        """Wait up to `timeout` seconds for a service, and return its rclpy client."""
        if new := name not in self._clients:
            self._clients[name] = self._node.create_client(kind, name)
        client, deadline = self._clients[name], time.monotonic() + timeout
        while not client.service_is_ready():
            self._watch()
            if time.monotonic() > deadline:
                raise EngineError(
                    f"no node offers {self._namespace}/{name} after {timeout:g} s. "
                    "Check that the instance runs, and with the same ROS_DOMAIN_ID."
                )
            time.sleep(POLL / 5)
        if new:
            self._probe(client, kind.Request(**PROBES.get(name, {})), deadline)
        return client

    def _probe(self, client: Any, request: Any, deadline: float) -> None:
        """Repeat a request until it is answered, or until the deadline.

        A server drops its responses to a client that it has not discovered yet.
        """
        futures: list[Any] = []
        due = 0.0
        while time.monotonic() < deadline and not any(future.done() for future in futures):
            if time.monotonic() > due:
                self._watch()
                futures.append(client.call_async(request))
                due = time.monotonic() + PROBE_PERIOD
            self._executor.spin_once(POLL)
        for future in futures:
            client.remove_pending_request(future)

    def call(self, kind: Any, name: str, timeout: float = 200.0, /, **fields: Any) -> Any:
        """Call a service and return its response. Raise if it times out or reports a failure."""
        client = self.connect(kind, name, min(timeout, 10.0))
        future, started = client.call_async(kind.Request(**fields)), time.monotonic()
        try:
            # spin_until_future_complete slows down with every call in rclpy 7.1.6.
            while not future.done():
                self._executor.spin_once(POLL)
                waited = time.monotonic() - started
                if waited > POLL and not future.done():
                    self._watch()
                    if waited > timeout or not client.service_is_ready():
                        raise EngineError(
                            f"{self._namespace}/{name} gave no answer in {waited:.0f} s: "
                            "its node has died or hangs. Start the instance again."
                        )
        finally:
            client.remove_pending_request(future)
        response = future.result()
        if not getattr(response, "success", True):
            fault = EngineError if getattr(response, "engine_failed", False) else MoonyardError
            raise fault(response.message)
        return response

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
