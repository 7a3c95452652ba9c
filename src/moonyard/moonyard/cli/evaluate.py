import sys
import textwrap
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, seed_jobs
from moonyard.errors import MoonyardError


def evaluate(
    env: options.Env,
    agent: Annotated[
        str | None,
        typer.Option(
            help="An agent from `moonyard list`, a policy's file or folder, or module:callable."
        ),
    ] = None,
    stack: options.Stack = None,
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
    renderer: options.Renderer = "moonyard",
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Score an agent or a ROS 2 stack on a held-out suite."""
    from moonyard.evaluation import reporting
    from moonyard.evaluation.job import EvaluationJob

    if (agent is None) == (stack is None):
        raise typer.BadParameter("give either --agent or --stack.")
    overrides, driver = options.overrides(sets), str(agent or stack or "")
    with redirect_stdout(sys.stderr):  # Ray or the agent may print to standard output
        job = EvaluationJob(
            env,
            driver,
            suite,
            episodes,
            engine,
            robot,
            scenario,
            overrides,
            ray,
            workers,
            stack is not None,
            renderer,
        )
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
        raise MoonyardError(
            f"{summary['errors']} episodes were lost to errors, which --json lists."
        )
    if not summary["passed"]:
        raise MoonyardError(
            f"{summary['success_rate']:.1%} is under --min-success {min_success:g}."
        )


def _print(summary: dict[str, Any], title: str) -> None:
    from moonyard.evaluation.summary import headlines

    parameters = summary["parameters"] if 0 < summary["success_rate"] < 1 else {}
    if parameters:
        print("Success by drawn parameter")
    for key, groups in parameters.items():
        cells = (f"{group['success_rate']:4.0%} {group['values']:<19}" for group in groups)
        print(f"  {key:25}", *cells)
    for result in [one for one in summary["results"] if "log_tail" in one][:1]:
        print(f"\nThe stack failed in seed {result['seed']}: {result['reason']}")
        print("The end of its log:" if result["log_tail"] else "Its log is empty.")
        print(textwrap.indent(result["log_tail"], "  "))
    print(f"\n{title}")
    for name, value in headlines(summary):
        print(f"  {name:34}{value}")
