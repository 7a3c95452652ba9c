"""The main program of a ProcessWorker, which answers calls until its parent exits."""

import logging
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection

from moonyard.runtime.processes import remove_openmp_file, when_orphaned
from moonyard.runtime.workers.worker import LogMessage, WorkerServer


class _SendToParent(logging.Handler):
    """Sends each log message at once, ahead of the answer to the call that is under way."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send(LogMessage(record.name, record.levelno, record.getMessage()))


def main(descriptor: int, parent: int, folder: str) -> None:
    def leave() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        remove_openmp_file(os.getpid())
        os.killpg(os.getpid(), signal.SIGKILL)  # also kills any GUI; Gazebo's destructors can hang

    when_orphaned(parent, leave)
    with suppress(OSError):
        # Otherwise a worker that wakes would preempt its parent before the parent has sent the next
        # worker its request.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    # On a full disk, tempfile would skip TMPDIR and use a folder that is never removed.
    tempfile.tempdir = folder
    pipe, server = Connection(descriptor), WorkerServer()
    logging.getLogger("moonyard").addHandler(_SendToParent(pipe))
    with suppress(EOFError, OSError):
        while True:
            pipe.send(server.call(*pipe.recv()))
    leave()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
