"""Options and output that several commands share."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moonyard.errors import MoonyardError
from moonyard.seed import Seed

if TYPE_CHECKING:
    from moonyard import world
    from moonyard.evaluation.job import EvaluationJob

Env = Annotated[
    str, typer.Argument(help="An environment, such as Navigate-v0, or your own as module:id.")
]
AGENT_HELP = "An agent from `moonyard list`, a policy's file or folder, or module:callable."
Agent = Annotated[str, typer.Option(help=AGENT_HELP)]
Driver = Annotated[str | None, typer.Option(help=AGENT_HELP)]
Stack = Annotated[
    str | None,
    typer.Option(help="A YAML file that starts a ROS 2 stack, which drives instead of an agent."),
]
Engine = Annotated[
    str | None, typer.Option(help="Defaults to gazebo if it is installed, else mujoco.")
]
Renderer = Annotated[
    str, typer.Option(help="What draws the cameras: moonyard, or gazebo on that engine.")
]
Scenario = Annotated[str | None, typer.Option(help="A preset's name or a YAML file.")]
Robot = Annotated[
    str | None, typer.Option(help="A built-in robot or a YAML file. Defaults to the task's.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, help="Number of worker processes. Defaults to one for each core."),
]
Ray = Annotated[str | None, typer.Option(help="A Ray cluster's address, to run the workers on.")]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a scenario key; may be repeated."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def overrides(assignments: list[str] | None) -> dict[str, Any]:
    from moonyard.config import yamltext

    values = {}
    for assignment in assignments or ():
        key, equals, text = assignment.partition("=")
        if not (key and equals and text.strip()):
            raise MoonyardError(f"--set {assignment}: write key=value, as in terrain.size=64.")
        values[key.strip()], _ = yamltext.parse(text, f"--set {key}")
    return values


def scenario(source: str, assignments: list[str] | None) -> "world.Scenario":
    from moonyard.world import Scenario

    return Scenario.load(source).overridden(overrides(assignments), "--set")


def evaluation_job(
    env: str, agent: str | None, stack: str | None, sets: list[str] | None, **others: Any
) -> "EvaluationJob":
    from moonyard.evaluation.job import EvaluationJob

    if (agent is None) == (stack is None):
        raise typer.BadParameter("give either --agent or --stack.")
    driver, is_stack = agent or stack or "", stack is not None
    return EvaluationJob(env, driver, overrides=overrides(sets), is_stack=is_stack, **others)


def seeds(first: int, count: int) -> range:
    return range(Seed(first).root, Seed(first + count - 1).root + 1)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(_cell_text(cell)) for cell in row))
    Console().print(table)


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3f}" if 0.0005 <= abs(cell) < 0.1 else f"{cell:.2f}"
