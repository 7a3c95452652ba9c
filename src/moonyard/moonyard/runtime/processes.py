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

from moonyard.runtime import supervisor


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
    """Kill a child that is a session leader, and its descendants. Any thread may call this.

    The descendants would exit when they notice that their parent has gone, but not if they hang
    too.
    """
    if process.returncode is not None:  # once the process is reaped, its pid may be reused
        return
    with suppress(psutil.Error, ProcessLookupError):
        _stop_supervisors(root := psutil.Process(process.pid))
        descendants = root.children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
            remove_openmp_file(descendant.pid)


def _stop_supervisors(parent: psutil.Process) -> None:
    """Terminate a process's supervisors, and wait until they have ended the users' programs."""
    for child in parent.children():
        with suppress(psutil.Error):
            if supervisor.__file__ in child.cmdline():
                parent.suspend()
                child.terminate()
                deadline = time.monotonic() + 2 * supervisor.GRACE
                while child.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.02)


def remove_openmp_file(pid: int) -> None:
    """Remove the shared memory file that LLVM's OpenMP leaves behind in a killed process.

    NumPy and torch may load that library, which removes the file only on a normal exit.
    """
    with suppress(OSError):
        os.unlink(f"/dev/shm/__KMP_REGISTERED_LIB_{pid}_{os.getuid()}")


def owned(holder: object) -> tuple[ExitStack, "weakref.finalize[..., object]"]:
    """Return a stack of resources, and a finalizer that closes it.

    The finalizer runs when it is called, when `holder` is garbage collected, or at program exit.
    """
    resources, owner = ExitStack(), os.getpid()

    def release() -> None:
        if os.getpid() == owner:  # a forked copy of this process owns nothing
            resources.close()

    return resources, weakref.finalize(holder, release)
