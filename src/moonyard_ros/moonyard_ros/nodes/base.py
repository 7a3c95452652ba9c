"""The base class and main loop of the nodes: parameters, service error handling and shutdown."""

import difflib
import gc
import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from moonyard.errors import EngineError, MoonyardError, describe
from moonyard.runtime.processes import when_orphaned
from moonyard.tasks.registry import load_task
from moonyard.tasks.selection import chosen_task, with_task_rate
from moonyard.world import Scenario
from moonyard_ros.launch.processes import DISCOVERY, PARENT
from moonyard_ros.launch.shm_cleanup import adopt_segments
from moonyard_ros.nodes.request_limits import check_request


class InstanceNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        adopt_segments()

    def create_timer(self, period: float, callback: Callable[[], object]) -> Timer:  # type: ignore[override]
        """Create a timer on the steady clock.

        With `use_sim_time`, a timer on the node's own clock would wait for messages on /clock.
        """
        return super().create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def declare(self, name: str, default: Any, description: str, **descriptor: Any) -> Any:
        """Declare a parameter, fixed at start-up unless `read_only=False`, and return its value."""
        details = ParameterDescriptor(description=description, **{"read_only": True, **descriptor})
        return self.declare_parameter(name, default, details).value

    def declare_scenario(self) -> Callable[[str], Scenario]:
        """Declare the `task`, `scenario` and `allowed` parameters, and return a scenario parser.

        The parser takes a request's `scenario` text. For an empty text it returns this node's own
        scenario.
        """
        self.spec = load_task(self.declare("task", "navigate", "The task that the robots perform."))
        self.task = self.spec.task
        source = self.declare("scenario", "", "A preset's name or a YAML file. Empty: the task's.")
        own = with_task_rate(self.task, Scenario.load(source or self.spec.scenario))
        chosen_task(self.task, own.document)
        more = self.declare("allowed", [""], "Further files and classes that a request may name.")
        allowed = own.references() | set(more)

        def parse(text: str) -> Scenario:
            given = Scenario.from_text(text, "scenario", allowed) if text else own
            return with_task_rate(self.task, given)

        return parse

    def check_spelling(self) -> None:
        """Reject a parameter that looks misspelled, because ROS would silently ignore it."""
        for name in self._parameter_overrides.keys() - self._parameters.keys():
            for meant in difflib.get_close_matches(name, self._parameters, n=1, cutoff=0.85):
                raise MoonyardError(
                    f"{self.get_name()}: has no parameter '{name}'. Did you mean '{meant}'?"
                )

    def serve(self, kind: Any, name: str, handle: Callable[[Any, Any], None]) -> None:
        """Create a service whose handler fills in the response. Errors are put in its `message`."""

        def answer(request: Any, response: Any) -> Any:
            try:
                check_request(request)
                handle(request, response)
            except MoonyardError as error:
                refusal = kind.Response(message=str(error))
                if hasattr(refusal, "engine_failed"):
                    refusal.engine_failed = isinstance(error, EngineError)
                return refusal
            except Exception as error:
                self.get_logger().error(traceback.format_exc())
                return kind.Response(message=f"{name} failed unexpectedly: {describe(error)}.")
            response.success = True
            return response

        self.create_service(kind, name, answer)

    def start(self) -> None:
        """Finish starting up. `run` calls this once, before any request is answered."""


def run(kind: Callable[[], InstanceNode]) -> None:
    """Create a node and spin it until the process is interrupted or its parent exits."""
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    if parent := os.environ.pop(PARENT, None):
        when_orphaned(int(parent), _leave)
    os.environ.setdefault(DISCOVERY, "LOCALHOST")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    node = None
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        executor, node = SingleThreadedExecutor(), kind()
        node.check_spelling()
        executor.add_node(node)
        node.start()
        while True:
            executor.spin_once(0.1)
    except KeyboardInterrupt:
        pass
    except (MoonyardError, ParameterException) as error:
        sys.exit(f"error: {error}")
    finally:
        if node:
            node.destroy_node()
        rclpy.try_shutdown()
        # Python's last garbage collections would walk every object of numba and SciPy, which on a
        # busy machine takes longer than `ros2 launch` waits.
        gc.freeze()


def _interrupt(*_: object) -> None:
    # SIGINT can arrive from both the terminal and launch. The second must not interrupt clean-up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _leave() -> None:
    """Ask this process to shut down, and force it to exit after 3 seconds."""
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(3)
    os._exit(1)
