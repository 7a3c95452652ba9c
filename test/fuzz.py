"""Fuzz the parsers of robot descriptions, PDS labels and glTF. Exits with 1 if any edit is mishandled."""

import argparse
import faulthandler
import itertools
import os
import resource
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import mujoco

from support.fuzzing import FORMATS, Fuzzer

MAX_SECONDS, MAX_BYTES = 10, 6 << 30
"""The CPU time that one edit may take, and the address space of the whole process."""


def fuzz(name, seconds, first):
    """Return how many edits were accepted, refused and mishandled. Print each new kind of fault."""
    fuzzer, counts, known = Fuzzer(name), Counter(), set()
    end = time.process_time() + seconds
    for seed in itertools.takewhile(lambda _: time.process_time() < end, itertools.count(first)):
        started = time.process_time()
        faulthandler.dump_traceback_later(20 * MAX_SECONDS, exit=True)
        try:
            result = "accepted" if fuzzer.is_accepted(seed) else "refused"
            assert time.process_time() < started + MAX_SECONDS, "too slow"
        except Exception as error:
            result, frames = "mishandled", traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "moonyard/moonyard" in frame.filename] or frames
            if (place := f"{own[-1].filename}:{own[-1].lineno}") not in known:
                known.add(place)
                print(f"{name}, seed {seed}: {error!r:.200} at {place}", file=sys.stderr)
        else:
            for path in Path().glob(f"{seed}_*"):
                path.unlink()
        counts[result] += 1
    faulthandler.cancel_dump_traceback_later()
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(FORMATS))
    parser.add_argument("--seconds", type=float, default=180, help="of CPU for each format")
    parser.add_argument("--seed", type=int, default=0, help="of the first edit")
    asked = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    faulthandler.enable()
    mujoco.set_mju_user_warning(lambda _: None)
    folder = tempfile.mkdtemp(prefix="fuzz-")
    print(f"The edits that are mishandled stay in {folder}.", file=sys.stderr)
    print("| Format | Accepted | Refused | Mishandled |\n|---|---:|---:|---:|")
    faults = 0
    for name in asked.formats or FORMATS:
        (own := Path(folder, name)).mkdir()
        os.chdir(own)
        counts = fuzz(name, asked.seconds, asked.seed)
        faults += counts["mishandled"]
        print(
            f"| {name} | {counts['accepted']:,} | {counts['refused']:,} | {counts['mishandled']:,} |",
            flush=True,
        )
    if not faults:
        shutil.rmtree(folder)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
