"""A worker that is a child process. It ends with its parent, however the parent ends."""

import os
import select
import socket
import struct
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from moonyard.lifetime import kill_family, owned, tidy_after
from moonyard.scratch import ELSEWHERE, Scratch, writing
from moonyard.workers.worker import Answer, Worker, WorkerLost

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
STALL = 60
"""Seconds for which a long message may stand half sent, in either direction."""


class ProcessWorker(Worker):
    """Started by `subprocess`, which unlike `multiprocessing` also works inside daemonic workers."""

    def __init__(self, name: str = "a worker", environment: Mapping[str, str] = {}) -> None:
        """In `environment`, {folder} stands for the path of its own folder, and {name} for its name."""
        self._name = name
        scratch = Scratch()  # first, so that at the program's end it goes last
        resources, self._release = owned(self)
        self.folder = resources.enter_context(scratch)
        """Holds its log and its temporary files, and is removed when it ends."""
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
                [sys.executable, "-P", "-m", "moonyard.workers.serve", *arguments, name],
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
        self.kill = partial(kill_family, self.process)
        """Safe to call from another thread; a call that is under way then fails."""
        resources.callback(tidy_after, self.process.pid)
        resources.callback(self.process.wait)
        resources.callback(self.kill)

    @property
    def alive(self) -> bool:
        return self._release.alive and self.process.poll() is None

    def submit(self, method: str, *arguments: Any) -> None:
        try:
            self._pipe.send((method, arguments))
        except OSError:
            self.kill()  # if it only hangs, it must not wake to half a message

    def answered(self) -> bool:
        return self._pipe.closed or bool(self._poll.poll(0))

    def close(self) -> None:
        self._release()

    def _answer(self, timeout: float) -> Answer:
        try:
            if self._pipe.closed or self._poll.poll(1000 * timeout):
                return self._pipe.recv()
            what = f"gave no answer for {timeout:g} s"
        except (EOFError, OSError):
            what = "stopped"
        raise WorkerLost(f"{self._name} {what}.{self.last_words()}")

    def last_words(self) -> str:
        with suppress(OSError):
            lines = (self.folder / "log").read_text(errors="replace").strip().splitlines()
            return "".join(f"\n  {line}" for line in lines[-8:])
        return ""
