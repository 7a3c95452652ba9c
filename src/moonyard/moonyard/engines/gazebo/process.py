"""The parent's end of a Gazebo process."""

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
"""Seconds of silence after which Gazebo counts as hung. Large worlds take long to load."""
MAX_MEMORY_GROWTH = 1.6
"""Gazebo leaks with every world. A process is replaced once it has grown by this factor."""


class GazeboProcess(ProcessWorker):
    """Holds an object of this package's server classes, on a partition of its own."""

    def __init__(self, server: str) -> None:
        """`server` is "module:Class" within this package. Only the child imports it."""
        # Without XDG_RUNTIME_DIR, Mesa makes a shared folder, and aborts if another gets there first.
        defaults = {"GZ_IP": "127.0.0.1", "XDG_RUNTIME_DIR": "{folder}"}
        unset = {name: value for name, value in defaults.items() if not os.environ.get(name)}
        super().__init__("Gazebo", {**unset, **_own_discovery(), "GZ_PARTITION": "{name}"})
        self.scene = self.folder / "scene"
        self._first_memory: int | None = None
        self.call("build", f"{__package__}.{server}")

    def load(self, files: Mapping[str, bytes], *arguments: Any) -> Any:
        """Have it load `world.sdf` among `files`, in place of its last world."""
        shutil.rmtree(self.scene, ignore_errors=True)
        with writing(self.scene, ELSEWHERE):
            os.truncate(self.folder / "log", 0)
            write_files(self.scene, files)
        return self.call("load", str(self.scene / "world.sdf"), *arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        """After any failure the process is gone, and the next reset starts another."""
        try:
            self.submit(method, *arguments)
            return self.result(TIMEOUT)
        except BaseException as error:
            log_tail = self.log_tail()
            self.close()
            if isinstance(error, EngineError):
                raise EngineError(f"{error}{log_tail}") from None
            raise

    def spent(self) -> bool:
        """Whether to replace this process. Ask between worlds."""
        if not self.alive:
            return True
        memory = psutil.Process(self.process.pid).memory_info().rss
        self._first_memory = self._first_memory or memory
        return bool(memory > MAX_MEMORY_GROWTH * self._first_memory)


def _own_discovery() -> dict[str, str]:
    """Two free ports, on which it hears of no other Gazebo.

    Whatever their partitions, Gazebos that hear of each other connect anew for each world that
    either loads, and keep those sockets until they have run out of file descriptors.
    """
    kind = socket.SOCK_DGRAM
    with socket.socket(type=kind) as topics, socket.socket(type=kind) as services:
        ports = {"GZ_DISCOVERY_MSG_PORT": topics, "GZ_DISCOVERY_SRV_PORT": services}
        for port in ports.values():
            port.bind(("127.0.0.1", 0))
        return {name: str(port.getsockname()[1]) for name, port in ports.items()}
