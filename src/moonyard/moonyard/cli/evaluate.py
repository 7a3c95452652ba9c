import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, seed_jobs
from moonyard.errors import MoonyardError


def evaluate(
    env: options.Env,
    agent: options.Agent,
    suite: Annotated[
        str, typer.Option(help="The suite to score on. See `moonyard list`.")
    ] = "validation",
    engine: options.Engine = None,
    episodes: Annotated[
        int, typer.Option(min=1, help="Number of episodes, from the start of the suite.")
    ] = 200,
    out: Annotated[
        Path | None,
        typer.Option(help="A folder for the HTML, JSON and JUnit reports. Repeat to resume."),
    ] = None,
    min_success: Annotated[
        float | None, typer.Option(min=0, max=1, help="Fail if the success rate is lower.")
    ] = None,
    robot: options.Robot = None,
    scenario: Annotated[
        str | None, typer.Option(help="Use this scenario with the suite's seeds.")
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Score an agent on a held-out suite."""
    from moonyard.evaluation import reporting
    from moonyard.evaluation.job import EvaluationJob

    overrides = options.overrides(sets)
    with redirect_stdout(sys.stderr):  # Ray or the agent may print to standard output
        job = EvaluationJob(
            env, agent, suite, episodes, engine, robot, scenario, overrides, ray, workers
        )
        summary = reporting.evaluate(job, out, min_success, partial(seed_jobs.watch, "episodes"))
    if as_json:
        options.print_json(summary)
    else:
        _print(summary, job.title)
        print(
            f"\nFailures, with maps: {out / 'report.html'}"
            if out
            else "\nAdd --out DIR for maps of the failures."
        )
    if summary["errors"]:
        raise MoonyardError(
            f"{summary['errors']} episodes were lost to errors, which --json lists."
        )
    if not summary["passed"]:
        raise MoonyardError(
            f"{summary['success_rate']:.1%} is under --min-success {min_success:g}."
        )


def _print(summary: dict[str, Any], title: str) -> None:
    from moonyard.evaluation.summary import headlines

    if summary["parameters"]:
        print("Success by drawn parameter")
    for key, groups in summary["parameters"].items():
        cells = (f"{group['success_rate']:4.0%} {group['values']:<19}" for group in groups)
        print(f"  {key:25}", *cells)
    print(f"\n{title}")
    for name, value in headlines(summary):
        print(f"  {name:34}{value}")
