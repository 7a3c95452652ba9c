"""Running a folder of cases as a regression suite."""

import json
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.evaluation.job import SCORE_FILE, EvaluationJob
from moonyard.evaluation.reports.junit import cases_junit
from moonyard.evaluation.search.cases import MANIFEST, SCENARIO, Case, find_cases
from moonyard.evaluation.search.runner import trial_pool
from moonyard.evaluation.search.trials import DrawnScenario, Trial
from moonyard.evaluation.worker import ERROR
from moonyard.storage.folders import WorkFolder, replace_file
from moonyard.tasks.registry import load_task

FORMAT, VERSION = "moonyard-regression", 1
MARKER = "regression.json"


def run_cases(
    env: str,
    folder: Path,
    job_for: Callable[[str], EvaluationJob],
    out: Path | None,
    min_success: float | None,
    meter: Callable[[str, float], None],
) -> dict[str, Any]:
    """Play each case once, and return the content of score.json.

    Args:
        env: The environment. Cases of others are skipped, with a warning.
        folder: The folder that holds the cases.
        job_for: Returns the job for a scenario's path.
        out: Where to write score.json and junit.xml.
        min_success: The share of the cases that must pass. By default, all must.
        meter: A progress callback.
    """
    found = _cases_of(load_task(env).env_id, folder)
    jobs = {path: job_for(str(path / SCENARIO)) for path in found}
    first, rows = next(iter(jobs.values())), dict[Path, dict[str, Any]]()
    if robots := {case.robot for case in found.values()} - {"", first.robot}:
        warnings.warn(
            f"{folder}: has cases of the robot {min(robots)}, and they now run with {first.robot}.",
            stacklevel=1,
        )
    with ExitStack() as resources:
        if out:
            marker = storage.to_json(storage.stamp(FORMAT, VERSION))
            out = resources.enter_context(closing(WorkFolder(out, MARKER, marker))).path
        for paths in _sharing_workers(jobs):
            trials = {
                path: Trial([DrawnScenario.draw(jobs[path].core.scenario, found[path].seed)])
                for path in paths
            }
            owners = {id(trial): path for path, trial in trials.items()}
            with trial_pool(jobs[paths[0]]) as pool:
                for trial, result in pool.run(trials.values()):
                    path = owners[id(trial)]
                    rows[path] = {
                        "case": path.relative_to(folder).as_posix().strip(".") or path.name,
                        "seed": found[path].seed,
                        "outcome": result.outcome,
                        "first_outcome": found[path].outcome,
                        "seconds": result.seconds,
                        "reason": result.reason,
                        "replay": jobs[path].replay_command(found[path].seed),
                    }
                    meter(f"Cases: {len(rows)} of {len(found)}", len(rows) / len(found))
        summary = _summary(first, [rows[path] for path in found], min_success)
        if out:
            replace_file(out / SCORE_FILE, json.dumps(summary, indent=2).encode())
            replace_file(out / "junit.xml", cases_junit(summary))
    return summary


def _cases_of(env_id: str, folder: Path) -> dict[Path, Case]:
    if not (every := find_cases(folder)):
        raise MoonyardError(
            f"--suite: {folder} holds no {MANIFEST}. Name a suite, or a folder of cases."
        )
    own = {path: case for path, case in every.items() if case.env == env_id}
    others = ", ".join(sorted({case.env for case in every.values()} - {env_id}))
    if not own:
        raise MoonyardError(f"--suite: the cases in {folder} are of {others}, not {env_id}.")
    if others:
        warnings.warn(f"{folder}: its cases of {others} are skipped.", stacklevel=1)
    return own


def _sharing_workers(jobs: dict[Path, EvaluationJob]) -> list[list[Path]]:
    """Group the cases by what an environment cannot change between two episodes."""
    groups: dict[Any, list[Path]] = {}
    for path, job in jobs.items():
        core = job.core
        groups.setdefault((core.task, core.control_rate, core.scenario.references()), []).append(
            path
        )
    return list(groups.values())


def _summary(
    job: EvaluationJob, results: list[dict[str, Any]], min_success: float | None
) -> dict[str, Any]:
    outcomes = Counter(row["outcome"] for row in results)
    least = 1 if min_success is None else min_success
    return {
        **storage.stamp(FORMAT, VERSION),
        **{name: getattr(job, name) for name in ("env", "agent", "engine", "robot")},
        "episodes": len(results) - outcomes[ERROR],
        "errors": outcomes[ERROR],
        "passed": not outcomes[ERROR] and outcomes["success"] / len(results) >= least,
        "outcomes": dict(outcomes.most_common()),
        "results": results,
    }
