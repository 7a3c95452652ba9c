"""Making child processes end with their parent, however the parent ends."""

import os
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress

import psutil


def when_orphaned(parent: int, leave: Callable[[], object]) -> None:
    """Call `leave` from a thread once process `parent` is no longer this one's parent.

    PR_SET_PDEATHSIG would fire as soon as the *thread* that started this process ended, and a pipe
    stays open in the parent's forks.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        leave()

    threading.Thread(target=watch, daemon=True).start()


def kill_process_tree(process: "subprocess.Popen[bytes]") -> None:
    """Kill a child that leads a session, and all that it started. Safe from any thread.

    Its own children would notice that it has gone, unless they hang too.
    """
    if process.returncode is not None:  # once it has been reaped its number may be another's
        return
    with suppress(psutil.Error, ProcessLookupError):
        descendants = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
            remove_openmp_file(descendant.pid)


def remove_openmp_file(pid: int) -> None:
    """LLVM's OpenMP, which NumPy and torch may load, removes this file only in an orderly exit."""
    with suppress(OSError):
        os.unlink(f"/dev/shm/__KMP_REGISTERED_LIB_{pid}_{os.getuid()}")


def owned(holder: object) -> tuple[ExitStack, "weakref.finalize[..., object]"]:
    """A stack of resources, and what closes it: a call, the end of `holder`, or of the program."""
    resources, owner = ExitStack(), os.getpid()

    def release() -> None:
        if os.getpid() == owner:  # a forked copy of this process owns nothing
            resources.close()

    return resources, weakref.finalize(holder, release)
