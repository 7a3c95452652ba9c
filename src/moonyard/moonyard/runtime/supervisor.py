"""Runs a command, and ends every process that it started when it exits or is no longer wanted.

    python supervisor.py PARENT COMMAND...

It stops on SIGTERM, and when the process PARENT is gone. Its exit status is the command's.
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

GRACE = 5.0
"""The seconds for which the processes may clean up after SIGINT, before they are killed."""
PR_SET_CHILD_SUBREAPER = 36


def main(parent: int, command: list[str]) -> int:
    # A process that detaches itself then becomes this one's child, and so can still be found.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A worker runs as a batch job, which would slow the command's wake-ups.
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    signals: list[int] = []
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda received, _: signals.append(received))
    try:
        child = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    while child.poll() is None and os.getppid() == parent and not signals:
        time.sleep(0.02)
    status, itself = child.returncode, psutil.Process()
    for process in (everything := itself.children(recursive=True)):
        with suppress(psutil.Error):
            process.send_signal(signal.SIGINT)
    psutil.wait_procs(everything, GRACE if status is None else 0.5)
    while everything := itself.children(recursive=True):
        for process in everything:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(everything, 0.1)
    return 128 - status if status and status < 0 else status or 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
