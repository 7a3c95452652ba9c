import sys
import textwrap
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress, seed_jobs
from moonyard.errors import MoonyardError


def evaluate(
    env: options.Env,
    agent: options.Driver = None,
    stack: options.Stack = None,
    suite: Annotated[
        str, typer.Option(help="A suite from `moonyard list`, or a folder of cases.")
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
    renderer: options.Renderer = "moonyard",
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Score an agent or a ROS 2 stack on a held-out suite."""
    from moonyard.evaluation import reporting
    from moonyard.tasks.registry import load_task

    shared = {
        "engine": engine,
        "robot": robot,
        "renderer": renderer,
        "workers": workers,
        "ray": ray,
    }
    new_job = partial(options.evaluation_job, env, agent, stack, sets, **shared)
    with redirect_stdout(sys.stderr):  # Ray or the agent may print to standard output
        suites = load_task(env).suites
    if suite not in suites and (folder := Path(suite).expanduser()).is_dir():
        if scenario:
            raise MoonyardError("--scenario: each case has a scenario of its own. Leave it out.")
        _run_cases(
            env, folder, partial(new_job, suite=next(iter(suites))), out, min_success, as_json
        )
        return
    with redirect_stdout(sys.stderr):
        job = new_job(suite=suite, episodes=episodes, scenario=scenario)
        summary = reporting.evaluate(job, out, min_success, partial(seed_jobs.watch, "episodes"))
    if as_json:
        options.print_json(summary)
        for warning in summary.get("stack", {}).get("warnings", ()):
            print(f"warning: {warning}", file=sys.stderr)
    else:
        _print(summary, job.title)
        print(
            f"\nThe report, with maps: {out / 'report.html'}"
            if out
            else f"\nAdd --out DIR for maps{', bags and logs' if stack else ''} of the failures."
        )
    if summary["errors"]:
        first = next(one["error"] for one in summary["results"] if "error" in one)
        raise MoonyardError(
            f"{summary['errors']} of the episodes were lost to errors, which --json lists. "
            f"The first is: {first}"
        )
    if not summary["passed"]:
        raise MoonyardError(
            f"{summary['success_rate']:.1%} is under --min-success {min_success:g}."
        )


def _run_cases(
    env: str,
    folder: Path,
    new_job: Callable[..., Any],
    out: Path | None,
    min_success: float | None,
    as_json: bool,
) -> None:
    from moonyard.evaluation.search.regression import run_cases

    with redirect_stdout(sys.stderr), progress.meter() as meter:
        summary = run_cases(
            env, folder, lambda path: new_job(scenario=path), out, min_success, meter
        )
    results = summary["results"]
    failed = [one for one in results if one["outcome"] != "success"]
    if as_json:
        options.print_json(summary)
    else:
        for one in failed:
            print(
                f"{one['case']}: {one['outcome']}. {one['reason']}".strip(),
                f"  {one['replay']}",
                sep="\n",
            )
        print(f"{len(results) - len(failed)} of {len(results)} cases passed.")
    if not summary["passed"]:
        raise MoonyardError(f"{len(failed)} of {len(results)} cases did not pass.")


def _print(summary: dict[str, Any], title: str) -> None:
    from moonyard.evaluation.summary import headlines, terrain_table

    parameters = summary["parameters"] if 0 < summary["success_rate"] < 1 else {}
    if parameters:
        print("Success by drawn parameter")
    for key, groups in parameters.items():
        cells = (f"{group['success_rate']:4.0%} {group['values']:<19}" for group in groups)
        print(f"  {key:25}", *cells)
    if "terrain" in summary and 0 < summary["success_rate"] < 1:
        print("\nSuccess by slope and rock cover")
        for row in terrain_table(summary):
            print(f"  {row[0]:8}", *(f"{cell:13}" for cell in row[1:]))
    for result in [one for one in summary["results"] if "log_tail" in one][:1]:
        print(f"\nThe stack failed in seed {result['seed']}: {result['reason']}")
        print("The end of its log:" if result["log_tail"] else "Its log is empty.")
        print(textwrap.indent(result["log_tail"], "  "))
    print(f"\n{title}")
    for name, value in headlines(summary):
        print(f"  {name:34}{value}")
