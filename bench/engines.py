"""How fast the engines step and reset, on one core, against the tutorial baseline and a bare loop."""

import copy
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from statistics import median
from typing import Any

import gymnasium
import mujoco
import numpy as np

from moonyard.runtime.workers.process import ProcessWorker
from moonyard.state import DEFAULT_RATE
from step_times import SEEDS, STEPS, expert_actions, timed_episode
from table import NAVIGATE, Row, at_least, one_core

REPEATS = 3
BASELINE_SEEDS, BASELINE_STEPS = SEEDS[:3], 100


def bare_step(env: Any, seed: int, actions: list[np.ndarray]) -> float:
    """Seconds for `mj_step` alone to take the same steps, on the same model, from the same states."""
    env.reset(seed=seed)
    engine, total = env.unwrapped.core.engine, 0.0
    for action in actions:
        env.step(action)
        data = copy.copy(engine.data)
        mujoco.mj_forward(engine.model, data)  # warms the copy's memory
        started = time.perf_counter()
        mujoco.mj_step(engine.model, data, 10)
        total += time.perf_counter() - started
    return total / len(actions)


def baseline(env: Any, seed: int, actions: list[np.ndarray]) -> tuple[float, float]:
    """Seconds for a restart, and for each step."""
    env.reset(seed=seed)
    robot_episode = env.unwrapped.robot_episode
    commands = (
        np.array(actions[:BASELINE_STEPS])
        * (robot_episode.robot.drive.limits.speed, robot_episode.robot.drive.limits.turn_rate)
    ).tolist()
    with closing(ProcessWorker("the baseline", {"GZ_PARTITION": "{name}"})) as worker:
        worker.submit("build", "tutorial:Tutorial")
        worker.result(60)
        worker.submit(
            "measure", env.unwrapped.world, robot_episode.robot, robot_episode.task.start, commands
        )
        restart, rate = worker.result(300)
    return restart, 1 / rate


def rows() -> Iterator[Row]:
    times: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        stack.enter_context(one_core())
        envs = {
            name: stack.enter_context(gymnasium.make(NAVIGATE, engine=name))
            for name in ("gazebo", "mujoco")
        }
        # A bare loop has no soil, so it is compared with an environment on rigid ground.
        envs["rigid"] = stack.enter_context(
            gymnasium.make(NAVIGATE, engine="mujoco", overrides={"soil": None})
        )
        for seed in SEEDS:
            drives = {name: expert_actions(env, seed) for name, env in envs.items()}
            actions, tries = drives["mujoco"], defaultdict(list)
            for _ in range(REPEATS):  # in turns, and the best counts: a busy machine only slows
                for name, env in envs.items():
                    reset, step = timed_episode(env, seed, drives[name])
                    tries[f"{name} reset"].append(reset)
                    tries[name].append(step)
                tries["bare"].append(bare_step(envs["rigid"], seed, drives["rigid"]))
            for name, values in tries.items():
                times[name].append(min(values))
            if seed in BASELINE_SEEDS:
                restart, step = np.min(
                    [baseline(envs["mujoco"], seed, actions) for _ in range(REPEATS)], axis=0
                )
                times["restart"].append(restart)
                times["baseline"].append(step)

    def ratio(slow: str, fast: str) -> float:
        return median(a / b for a, b in zip(times[slow], times[fast], strict=False))

    for label, key in (
        ("Tutorial baseline", "baseline"),
        ("Gazebo", "gazebo"),
        ("MuJoCo", "mujoco"),
        ("Bare mj_step loop", "bare"),
    ):
        yield Row(f"{label}, times real time", 1 / DEFAULT_RATE / median(times[key]))
    for label, key in (
        ("Tutorial baseline", "restart"),
        ("Gazebo", "gazebo reset"),
        ("MuJoCo", "mujoco reset"),
    ):
        yield Row(f"{label}, ms to a new world", 1000 * median(times[key]))
    yield Row("Gazebo steps over the baseline's, at an equal step", ratio("baseline", "gazebo"))
    yield at_least("Baseline's restart over Gazebo's reset", ratio("restart", "gazebo reset"), 12)
    yield at_least(
        "MuJoCo steps over the bare loop's, on rigid ground", ratio("bare", "rigid"), 0.6
    )
    kept = 1 / (1 + ratio("mujoco reset", "mujoco") / STEPS)
    yield at_least(f"MuJoCo's rate kept with a new world every {STEPS} steps", kept, 0.65)
