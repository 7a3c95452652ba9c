"""Starts and stops an instance's nodes, for the launch files, the demo and the ROS engine."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

from moonyard.errors import EngineError, MoonyardError
from moonyard.runtime.processes import kill_process_tree, owned, remove_openmp_file
from moonyard.runtime.scratch import ELSEWHERE, sweep, writing
from moonyard.runtime.workers.process import ONE_THREAD
from moonyard_ros.launch.namespace_lock import claim, is_running
from moonyard_ros.launch.shm_cleanup import sweep_segments

PACKAGE = "moonyard_ros"
DISCOVERY = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PARENT = "MOONYARD_PARENT"
"""The environment variable with a process id. A node exits when that process does."""
MAX_INSTANCES = 8
"""The limit per ROS domain. Loopback discovery reaches 32 processes; an instance and client use 4.
"""
GRACE = 10.0
"""Seconds that the nodes have to exit after SIGTERM, before they are killed."""


@dataclass(frozen=True)
class NodeProcess:
    name: str
    """The name of both the node and its executable."""
    namespace: str
    parameters: dict[str, Any]
    package: str = PACKAGE
    arguments: tuple[str, ...] = ()
    remappings: tuple[tuple[str, str], ...] = ()
    essential: bool = True
    """Whether all other nodes should shut down when this one exits."""


def processes(
    namespace: str,
    *,
    scenario: str = "",
    task: str = "navigate",
    allowed: Sequence[str] = (),
    **simulator: Any,
) -> list[NodeProcess]:
    """Return the nodes of one instance. Extra keyword arguments are simulator parameters."""
    shared = {"scenario": scenario, "task": task, "allowed": list(allowed) or [""]}
    return [
        NodeProcess("world_generator", namespace, shared),
        NodeProcess("randomizer", namespace, shared),
        NodeProcess("simulator", namespace, {**shared, **simulator}),
    ]


def node_environment(discovery: str) -> dict[str, str]:
    """Return the environment variables to add for a node that this process starts."""
    return {**ONE_THREAD, DISCOVERY: discovery, PARENT: str(os.getpid())}


def full_namespace(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(
        r"/?[A-Za-z]\w*(/[A-Za-z]\w*)*", name, re.ASCII
    ):
        raise MoonyardError(f"namespace: {name!r} is not a ROS namespace. Write one like '/env0'.")
    return f"/{name.removeprefix('/')}"


class Instance:
    """An instance that this process started, and that ends with it."""

    def __init__(self, namespace: str | None = None, **parameters: Any) -> None:
        """Start the nodes. The default namespace is the first free /env{i}."""
        resources, self.close = owned(self)
        self.namespace = _reserve(namespace, resources)
        self._logs: dict[str, IO[bytes]] = {}
        self.nodes: dict[str, subprocess.Popen[bytes]] = {}
        resources.callback(stop_nodes, self.nodes)
        for node in processes(self.namespace, **parameters):
            with writing("the temporary folder", ELSEWHERE):
                self._logs[node.name] = resources.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
            self.nodes[node.name] = start_node(node, self._logs[node.name])

    def check(self) -> None:
        """Raise `EngineError`, with the last lines of its log, if a node has exited."""
        for name, process in self.nodes.items():
            if process.poll() is not None:
                self._logs[name].seek(0)
                lines = self._logs[name].read().decode(errors="replace").splitlines()
                ending = f"{self.namespace}/{name} has ended with status {process.returncode}."
                raise EngineError("\n  ".join([ending, *lines[-8:]]))


def start_node(
    node: NodeProcess, log: IO[bytes] | None = None, discovery: str = "LOCALHOST"
) -> subprocess.Popen[bytes]:
    """Start a node. Its output goes to `log`, or to this process's terminal if that is None."""
    arguments = [
        *node.arguments,
        "--ros-args",
        "--disable-external-lib-logs",
        "-r",
        f"__ns:={node.namespace}",
    ]
    for name, value in node.parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = {**os.environ, **node_environment(discovery), "PYTHONPATH": path}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{PACKAGE}.nodes.{node.name}", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        env=environment,
        start_new_session=True,  # Only the parent should receive Ctrl-C.
    )


def _reserve(wanted: str | None, resources: ExitStack) -> str:
    for namespace in (
        [full_namespace(wanted)] if wanted else (f"/env{i}" for i in range(MAX_INSTANCES))
    ):
        if not is_running(namespace) and (lock := claim(namespace, "starter")):
            resources.enter_context(lock)
            return namespace
    taken = wanted or f"every namespace up to /env{MAX_INSTANCES - 1}"
    raise EngineError(f"{taken} is taken. End an instance, or set another ROS_DOMAIN_ID.")


def stop_nodes(nodes: dict[str, subprocess.Popen[bytes]]) -> None:
    for process in nodes.values():
        process.send_signal(signal.SIGTERM)
    deadline = time.monotonic() + GRACE
    for process in nodes.values():
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            kill_process_tree(process)
            process.wait()
        remove_openmp_file(process.pid)
    sweep()  # A killed node leaves its temporary files behind.
    sweep_segments()
