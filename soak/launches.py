"""A launched instance, which has no end of its own: under each fault, and for an hour of real time."""

import math
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil

from leaks import note_growth
from leftovers import note_leftovers
from program import Program, openmp_file
from tally import Problem, Tally
from trials import SIGNALS

HERE = Path(__file__).parent
if shutil.which("ros2"):
    NAME, LAUNCH = "`ros2 launch`", ["ros2", "launch", "moonyard_bringup", "demo.launch.py"]
else:
    NAME, LAUNCH = "`./run launch`", [sys.executable, "-P", "-m", "moonyard_ros.launch.standalone"]
NODES, SECONDS = 3, 3600
MAX_PAUSE = 15.0
"""The most seconds for which a topic may be silent. A reset and a new Gazebo take a few."""
MAX_AGE = 20.0
"""A fault falls within this many seconds of the launch, and so while it starts or while it runs."""


def interrupt(folder: Path, rng: Random, scale: float, tally: Tally) -> None:
    """Launch an instance for each fault. A last, undisturbed one removes what SIGKILL left."""
    shared_memory: set[Path] = set()
    for name in [*SIGNALS, "child killed"] * math.ceil(2 * scale):
        moment = rng.uniform(0, MAX_AGE)
        with Program([*LAUNCH, "agent:=expert"], folder) as program:
            if program.run_until(lambda due=moment: program.age > due and _has_nodes(program)):
                tally.faults[name] += 1
                statuses = _strike(program, name, rng)
                program.run_until(lambda due=program.age + 60: program.age > due)
            else:
                statuses = set()
            status = program.finish(tally, name, patience=0)
        if status not in {None, *statuses}:
            tally.note(Problem.ENDING, f"{name}: status {status}: {program.output[-800:]}")
        shared_memory |= program.shared_memory
    with Program([*LAUNCH, "agent:=expert"], folder) as program:
        if program.run_until(lambda: "episode 1" in program.output):
            program.signal(signal.SIGINT, group=True)
        else:
            tally.note(Problem.ENDING, f"the last launch did not start: {program.output[-800:]}")
        program.finish(tally, "the last launch")
    note_leftovers(folder, shared_memory | program.shared_memory, tally, "launches")


def _has_nodes(program: Program) -> bool:
    """Ctrl-C gives a traceback while Python starts, and can hang `ros2 launch` while it spawns."""
    with suppress(psutil.Error):
        nodes = psutil.Process(program.pid).children()
        return len(nodes) == NODES and all(sum(one.cpu_times()[:2]) > 0.5 for one in nodes)
    return False


def _strike(program: Program, name: str, rng: Random) -> set[int]:
    """Cause a fault, and return the exit statuses that may follow."""
    if name in SIGNALS:
        program.signal(number := SIGNALS[name], group=name == "Ctrl-C")
        if name == "SIGKILL":
            openmp_file(program.pid).unlink(missing_ok=True)  # No later run removes it.
        return {0, 128 + number, -number}
    with suppress(psutil.Error):
        rng.choice(psutil.Process(program.pid).children()).kill()
    return {1}


def keep_running(folder: Path, rng: Random, scale: float, tally: Tally) -> None:
    """Have `subscriber` watch an instance in real time, and judge what it reports."""
    launch = [*LAUNCH, "agent:=expert", f"robot:={HERE / 'cameras.yaml'}"]
    words = [str(HERE / "subscriber.py"), str(SECONDS * scale), str(rng.randrange(10**9)), *launch]
    with Program([sys.executable, *words], folder) as program:
        if status := program.finish(tally, "real time"):
            tally.note(Problem.ENDING, f"status {status}: {program.output[-800:]}")
    note_leftovers(folder, program.shared_memory, tally, "real time")
    reported = program.reports
    for topic, pause in (pauses := next(iter(reported["pauses"]), {})).items():
        if pause > MAX_PAUSE:
            tally.note(Problem.HANG, f"{topic} was silent for {pause:.0f} s")
    for topic in set(reported["backwards"]):
        tally.note(Problem.DIFFERENCE, f"the stamps on {topic} went back")
    tally.episodes = len(reported["episode"])
    for totals in reported["totals"]:
        tally.steps = totals["clock"]
        tally.measured = (
            f"{totals['seconds'] / 60:.0f} min at {totals['factor']:.2f} times real time, with "
            f"{totals['resets']} resets on request and {totals['images']:,} images; longest pause "
            f"{max(pauses.values()):.1f} s; {note_growth(reported['sample'], tally)}"
        )
