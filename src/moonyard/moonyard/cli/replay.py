from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress
from moonyard.errors import MoonyardError


def replay(
    folder: Annotated[Path, typer.Argument(help="A folder written by `moonyard record`.")],
    seeds: Annotated[
        list[int] | None, typer.Option("--seed", help="Only this episode; may be repeated.")
    ] = None,
    engine: Annotated[str | None, typer.Option(help="Defaults to the recorded engine.")] = None,
    scenario: Annotated[
        str | None, typer.Option(help="Your copy of the scenario, if it names files or classes.")
    ] = None,
    robot: Annotated[
        str | None, typer.Option(help="Your copy of the robot, if it is not built in.")
    ] = None,
    env_name: Annotated[
        str | None, typer.Option("--env", help="The recorded task as module:id, if it is your own.")
    ] = None,
    sets: options.Sets = None,
    video: Annotated[Path | None, typer.Option(help="Save a video as .mp4 or .gif.")] = None,
    as_json: options.Json = False,
) -> None:
    """Replay recorded episodes from their seeds and actions, and check that they match."""
    from moonyard.datasets import open_dataset
    from moonyard.datasets.recording.replay import replay as check
    from moonyard.envs.video import recording_video
    from moonyard.tasks.registry import load_task

    dataset = open_dataset(folder)
    if env_name and load_task(env_name).env_id != dataset.env_id:
        raise MoonyardError(f"--env: {folder} is a recording of {dataset.env_id}. Name that task.")
    if seeds:
        for seed in set(seeds) - {entry.seed for entry in dataset.entries}:
            raise MoonyardError(
                f"--seed: {folder} has no episode {seed}. Its index.jsonl lists them."
            )
        dataset = replace(dataset, entries=tuple(e for e in dataset.entries if e.seed in seeds))
    if not dataset:
        raise MoonyardError(f"{folder}: has no episode yet. Repeat `moonyard record`.")
    changes = {"engine": engine, "scenario": scenario, "robot": robot}
    mode = "rgb_array" if video else None
    with ExitStack() as stack:
        env: Any = dataset.make_env(**changes, overrides=options.overrides(sets), render_mode=mode)
        env = stack.enter_context(env.unwrapped)
        watch = stack.enter_context(recording_video(env, video)) if video else lambda: None
        replays = [check(env, one, watch) for one in progress.track(dataset, "Replaying")]
    exact = sum(not replayed.difference for replayed in replays)
    if as_json:
        results = [replayed._asdict() for replayed in replays]
        options.print_json({"episodes": len(replays), "exact": exact, "results": results})
    else:
        if differing := [replayed for replayed in replays if replayed.difference]:
            options.print_table(
                ("seed", "steps", "outcome", "drift, m", "first difference"), differing
            )
        print(f"{exact} of {len(replays)} episodes replayed exactly.")
    if exact < len(replays):
        raise MoonyardError(
            f"{len(replays) - exact} episodes differ from the record. "
            "An exact replay needs the same engine, scenario, robot and build."
        )
