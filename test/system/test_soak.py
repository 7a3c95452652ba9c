"""Each of the soak's detectors finds what is planted for it."""

import sys
from random import Random

import pytest

from support.processes import ROOT, output_of

sys.path.append(str(ROOT / "soak"))

import commands
import disk
import outputs
import trials
from leaks import note_growth
from tally import Problem, Tally, table

WATCH = """
import sys; sys.path.insert(0, {soak!r})
from pathlib import Path
from leftovers import note_leftovers
from program import Program, adopt_orphans
from tally import Tally
adopt_orphans()
for script in {scripts!r}:
    tally, program = Tally(), Program(["sh", "-c", script], Path.cwd())
    program.finish(tally, "", patience=0.2 if script == "sleep 300" else 60, linger=0.2)
    note_leftovers(Path.cwd(), program.shared_memory, tally, "")
    print([kind.name for kind, _ in tally.problems], program.family())
"""
PLANTED = {
    "true": [],
    "sleep 300": ["HANG"],
    "setsid sleep 300 &": ["ORPHAN"],
    "mktemp": ["LEFTOVER"],
    "mkdir -p out/.moonyard-0": ["LEFTOVER"],
    "echo 'Traceback (most recent call last):'": ["TRACEBACK"],
}


def test_hangs_orphans_leftovers_and_tracebacks_are_found_and_ended(tmp_path):
    code = WATCH.format(soak=str(ROOT / "soak"), scripts=list(PLANTED))
    assert output_of(code, cwd=tmp_path).splitlines() == [f"{one} []" for one in PLANTED.values()]


def trial(script, folder, monkeypatch):
    """Of a shell script that writes $1, a folder of pictures and JSON."""
    monkeypatch.setattr(commands, "MOONYARD", ["sh", "-c", f"mkdir -p $1; {script}"])
    command, tally = commands.Command("script", "", "", "out", outputs.pictures), Tally()
    return trials.Trial(command, folder, Random(0), tally), tally


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("echo '{' > $1/cut.json", Problem.DAMAGE),
        ("touch $1/$$", Problem.DIFFERENCE),
        ("exit 1", Problem.ENDING),
    ],
)
def test_a_bad_result_is_found(script, kind, tmp_path, monkeypatch):
    runs, tally = trial(script, tmp_path, monkeypatch)
    runs.clear()
    runs.complete("again")
    assert {found for found, _ in tally.problems} == {kind}
    assert f"| {kind} |  |  |  |  | {len(tally.problems)} |" in table([tally], "", "")


@pytest.mark.parametrize("method", sorted({disk.method(), disk.RLIMIT}))
def test_a_full_disk_cuts_a_careless_writer_short(method, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "method", lambda: method)
    runs, tally = trial("printf '%99999s' 1 > $1/long.json", tmp_path, monkeypatch)
    assert not tally.problems
    runs.fill("output")
    assert {kind for kind, _ in tally.problems} == {Problem.DAMAGE, Problem.ENDING}


@pytest.mark.parametrize(("leak", "files", "count"), [(0, 0, 0), (10**6, 0, 1), (0, 1, 1)])
def test_growth_is_found_and_warming_up_is_not(leak, files, count):
    samples = [{"main": (10**7 * min(k, 15) + leak * k, 9 + files * k)} for k in range(60)]
    note_growth(samples, tally := Tally())
    assert [kind for kind, _ in tally.problems] == [Problem.GROWTH] * count
