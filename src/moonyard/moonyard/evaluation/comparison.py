"""A paired comparison of two evaluations of the same seeds."""

import math
import warnings
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from scipy.stats import binomtest

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.evaluation import summary
from moonyard.evaluation.job import SCORE_FILE
from moonyard.evaluation.search import regression
from moonyard.evaluation.worker import ERROR

FORMAT, VERSION = "moonyard-comparison", 1


class Result(BaseModel):
    seed: int
    outcome: str
    replay: str = ""


class Score(BaseModel):
    """The keys of score.json that a comparison reads."""

    env: str
    agent: str
    suite: str
    modified: bool
    engine: str
    robot: str
    results: list[Result]


def load_score(source: Path) -> Score:
    """Load an evaluation's folder, its score.json, or what `evaluate --json` printed."""
    path = source.expanduser().resolve()
    folder, name = (path, SCORE_FILE) if path.is_dir() else (path.parent, path.name)
    if (folder / regression.MARKER).exists():
        raise MoonyardError(
            f"{source}: holds the results of cases, which are no sample to test. Compare two "
            "evaluations of a suite."
        )
    fields = storage.read_manifest(folder, summary.FORMAT, summary.VERSION, name)
    with storage.refusing(folder / name, "Run the evaluation again."):
        return Score.model_validate(fields)


def compare(a: Score, b: Score, alpha: float) -> dict[str, Any]:
    """Compare the episodes that both evaluations have scored.

    The test is McNemar's, exact and one-sided. The interval is Agresti and Min's (2005).
    """
    if a.env != b.env:
        raise MoonyardError(
            f"the evaluations are of {a.env} and of {b.env}. Compare two of one task."
        )
    old, new = ({r.seed: r for r in one.results if r.outcome != ERROR} for one in (a, b))
    if not (seeds := sorted(old.keys() & new.keys())):
        raise MoonyardError(
            f"the evaluations share no episode. Their suites are {a.suite} and {b.suite}. Run both "
            "with the same --suite."
        )
    _warn_of_differences(a, b, len({r.seed for r in a.results + b.results}) - len(seeds))
    changed = [k for k in seeds if (old[k].outcome == "success") != (new[k].outcome == "success")]
    fixed = [old[k].model_dump() for k in changed if new[k].outcome == "success"]
    broken = [new[k].model_dump() for k in changed if old[k].outcome == "success"]
    p_worse, p_better = (
        float(binomtest(len(side), len(changed), alternative="greater").pvalue) if changed else 1.0
        for side in (broken, fixed)
    )
    count, gain = len(seeds) + 2, len(fixed) - len(broken)
    spread = 1.96 * math.sqrt(len(changed) + 1 - gain**2 / count) / count
    sides = {
        name: score.model_dump(exclude={"env", "results"})
        | {"success_rate": sum(results[k].outcome == "success" for k in seeds) / len(seeds)}
        for name, score, results in (("a", a, old), ("b", b, new))
    }
    return {
        **storage.stamp(FORMAT, VERSION),
        "env": a.env,
        **sides,
        "episodes": len(seeds),
        "difference": gain / len(seeds),
        "interval": [max(gain / count - spread, -1), min(gain / count + spread, 1)],
        "fixed": fixed,
        "broken": broken,
        "p_worse": p_worse,
        "p_better": p_better,
        "alpha": alpha,
        "is_regression": p_worse < alpha,
    }


def _warn_of_differences(a: Score, b: Score, unpaired: int) -> None:
    texts = [
        f"the evaluations have the {key}s {getattr(a, key)} and {getattr(b, key)}."
        for key in ("engine", "robot")
        if getattr(a, key) != getattr(b, key)
    ]
    if a.modified or b.modified:
        texts.append("--scenario or --set was used, so the same seed may not be the same world.")
    if unpaired:
        texts.append(f"{unpaired} episodes were not scored in both evaluations, and are left out.")
    for text in texts:
        warnings.warn(text, stacklevel=1)
