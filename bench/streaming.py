"""The memory and step rate of a 5 km drive over streamed ground, and the time to start on it."""

import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from typing import Any

import gymnasium
import numpy as np
import psutil

import moonyard
from moonyard.state import Moment
from moonyard.tasks import Navigate
from moonyard.tasks.experts.route import RouteFollower
from moonyard.tasks.ground.hazard_map import HazardMap
from step_times import expert_actions, timed_episode
from table import NAVIGATE, Row, at_least, at_most, one_core

KILOMETRES, SEED, SCENARIO = 5, 1, "moon_mare"
TARGETS = {"mujoco": (1.0, 0.7), "gazebo": (1.5, 0.5)}
"""The most GB, and the least share of the small world's step rate."""
WINDOW, SAMPLE = 48.0, 250.0
"""The width of the driver's map, and the metres between samples of the memory and the baseline."""


class Endless(Navigate):
    """Navigate, with all its work at each step, which never ends."""

    def outcome(self, history: Sequence[Moment]) -> None:
        super().outcome(history)


def legs(env: Any) -> Iterator[tuple[float, int]]:
    """Drive towards the world's far side, and yield the seconds and steps of each SAMPLE metres."""
    own, overrides = env.unwrapped, {"terrain.size": 20_000}
    # The driver has a world of its own, so that it generates no tiles for the environment.
    world, robot = moonyard.generate(SCENARIO, SEED, overrides), own.robot
    start = own.now.body.pose.position[:2]
    way, seconds, steps, driven = -start / np.hypot(*start), 0.0, 0, 0.0
    while True:
        here = own.now.body.pose.position[:2]
        hazards = HazardMap.survey(world, robot, here, WINDOW)
        ahead = (hazards.x - here[0]) * way[0] + (hazards.y[:, None] - here[1]) * way[1]
        lengths = hazards.search(hazards.index(here), np.where(hazards.free, 1.0, 100.0))[0]
        iy, ix = np.unravel_index((ahead - lengths / 2).argmax(), ahead.shape)
        follower, goal = RouteFollower(robot, hazards), (hazards.x[ix], hazards.y[iy])
        for _ in range(200):
            action, before = follower.action(own.robot_episode.history, goal), own.now.body.pose
            started = time.perf_counter()
            env.step(action)
            seconds, steps = seconds + time.perf_counter() - started, steps + 1
            driven += float(np.linalg.norm(own.now.body.pose.position - before.position))
        if steps > 40 * SAMPLE / robot.drive.limits.speed:
            raise RuntimeError("the rover is stuck.")
        if driven > SAMPLE:
            yield seconds, steps
            seconds, steps, driven = 0.0, 0, driven - SAMPLE


def drive(engine: str) -> tuple[list[float], float]:
    """Return the GB after each leg, and the step rate over the small world's."""
    keys = {"terrain.size": 20_000, "task.type": "streaming:Endless"}
    small = gymnasium.make(NAVIGATE, engine=engine, scenario=SCENARIO)
    actions, this = expert_actions(small, SEED), psutil.Process()
    others = set(this.children(recursive=True))
    with small, gymnasium.make(NAVIGATE, engine=engine, scenario=SCENARIO, overrides=keys) as env:
        env.reset(seed=SEED)
        sizes, spent, baseline = [], 0.0, 0.0
        for _, (seconds, steps) in zip(
            range(round(1000 * KILOMETRES / SAMPLE)), legs(env), strict=False
        ):
            processes = {this, *this.children(recursive=True)} - others
            sizes.append(sum(one.memory_info().rss for one in processes) / 1e9)
            spent, baseline = (
                spent + seconds,
                baseline + steps * timed_episode(small, SEED, actions)[1],
            )
    return sizes, baseline / spent


def start_time(name: str, engine: str, size: float) -> float:
    with gymnasium.make(name, engine=engine, overrides={"terrain.size": size}) as env:
        rest = [np.zeros(env.action_space.shape or (), np.float32)] * 2
        times = []
        for seed in range(12):
            with suppress(moonyard.DrawError):  # A site of 1 km may lie wholly in shadow.
                times.append(timed_episode(env, seed, rest)[0])
        return statistics.median(times[1:])


def rows() -> Iterator[Row]:
    for engine, (most, share) in TARGETS.items():
        with one_core(), ProcessPoolExecutor(1, get_context("spawn")) as pool:
            sizes, rate = pool.submit(drive, engine).result()
        first = max(sizes[: round(1000 / SAMPLE)])
        yield at_most(f"{engine}, peak GB in {KILOMETRES} km", max(sizes), most)
        yield at_most(f"{engine}, that over the first kilometre's", max(sizes) / first, 1.05)
        yield at_least(f"{engine}, steps over the small world's", rate, share)
        for task in ("Navigate", "Traverse"):
            name = f"moonyard:moonyard/{task}-v0"
            near, far = (start_time(name, engine, size) for size in (1000, 10_000))
            yield at_most(f"{engine}, {task}'s reset on a 10 km site, s", far, 5)
            yield at_most(f"{engine}, that over a 1 km site's", far / near, 2)
