"""Measure, and print one table. Exits with 1 if a target is missed.

./run bench [SECTION]...
"""

import os
import sys
from importlib import import_module

os.environ["NUMBA_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

SECTIONS = (
    "terrain",
    "assets",
    "engines",
    "soil",
    "training",
    "streaming",
    "scaling",
    "ros",
    "cameras",
    "stacks",
    "success",
    "memory",
    "growth",
)


def main(sections: list[str]) -> bool:
    for name in set(sections) - set(SECTIONS):
        sys.exit(f"bench: there is no section '{name}'. Choose from: {', '.join(SECTIONS)}.")
    print("| Section | | Measured | Target | |\n|---|---|---:|---|---|", flush=True)
    met = True
    for name in sections or SECTIONS:
        for row in import_module(name).rows():
            value = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.3g}"
            verdict = "" if not row.target else "met" if row.met else "**missed**"
            print(f"| {name} | {row.name} | {value} | {row.target} | {verdict} |", flush=True)
            met &= row.met
    return met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
