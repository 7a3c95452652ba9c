"""Runs the expert in two ROS 2 instances in parallel, with new worlds and physics each episode."""

import sys
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
import typer

import moonyard
from moonyard.agents.rollout import play
from moonyard.cli.options import print_table, seeds
from moonyard.runtime.scratch import writing
from moonyard.runtime.signals import command
from moonyard_ros.demo.pictures import DemoEpisode, save_pictures

INSTANCES = 2
PHOTO_STEP = 80


def demo(
    episodes: Annotated[
        int, typer.Option(min=1, max=8, help="The number of episodes per instance.")
    ] = 3,
    seed: Annotated[int, typer.Option(help="The first seed. Each further episode adds 1.")] = 0,
    scenario: Annotated[str | None, typer.Option(help="A preset's name or a YAML file.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the output images.")] = Path("out/demo"),
) -> None:
    """Drive rovers over new lunar worlds in two namespaced ROS 2 instances."""
    numbers, stop = seeds(seed, INSTANCES * episodes), threading.Event()
    with writing(out, "Choose another folder."):
        out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        options: dict[str, Any] = {
            "engine": "ros",
            "scenario": scenario,
            "render_mode": "rgb_array",
        }
        envs = [
            stack.enter_context(gymnasium.make("moonyard/Navigate-v0", **options))
            for _ in range(INSTANCES)
        ]
        # Launch all instances before using any, so they start in parallel and are named in order.
        for env in envs:
            env.get_wrapper_attr("core").engine.start()
        pool = stack.enter_context(ThreadPoolExecutor(INSTANCES))
        stack.callback(stop.set)
        print(f"Starting {INSTANCES} instances, for {episodes} episodes each...", file=sys.stderr)
        jobs = [
            pool.submit(drive, env, numbers[index * episodes : (index + 1) * episodes], stop)
            for index, env in enumerate(envs)
        ]
        for job in wait(jobs, return_when=FIRST_EXCEPTION).done:
            job.result()
        rows = [job.result() for job in jobs]

    print_table(
        ("instance", "seed", "gravity", "friction", "seconds", "outcome"),
        (one.summary() for row in rows for one in row),
    )
    tracks, camera = save_pictures(rows, out)
    print(f"\nWorlds and tracks: {tracks}\nCamera view:       {camera}")


def drive(env: gymnasium.Env[Any, Any], numbers: range, stop: threading.Event) -> list[DemoEpisode]:
    """Run the expert for one episode per seed, and keep one camera image from the first episode."""
    inner: Any = env.unwrapped
    agent, drives = moonyard.make_agent("expert", env), []
    photos: list[np.ndarray] = []

    def watch() -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        due = len(inner.robot_episode.history) == PHOTO_STEP or inner.robot_episode.outcome
        if due and not photos:
            photos.append(inner.render())

    for number in numbers:
        rollout = play(env, agent, number, watch)
        instance = inner.core.engine.namespace
        drives.append(DemoEpisode(instance, inner.world, rollout, photos[0]))
        print(f"  {instance}, seed {number}: {rollout.outcome}", file=sys.stderr)
    return drives


def main() -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(demo)
    with command():
        app(prog_name="./run demo")


if __name__ == "__main__":
    main()
