"""Make faults on purpose, and print one table. Exits with 1 if moonyard mishandles any."""

import argparse
import os
import signal
import sys
import tempfile
import time
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

import disk
import episodes
import launches
import trials
from commands import COMMANDS
from moonyard.runtime.signals import command
from plans import PLANS
from program import adopt_orphans
from tally import Tally, table

LANES = 2
JOBS = [
    ("real-time", f"{launches.NAME}, with cameras and resets", launches.keep_running),
    ("launch", f"{launches.NAME}, with the expert driving", launches.interrupt),
    *((plan.section, plan.title, partial(episodes.soak, plan)) for plan in PLANS),
    *((one.name, one.title, partial(trials.soak, one)) for one in COMMANDS),
]
SECTIONS = list(dict.fromkeys(section for section, *_ in JOBS))


def open_lane() -> None:
    """After Ctrl-C the pool sends SIGTERM, on which a job ends its program and removes its folder."""
    adopt_orphans()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def work(index: int, seed: int, scale: float) -> Tally:
    """One job. It has this process to itself, so any process that is left over is its own."""
    section, title, soak = JOBS[index]
    # Each job has a domain of its own, away from the user's.
    os.environ["ROS_DOMAIN_ID"] = str(30 + (os.getppid() + index) % 70)
    tally, started = Tally(section, title), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        soak(Path(folder), Random(f"{seed} {section} {title}"), scale, tally)
    print(f"{section}, {title}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    for kind, detail in tally.problems:
        print(f"  {kind}: {detail}", file=sys.stderr)
    return tally


def main() -> bool:
    parser = argparse.ArgumentParser("./run soak", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--scale", type=float, default=1.0, help="of episodes, faults and real time"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the victims and the moments")
    asked = parser.parse_args()
    for name in set(asked.sections) - set(SECTIONS):
        parser.error(f"there is no section '{name}'. Choose from: {', '.join(SECTIONS)}.")
    if not 0 < asked.scale <= 1000:
        parser.error("--scale: should be above 0, and at most 1000.")

    chosen = [index for index, job in enumerate(JOBS) if job[0] in (asked.sections or SECTIONS)]
    started = time.monotonic()
    with get_context("spawn").Pool(LANES, open_lane) as pool:
        tallies = pool.map(partial(work, seed=asked.seed, scale=asked.scale), chosen, chunksize=1)
        pool.close()
        pool.join()
    minutes, cpu = (time.monotonic() - started) / 60, sum(os.times()[:4]) / 60
    setting = f"Seed {asked.seed}, scale {asked.scale:g}; full disks by {disk.method()}"
    print(table(tallies, setting, f"{minutes:.0f} min, {cpu:.0f} core-minutes"))
    return not any(tally.problems for tally in tallies)


if __name__ == "__main__":
    with command():
        sys.exit(not main())
