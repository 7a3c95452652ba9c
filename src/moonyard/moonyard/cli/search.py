"""The `search` and `shrink` commands, which take the same options and print the same report."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress
from moonyard.evaluation.search import BUDGET

Out = Annotated[
    Path, typer.Option(help="A folder for the cases and the report. Repeat the command to resume.")
]
Suite = Annotated[str, typer.Option(help="Take the scenario from this suite.")]
Budget = Annotated[
    int, typer.Option(min=10, max=10_000, help="The most episodes for shrinking one failure.")
]
OWN_OPTIONS = ("out", "episodes", "seed", "budget", "as_json")
"""All the other options are passed to `options.evaluation_job`."""


def search(
    context: typer.Context,
    env: options.Env,
    out: Out,
    agent: options.Driver = None,
    stack: options.Stack = None,
    episodes: Annotated[
        int, typer.Option(min=1, help="Number of episodes to search, before any shrinking.")
    ] = 200,
    seed: Annotated[int, typer.Option(help="Another seed searches other worlds.")] = 0,
    budget: Budget = BUDGET,
    suite: Suite = "validation",
    scenario: options.Scenario = None,
    engine: options.Engine = None,
    robot: options.Robot = None,
    renderer: options.Renderer = "moonyard",
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Search for failures of an agent or a ROS 2 stack, and shrink one of each kind."""
    from moonyard.evaluation.search.job import search_failures

    _print(_run(context, search_failures, out, episodes, seed), out, as_json)


def shrink(
    context: typer.Context,
    env: options.Env,
    out: Out,
    seed: Annotated[list[int], typer.Option(help="A failed episode's seed; may be repeated.")],
    agent: options.Driver = None,
    stack: options.Stack = None,
    budget: Budget = BUDGET,
    suite: Suite = "validation",
    scenario: options.Scenario = None,
    engine: options.Engine = None,
    robot: options.Robot = None,
    renderer: options.Renderer = "moonyard",
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Reduce a failed episode to the smallest world that still shows the failure."""
    from moonyard.evaluation.search.job import shrink_failures

    _print(_run(context, shrink_failures, out, seed), out, as_json)


def _run(context: typer.Context, work: Callable[..., Any], *arguments: Any) -> Any:
    """Call `work` with the job that a command's options describe, the arguments, a meter and the budget."""
    given = {name: value for name, value in context.params.items() if name not in OWN_OPTIONS}
    with redirect_stdout(sys.stderr):  # Ray or the agent may print to standard output
        job = options.evaluation_job(**given)
        with progress.meter() as meter:
            return work(job, *arguments, meter, context.params["budget"])


def _print(summary: dict[str, Any], out: Path, as_json: bool) -> None:
    from moonyard.evaluation.reports.case_page import (
        case_facts,
        case_title,
        search_lines,
        what_matters,
    )

    if as_json:
        options.print_json(summary)
        return
    for entry in summary["failures"]:
        print(case_title(entry), *(f"  - {line}" for line in what_matters(entry)), sep="\n")
        print(*(f"  {name:16}{text}" for name, text in case_facts(entry)), sep="\n")
        print(f"  {entry['replay']}\n")
    print(*search_lines(summary), f"The report: {out / 'report.html'}", sep="\n")
