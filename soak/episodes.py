"""Having `driver` play a plan, and judging what it reports."""

import json
import math
import sys
from pathlib import Path
from random import Random

from leaks import note_growth
from leftovers import note_leftovers
from plans import Plan
from program import Program
from tally import Problem, Tally

DRIVER = Path(__file__).with_name("driver.py")
NAMES = {"SIGKILL": "child killed", "SIGSTOP": "child stopped"}


def soak(plan: Plan, folder: Path, rng: Random, scale: float, tally: Tally) -> None:
    sizes = {key: math.ceil(getattr(plan, key) * scale) for key in ("episodes", "kills", "stops")}
    words = [str(DRIVER), json.dumps(plan._replace(**sizes)), str(rng.randrange(10**9))]
    with Program([sys.executable, *words], folder) as program:
        status = program.finish(tally, "episodes")
    if status:
        tally.note(Problem.ENDING, f"status {status}")
    note_leftovers(folder, program.shared_memory, tally, "episodes")

    reported = program.reports
    tally.episodes, tally.steps = len(reported["seconds"]), sum(reported["steps"])
    tally.faults.update(NAMES[name] for name in reported["fault"])
    for seed in (seed for seed, same in reported["replay"] if not same):
        tally.note(Problem.DIFFERENCE, f"episode {seed}")
    if len(reported["lost"]) > len(reported["fault"]) * max(plan.envs // 2, 1):
        tally.note(Problem.DIFFERENCE, "more episodes were lost than the victims were running")
    if plan.kills:
        pause = max(reported["seconds"], default=0)
        tally.measured = f"{len(reported['lost'])} more lost; longest pause {pause:.0f} s"
    else:
        tally.measured = note_growth(reported["sample"], tally)
