"""Runs a script of bench/ on this release and on the first, to compare the two in one run."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from table import one_core

HERE, FIRST_RELEASE = Path(__file__).parent, "98a07d6"
ROUNDS = 3

Times = dict[str, float]


def least_times(
    script: str, shared: tuple[str, ...], new: tuple[str, ...] = (), rounds: int = ROUNDS
) -> tuple[Times, Times]:
    """Return the least of each time that a script prints as JSON, now and at the first release.

    The script is given the `shared` arguments on both, and the `new` ones on this release.
    """
    with tempfile.TemporaryDirectory() as folder, one_core():
        archive = subprocess.check_output(["git", "-C", HERE.parent, "archive", FIRST_RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        sources = Path(folder, "src", "moonyard")
        pairs = [
            (_run(script, None, *shared, *new), _run(script, sources, *shared))
            for _ in range(rounds)
        ]
    now, then = (
        {k: min(one[k] for one in runs) for k in runs[0]} for runs in zip(*pairs, strict=True)
    )
    return now, then


def _run(script: str, sources: Path | None, *arguments: str) -> Times:
    paths = [str(sources)] * bool(sources) + [os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, HERE / script, *arguments]
    return json.loads(subprocess.check_output(command, env=environment))
