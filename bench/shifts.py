"""What the shifted suites of Landing-v1 and Fly-v1 take away, measured without any trained policy.

`./run python bench/shifts.py --help`.
"""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import typer
from scipy.stats import sem

import moonyard
from moonyard.agents.rollout import play

PLACES = 2000


def safe_ground(env: Any, seed: int) -> float:
    """Return the share of a world on which the robot may land."""
    env.reset(seed=seed)
    criteria = env.robot_episode.task.site_criteria
    half = env.world.size / 2 - criteria.radius
    places = np.random.default_rng(seed).uniform(-half, half, (PLACES, 2))
    return float(np.mean(criteria.hazards(env.world, places) == ""))


def fuel_used(env: Any, seed: int) -> float:
    """Return the share of its fuel that the expert burns."""
    play(env, moonyard.make_agent("expert", env), seed)
    tank = env.robot.thrusters.tank(env.world.settings.physics.mass_scale)
    return float(1 - env.now.body.fuel / tank)


Measure = Callable[[Any, int], float]
ROWS: tuple[tuple[str, Measure, tuple[str, ...]], ...] = (
    ("Landing-v1", safe_ground, ("test", "test-terrain", "test-rocks")),
    ("Fly-v1", safe_ground, ("test", "test-terrain", "test-rocks")),
    ("Landing-v1", fuel_used, ("test", "test-gravity")),
)


def main(episodes: int = 50) -> None:
    for name, measure, suites in ROWS:
        for suite_name in suites:
            suite = moonyard.load_suite(name, suite_name)
            with gymnasium.make(
                f"moonyard/{name}", engine="mujoco", scenario=suite.scenario
            ) as env:
                shares = [100 * measure(env.unwrapped, seed) for seed in suite.seeds[:episodes]]
            figure = f"{np.mean(shares):.1f}% ± {1.96 * sem(shares):.1f}"
            print(f"| `{name}` | {measure.__name__} | `{suite_name}` | {figure} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
