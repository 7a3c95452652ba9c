"""A worker that is a child process. It ends with its parent, however the parent ends."""

import logging
import os
import select
import socket
import struct
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import Any

from moonyard.runtime.processes import kill_process_tree, owned, remove_openmp_file
from moonyard.runtime.scratch import ELSEWHERE, Scratch, writing
from moonyard.runtime.workers.worker import Answer, LogMessage, Worker, WorkerLost

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
STALL = 60
"""The timeout, in seconds, for a long message that stalls partway, in either direction."""


class ProcessWorker(Worker):
    """A child process. It uses `subprocess`, since `multiprocessing` fails in daemonic workers."""

    def __init__(self, name: str = "a worker", environment: Mapping[str, str] = {}) -> None:
        """Start the process.

        In the values of `environment`, {folder} is replaced by the path of the worker's temporary
        folder, and {name} by that folder's name.
        """
        self._name = name
        self._received: Answer | None = None
        scratch = Scratch()  # created first, so that it is removed last at program exit
        resources, self._release = owned(self)
        self.folder = resources.enter_context(scratch)
        """Holds the worker's log and temporary files, and is removed when the worker ends."""
        with writing(self.folder, ELSEWHERE):
            (self.folder / "log").touch()
        ours, theirs = socket.socketpair()
        for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            ours.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALL, 0))
        variables = {
            **os.environ,
            **ONE_THREAD,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "TMPDIR": str(self.folder),
        }
        own = {"folder": self.folder, "name": self.folder.name.lstrip(".")}
        variables |= {key: value.format(**own) for key, value in environment.items()}
        arguments = [str(theirs.fileno()), str(os.getpid()), str(self.folder)]
        with theirs, open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "moonyard.runtime.workers.serve", *arguments, name],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=variables,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        self._pipe = resources.enter_context(Connection(ours.detach()))
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)
        self.kill = partial(kill_process_tree, self.process)
        """Kills the worker. It is safe to call from another thread; a running call then fails."""
        resources.callback(remove_openmp_file, self.process.pid)
        resources.callback(self.process.wait)
        resources.callback(self.kill)

    @property
    def alive(self) -> bool:
        return self._release.alive and self.process.poll() is None

    def submit(self, method: str, *arguments: Any) -> None:
        try:
            self._pipe.send((method, arguments))
        except OSError:
            self.kill()  # a worker that only hangs must not resume and read half a message

    def answered(self) -> bool:
        return self._receive(0)

    def close(self) -> None:
        self._release()

    def _answer(self, timeout: float) -> Answer:
        ended = self._receive(timeout)
        answer, self._received = self._received, None
        if answer:
            return answer
        what = "stopped" if ended else f"gave no answer for {timeout:g} s"
        raise WorkerLost(f"{self._name} {what}.{self.log_tail()}")

    def _receive(self, timeout: float) -> bool:
        """Wait for the answer, forwarding logs. Return True if it came or the worker ended."""
        with suppress(EOFError, OSError):
            while not self._received:
                if not (self._pipe.closed or self._poll.poll(1000 * timeout)):
                    return False
                if isinstance(message := self._pipe.recv(), LogMessage):
                    _log_once(message)
                else:
                    self._received = message
        return True

    def log_tail(self) -> str:
        with suppress(OSError):
            lines = (self.folder / "log").read_text(errors="replace").strip().splitlines()
            return "".join(f"\n  {line}" for line in lines[-8:])
        return ""


@cache
def _log_once(message: LogMessage) -> None:
    """Log each distinct message once, since workers tend to send the same messages."""
    logging.getLogger(message.logger).log(message.level, message.text)
