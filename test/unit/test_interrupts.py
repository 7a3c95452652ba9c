"""However a signal arrives, the command ends with its number and prints nothing."""

import atexit
import signal
import sys
import time
import warnings
from pathlib import Path

import pytest

from moonyard.runtime.signals import command


@pytest.fixture(autouse=True)
def _as_at_a_terminal(monkeypatch):
    monkeypatch.setattr(atexit, "register", lambda _: None)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def plainly(number):
    signal.raise_signal(number)


def in_an_import(number):
    try:
        signal.raise_signal(number)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


def in_a_finalizer(number):
    type("Finalized", (), {"__del__": lambda _: signal.raise_signal(number)})()
    time.sleep(20)


@pytest.mark.parametrize("arrive", [plainly, in_an_import, in_a_finalizer])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_the_work(arrive, number, status):
    went_on = False
    with pytest.raises(SystemExit) as ending, command():
        arrive(number)
        went_on = True
    assert (ending.value.code, went_on) == (status, False)


def test_a_librarys_full_disk_is_a_message_and_a_bug_stays_a_traceback():
    with pytest.raises(SystemExit, match=r"error: .*the disk is full"), command():
        Path("/dev/full").write_bytes(b"cache")
    with pytest.raises(FileNotFoundError), command():
        Path("/dev/full-of-nothing").read_bytes()
