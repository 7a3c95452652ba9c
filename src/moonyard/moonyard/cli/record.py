import sys
from collections import Counter
from contextlib import closing, redirect_stdout
from functools import partial
from typing import Annotated, Any

import typer

from moonyard.cli import harvesting, options, progress


def record(
    env: options.Env,
    out: harvesting.Out,
    agent: Annotated[
        str, typer.Option(help="As for `moonyard run`; or teleop (keys), or teleop-ros (topics).")
    ] = "expert",
    episodes: Annotated[int, typer.Option(min=1, help="To keep in all.")] = 100,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help="Add minari, lerobot or mcap to the npz; may be repeated."),
    ] = None,
    successes: Annotated[bool, typer.Option("--successes", help="Keep no failure.")] = False,
    noise: Annotated[float, typer.Option(help="Disturb the actions by this deviation.")] = 0.0,
    seed: harvesting.FirstSeed = 0,
    validation: harvesting.Share = 0.1,
    test: harvesting.Share = 0.1,
    engine: options.Engine = None,
    scenario: options.Scenario = None,
    robot: options.Robot = None,
    observations: Annotated[str | None, typer.Option(help="state (the usual) or visual.")] = None,
    cameras: Annotated[
        list[str] | None,
        typer.Option(help="Such as body,scene. Left out, the scene's and the robot's."),
    ] = None,
    image_size: Annotated[int | None, typer.Option(help="Pixels along a side; usually 64.")] = None,
    sensors: Annotated[list[str] | None, typer.Option(help="Any of scan,points,depth.")] = None,
    action_repeat: Annotated[
        int | None, typer.Option(help="Steps of 0.1 s to an action; usually 1.")
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Record an agent's episodes, or your own, as a dataset."""
    from moonyard.datasets import open_dataset, teleop
    from moonyard.datasets.formats import due, export
    from moonyard.datasets.harvest import Harvest
    from moonyard.datasets.journal import Journal
    from moonyard.datasets.recorder import Rules
    from moonyard.datasets.recording import Recording
    from moonyard.datasets.splits import Shares

    asked = {"observations": observations, "cameras": _names(cameras), "image_size": image_size}
    asked |= {"sensors": _names(sensors), "action_repeat": action_repeat}
    senses = {name: value for name, value in asked.items() if value is not None}
    rules, overrides = Rules(Shares(validation, test), successes, noise), options.overrides(sets)
    with redirect_stdout(sys.stderr):  # for Ray, and an agent that prints
        names = due(_names(formats) or (), out.expanduser())
        recording = Recording(
            env, agent, seed, engine, robot, scenario, overrides, senses, rules, ray, workers
        )
        with closing(Journal(out, recording.manifest())) as journal:
            harvest = Harvest(journal, seed, episodes, successes)
            harvesting.gather(harvest, recording.play, "episodes", agent in teleop.OPERATORS)
            dataset, exports = open_dataset(journal.path), {}
            for name in names:
                watch = partial(progress.track, label=f"Writing {name}", total=len(dataset))
                exports[name] = str(export(name, dataset, recording, watch))
    summary: dict[str, Any] = {
        "path": str(dataset.path),
        "episodes": len(dataset),
        "steps": sum(entry.steps for entry in dataset.entries),
        "played": len(journal.lines),
        "outcomes": Counter(entry.outcome for entry in dataset.entries),
        "splits": harvesting.split_sizes(journal),
        "errors": harvest.errors,
        "formats": exports,
    }
    if as_json:
        options.print_json(summary)
        return
    print(
        f"{len(dataset)} episodes of {summary['played']} played, {summary['steps']:,} steps: {out}"
    )
    for name in ("outcomes", "splits"):
        print(f"  {name:10}{harvesting.listed(summary[name])}")
    for name, path in exports.items():
        print(f"  {name:10}{path}")


def _names(values: list[str] | None) -> list[str] | None:
    """From an option that may be repeated, or hold commas."""
    return [name.strip() for value in values for name in value.split(",")] if values else None
