"""Unfinished work goes even after a kill, and never while it is in use."""

import errno
import os
import signal
from contextlib import suppress

import pytest

from moonyard import MoonyardError
from moonyard.runtime import scratch
from moonyard.runtime.scratch import OURS, Scratch, sweep
from moonyard.storage import folders


def killed(work):
    """Run `work` in a fork, which is then killed with whatever it holds."""
    if not (pid := os.fork()):
        with suppress(BaseException):
            _held = work()
        die()
    os.waitpid(pid, 0)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def test_the_next_user_sweeps_a_dead_makers_folder(tmp_path):
    killed(lambda: Scratch(tmp_path))
    assert len(list(tmp_path.iterdir())) == 1
    folders.replace_file(tmp_path / "file", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_sweep_spares_what_is_held_or_is_not_a_scratch_folder(tmp_path):
    (tmp_path / ".moonyard-notes").mkdir()
    (tmp_path / f"{OURS}{'0' * 10}").symlink_to(tmp_path / ".moonyard-notes")
    (tmp_path / f".moonyard-{'0' * 16}").mkdir()  # another machine's
    with Scratch(tmp_path):
        before = sorted(tmp_path.rglob("*"))
        sweep(tmp_path)
        assert sorted(tmp_path.rglob("*")) == before
    assert len(list(tmp_path.iterdir())) == 3


def test_a_run_that_was_killed_before_its_first_file_resumes(tmp_path):
    killed(lambda: Scratch(tmp_path))
    folders.WorkFolder(tmp_path, "marker", b"").close()
    assert [path.name for path in tmp_path.iterdir()] == ["marker"]


def test_a_kill_never_finds_a_replaced_folder_missing(tmp_path):
    def replace_and_die_after_any_rename():
        rename = os.rename
        os.rename = lambda *names: (rename(*names), die())
        folders.replace_folder(tmp_path / "out", {"file": b"new"})

    (tmp_path / "one").mkdir()
    folders.replace_folder(tmp_path / "out", {"file": b"old"})
    if not folders._exchange(tmp_path / "one", tmp_path / "one"):
        pytest.skip("this file system cannot swap two names")
    killed(replace_and_die_after_any_rename)
    assert (tmp_path / "out/file").read_bytes() == b"new"


def test_a_folder_is_replaced_where_names_cannot_be_swapped(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_exchange", lambda *_: False)
    for content in (b"old", b"new"):
        folders.replace_folder(tmp_path / "out", {"file": content})
    assert [path.read_bytes() for path in tmp_path.glob("*/*")] == [b"new"]


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    complaint = pytest.raises(MoonyardError, match=r"file: .*the disk is full.*Free some space")
    with complaint, folders.new_file(path) as new:
        new.symlink_to("/dev/full")
        new.write_bytes(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
    assert scratch.full_disk(OSError(errno.EACCES, "")) is None
