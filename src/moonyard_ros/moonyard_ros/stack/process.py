"""The processes of a stack, in a ROS domain of their own."""

import fcntl
import os
import random
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil

from moonyard.errors import EngineError
from moonyard.runtime import supervisor
from moonyard.runtime.processes import owned
from moonyard_ros.launch.namespace_lock import claim
from moonyard_ros.launch.processes import DISCOVERY
from moonyard_ros.launch.shm_cleanup import adopt_segments, sweep_segments
from moonyard_ros.stack.settings import Stack

DOMAINS = range(1, 102)
"""The ROS domains whose ports lie below those that Linux hands out by itself."""
OTHER_MACHINES = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY")
OWN = (*OTHER_MACHINES, DISCOVERY, "ROS_DOMAIN_ID", "TMPDIR")
"""The variables that a stack takes from the process that runs it, and not from the user's shell."""
MAX_LOG = 1 << 20
"""The bytes at the end of an episode's log that are kept."""


def take_domain() -> socket.socket:
    """Move this process to an unused ROS domain on loopback. It is held until the result is closed."""
    usual = os.environ.get("ROS_DOMAIN_ID")
    for name in OTHER_MACHINES:
        os.environ.pop(name, None)
    os.environ[DISCOVERY] = "LOCALHOST"
    for domain in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        if str(domain) != usual and _is_empty(domain) and (lock := claim("/", "stack")):
            return lock
    raise EngineError(f"all {len(DOMAINS)} ROS domains are in use. Run fewer workers.")


def _is_empty(domain: int) -> bool:
    """Return whether the discovery ports of a domain's first participants are free."""
    try:
        for participant in range(16):
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", 7410 + 250 * domain + 2 * participant))
    except OSError:
        return False
    return True


class StackProcess:
    def __init__(self, stack: Stack, echo: bool) -> None:
        """Start the stack. With `echo`, its output goes to standard error instead of the log."""
        resources, self.close = owned(self)
        self._log = resources.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)  # TemporaryFile ignores the mode's "a".
        output = sys.__stderr__ if echo else self._log
        variables = {name: value for name, value in stack.environment.items() if name not in OWN}
        variables |= {name: os.environ[name] for name in OWN if name in os.environ}
        self._process = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, str(os.getpid()), *stack.settings.command],
            cwd=stack.folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=variables | {"PYTHONUNBUFFERED": "1"},
            start_new_session=True,  # Only the parent should receive Ctrl-C.
        )
        resources.callback(_stop, self._process)

    @property
    def status(self) -> int | None:
        """The command's exit status, or None while it runs."""
        return self._process.poll()

    def activity(self) -> tuple[float, bool]:
        """Return the CPU seconds that the processes have used, and whether one wants a core now."""
        seconds, is_running = 0.0, False
        for process in _descendants(self._process):
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
                is_running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return seconds, is_running

    def adopt_segments(self) -> None:
        """Have the stack's shared memory removed later, in case its processes are killed."""
        for process in _descendants(self._process):
            adopt_segments(process.pid)

    def note(self, text: str) -> None:
        """Add a line of the simulator's to the log."""
        os.write(self._log.fileno(), f"[moonyard] {text}\n".encode())

    def stop(self) -> None:
        _stop(self._process)

    def take_log(self) -> bytes:
        """Return the output since the last call."""
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - MAX_LOG, 0))
        text = self._log.read(MAX_LOG)
        self._log.truncate(0)
        return text


def _descendants(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    with suppress(psutil.Error):
        if process.returncode is None:
            return psutil.Process(process.pid).children(recursive=True)
    return []


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    process.wait()
    sweep_segments()
