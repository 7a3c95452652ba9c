"""Starts a Gazebo child process, and calls it from the parent."""

import os
import shutil
import socket
from collections.abc import Mapping
from typing import Any

import psutil

from moonyard.errors import EngineError
from moonyard.runtime.scratch import ELSEWHERE, writing
from moonyard.runtime.workers.process import ProcessWorker
from moonyard.storage.folders import write_files

TIMEOUT = 180.0
"""Seconds without a reply after which Gazebo counts as hung. Large worlds are slow to load."""
MAX_MEMORY_GROWTH = 1.6
"""Gazebo leaks memory with every world, so a process is replaced once it grows by this factor."""


class GazeboProcess(ProcessWorker):
    """A child process that hosts one of this package's server classes in its own gz partition."""

    def __init__(self, server: str) -> None:
        """`server` is "module:Class" within this package. Only the child imports it."""
        # Without XDG_RUNTIME_DIR, Mesa creates a shared folder, and aborts if another process
        # creates it first.
        defaults = {"GZ_IP": "127.0.0.1", "XDG_RUNTIME_DIR": "{folder}"}
        unset = {name: value for name, value in defaults.items() if not os.environ.get(name)}
        super().__init__("Gazebo", {**unset, **_own_discovery(), "GZ_PARTITION": "{name}"})
        self.scene = self.folder / "scene"
        self._first_memory: int | None = None
        self.call("build", f"{__package__}.{server}")

    def load(self, files: Mapping[str, bytes], *arguments: Any) -> Any:
        """Write `files` to the scene folder, and replace the current world with `world.sdf`."""
        shutil.rmtree(self.scene, ignore_errors=True)
        with writing(self.scene, ELSEWHERE):
            os.truncate(self.folder / "log", 0)
            write_files(self.scene, files)
        return self.call("load", str(self.scene / "world.sdf"), *arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a server method. Any failure ends the process; the next reset starts another."""
        try:
            self.submit(method, *arguments)
            return self.result(TIMEOUT)
        except BaseException as error:
            log_tail = self.log_tail()
            self.close()
            if isinstance(error, EngineError):
                raise EngineError(f"{error}{log_tail}") from None
            raise

    def needs_restart(self, growth: float | None = None) -> bool:
        """Return whether the process has died or leaked too much. Call this between worlds."""
        if not self.alive:
            return True
        memory = psutil.Process(self.process.pid).memory_info().rss
        self._first_memory = self._first_memory or memory
        return bool(memory > (growth or MAX_MEMORY_GROWTH) * self._first_memory)


def _own_discovery() -> dict[str, str]:
    """Return environment variables that move Gazebo's discovery to two free ports.

    Gazebo processes that discover each other, even in different partitions, open new connections
    for each world that either loads. They keep those sockets until they run out of file
    descriptors.
    """
    kind = socket.SOCK_DGRAM
    with socket.socket(type=kind) as topics, socket.socket(type=kind) as services:
        ports = {"GZ_DISCOVERY_MSG_PORT": topics, "GZ_DISCOVERY_SRV_PORT": services}
        for port in ports.values():
            port.bind(("127.0.0.1", 0))
        return {name: str(port.getsockname()[1]) for name, port in ports.items()}
