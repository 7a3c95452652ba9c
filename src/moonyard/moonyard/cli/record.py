import sys
from collections import Counter
from contextlib import closing, redirect_stdout
from functools import partial
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress, seed_jobs


def record(
    env: options.Env,
    out: seed_jobs.Out,
    agent: Annotated[
        str,
        typer.Option(help="An agent as for `moonyard run`, teleop (keys) or teleop-ros (topics)."),
    ] = "expert",
    episodes: Annotated[int, typer.Option(min=1, help="Total number of episodes to keep.")] = 100,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help="Also write minari, lerobot or mcap; may be repeated."),
    ] = None,
    successes: Annotated[
        bool, typer.Option("--successes", help="Keep only successful episodes.")
    ] = False,
    noise: Annotated[
        float, typer.Option(help="Standard deviation of the noise added to actions.")
    ] = 0.0,
    seed: seed_jobs.FirstSeed = 0,
    validation: seed_jobs.Share = 0.1,
    test: seed_jobs.Share = 0.1,
    engine: options.Engine = None,
    scenario: options.Scenario = None,
    robot: options.Robot = None,
    observations: Annotated[str | None, typer.Option(help="state (the default) or visual.")] = None,
    cameras: Annotated[
        list[str] | None,
        typer.Option(help="Cameras, such as body,scene or body_depth. Defaults to the task's."),
    ] = None,
    image_size: Annotated[
        int | None, typer.Option(help="Image width and height in pixels; usually 64.")
    ] = None,
    sensors: Annotated[
        list[str] | None, typer.Option(help="The robot's sensors, such as scan,imu.")
    ] = None,
    action_repeat: Annotated[
        int | None, typer.Option(help="Control steps for each action; usually 1.")
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Record an agent's episodes, or your own, as a dataset."""
    from moonyard.datasets import open_dataset
    from moonyard.datasets.formats import due, export
    from moonyard.datasets.recording.job import RecordJob
    from moonyard.datasets.recording.worker import RecordSettings
    from moonyard.datasets.splits import SplitFractions
    from moonyard.datasets.teleop.job import TeleopJob
    from moonyard.datasets.teleop.session import TELEOP_AGENTS

    asked = {"observations": observations, "cameras": _names(cameras), "image_size": image_size}
    asked |= {"sensors": _names(sensors), "action_repeat": action_repeat}
    senses = {name: value for name, value in asked.items() if value is not None}
    record_settings = RecordSettings(SplitFractions(validation, test), successes, noise)
    overrides = options.overrides(sets)
    with redirect_stdout(sys.stderr):  # Ray or the agent may print to standard output
        names = due(_names(formats) or (), out.expanduser())
        by_hand = agent in TELEOP_AGENTS
        recording = (TeleopJob if by_hand else RecordJob)(
            env,
            agent,
            seed,
            engine,
            robot,
            scenario,
            overrides,
            senses,
            record_settings,
            ray,
            workers,
        )
        with closing(recording.open_folder(out)) as dataset_folder:
            show = partial(seed_jobs.watch_dataset, "episodes", quiet=by_hand)
            errors = recording.run(dataset_folder, episodes, show)
            dataset, exports = open_dataset(dataset_folder.path), {}
            for name in names:
                watch = partial(progress.track, label=f"Writing {name}", total=len(dataset))
                exports[name] = str(export(name, dataset, recording, watch))
    summary: dict[str, Any] = {
        "path": str(dataset.path),
        "episodes": len(dataset),
        "steps": sum(entry.steps for entry in dataset.entries),
        "played": len(dataset_folder.log.lines),
        "outcomes": Counter(entry.outcome for entry in dataset.entries),
        "splits": dataset_folder.split_sizes(),
        "errors": errors,
        "formats": exports,
    }
    if as_json:
        options.print_json(summary)
        return
    print(
        f"{len(dataset)} episodes of {summary['played']} played, {summary['steps']:,} steps: {out}"
    )
    for name in ("outcomes", "splits"):
        print(f"  {name:10}{seed_jobs.listed(summary[name])}")
    for name, path in exports.items():
        print(f"  {name:10}{path}")


def _names(values: list[str] | None) -> list[str] | None:
    """Return the names given to an option that may be repeated or comma-separated."""
    return [name.strip() for value in values for name in value.split(",")] if values else None
