"""The expert's held-out traverses, with and without regard for its battery, as Markdown.

`./run python bench/traverse.py --help`. It takes about 25 minutes of one core.
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import gymnasium
import numpy as np
import typer

import moonyard
from moonyard.agents.rollout import play
from moonyard.tasks.built_in.traverse.expert import TraverseExpert


def episode(engine: str, heeds_battery: bool, index: int) -> tuple[str, float, float]:
    TraverseExpert.heeds_battery, suite = heeds_battery, moonyard.load_suite("Traverse-v0")
    with gymnasium.make("moonyard/Traverse-v0", engine=engine, scenario=suite.scenario) as env:
        rollout = play(env, moonyard.make_agent("expert", env), suite.seeds[index])
    return rollout.outcome, rollout.metrics["distance"], rollout.duration / 60


def main(episodes: int = 40, engine: str = "mujoco", workers: int = 2) -> None:
    print("| Expert | Outcomes | Metres | Simulated minutes |\n|---|---|---|---|")
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for name, heeds_battery in ("As it is", True), ("Ignoring the battery", False):
            results = pool.map(partial(episode, engine, heeds_battery), range(episodes))
            outcomes, *figures = zip(*results, strict=True)
            counts = ", ".join(f"{count} {word}" for word, count in Counter(outcomes).most_common())
            spans = (
                f"{min(one):,.0f} to {max(one):,.0f}, median {np.median(one):,.0f}"
                for one in figures
            )
            print(f"| {name} | {counts} |", *(f"{span} |" for span in spans), flush=True)


if __name__ == "__main__":
    typer.run(main)
