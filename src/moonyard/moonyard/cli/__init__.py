"""The `moonyard` command: one module for each subcommand."""

from typing import Any

import typer
from typer.core import TyperGroup

from moonyard.cli.cache import cache
from moonyard.cli.compare import compare
from moonyard.cli.distill import distill
from moonyard.cli.doctor import doctor
from moonyard.cli.evaluate import evaluate
from moonyard.cli.export import export
from moonyard.cli.gallery import gallery
from moonyard.cli.generate import generate
from moonyard.cli.inspect import inspect
from moonyard.cli.listing import listing
from moonyard.cli.perceive import perceive
from moonyard.cli.record import record
from moonyard.cli.replay import replay
from moonyard.cli.robot import robot
from moonyard.cli.run import run
from moonyard.cli.schema import schema
from moonyard.cli.search import search, shrink
from moonyard.cli.train import train
from moonyard.cli.vary import vary
from moonyard.runtime.signals import command

JOBS = {
    "Make worlds": ("generate", "inspect", "export", "gallery", "vary"),
    "Try a robot, and find what to fix": (
        "robot",
        "run",
        "evaluate",
        "compare",
        "search",
        "shrink",
    ),
    "Learn a policy": ("train", "distill"),
    "Make data": ("record", "replay", "perceive"),
    "Set up": ("list", "doctor", "schema", "cache"),
}
"""The headings of `moonyard --help`, each with its commands."""


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(k.ljust(width), self.commands[k].get_short_help_str(200)) for k in names]
                )


app = typer.Typer(
    cls=CommandsByJob,
    help="Endless, reproducible planetary worlds for robots.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(generate)
app.command()(inspect)
app.command()(export)
app.command()(gallery)
app.command()(vary)
app.add_typer(cache, name="cache")
app.add_typer(robot, name="robot")
app.command()(run)
app.command()(train)
app.command()(evaluate)
app.command()(compare)
app.command()(search)
app.command()(shrink)
app.command()(record)
app.command()(replay)
app.command()(perceive)
app.command()(distill)
app.command("list")(listing)
app.command()(schema)
app.command()(doctor)


def main() -> None:
    with command():
        app(prog_name="moonyard")
