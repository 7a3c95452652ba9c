"""Ending a command cleanly, without a traceback, after Ctrl-C, SIGTERM or an error."""

import atexit
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from moonyard.errors import MoonyardError
from moonyard.runtime.scratch import full_disk

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def command() -> Iterator[None]:
    """Wrap a whole program, to handle its signals and report its errors.

    SIGINT and SIGTERM both raise KeyboardInterrupt, and the program exits with status 128 plus the
    signal's number.
    """
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    received: list[int] = []
    try:
        with _interruptible(received):
            yield
    except BaseException as error:
        # An import or a compiled function that is interrupted raises an error of its own instead.
        if received:
            sys.exit(128 + received[0])
        if reason := error if isinstance(error, MoonyardError) else full_disk(error):
            sys.exit(f"error: {reason}")
        raise
    finally:
        atexit.register(_let_clean_up_finish)  # the last to be registered runs first


@contextmanager
def _interruptible(received: list[int]) -> Iterator[None]:
    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def repeat(unraisable: Any) -> None:
        """Resend a signal whose exception Python ignored in a finalizer or a C callback."""
        if received and isinstance(unraisable.exc_value, KeyboardInterrupt):
            timer = threading.Timer(0.05, signal.pthread_kill, (main, received[0]))
            timer.daemon = True
            timer.start()
        elif not received:  # after a signal, such errors come from half-built objects
            report(unraisable)

    main, report = threading.get_ident(), sys.unraisablehook
    sys.unraisablehook = repeat
    with ExitStack() as stack:
        for number in SIGNALS:
            # a script's background job ignores SIGINT
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield
        if received:  # a library has swallowed the KeyboardInterrupt
            raise KeyboardInterrupt


def _let_clean_up_finish() -> None:
    """Ignore a first signal during exit, so that only a repeated one interrupts the clean-up."""
    for number in SIGNALS:
        signal.signal(number, lambda number, _: signal.signal(number, signal.SIG_DFL))
