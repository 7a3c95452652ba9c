"""How well a quadruped follows commands, and how it does in the rovers' tasks.

`./run python bench/legs.py --help`. Run it again to resume.
"""

from pathlib import Path

import numpy as np
import typer

from moonyard.evaluation.summary import describe, interval
from runs import cores, evaluate, failures

ENGINES = {"mujoco": 1, "gazebo": 0.25}
"""The share of the episodes that each engine plays."""
WORLDS = {"test": "moon_mare", "test-mars": "mars_plains"}
TASKS = ("Navigate-v0", "moon_mare"), ("Navigate-v0", "mars_plains"), ("Push-v0", "moon_depot")


def main(
    robot: str = "quadruped",
    policy: str = "pretrained",
    episodes: int = 200,
    out: Path = Path("out/legs"),
) -> None:
    def walk(agent: str, suite: str, engine: str, share: float) -> str:
        folder = out / f"{Path(agent).name}-{suite}-{engine}"
        options = "--robot", robot, "--suite", suite, "--engine", engine
        summary = evaluate("Walk-v0", agent, folder, round(share * episodes), *options)
        count, falls = summary["episodes"], summary["outcomes"].get("fell", 0)
        errors = [one["metrics"]["speed_error"] for one in summary["results"] if "metrics" in one]
        cells = (
            describe({"success_rate": falls / count, "interval": interval(falls, count)}),
            f"{np.mean(errors):.3f} ± {1.96 * np.std(errors) / len(errors) ** 0.5:.3f}",
            f"{summary['metrics']['turn_rate_error']:.2f}",
            describe(summary),
        )
        return f"| `{agent}` | `{WORLDS[suite]}` | {engine} | {count} | {' | '.join(cells)} |"

    def drive(env: str, world: str, engine: str, share: float) -> str:
        options = "--robot", robot, "--scenario", world, "--engine", engine
        folder, count = out / f"{env}-{world}-{engine}", round(share * episodes / 4)
        summary = evaluate(env, "expert", folder, count, *options)
        cells = str(summary["episodes"]), describe(summary), failures(summary)
        return f"| `{env}` | `{world}` | {engine} | {' | '.join(cells)} |"

    runs = [(policy, suite, *engine) for engine in ENGINES.items() for suite in WORLDS]
    runs += [("zero", suite, "mujoco", 0.25) for suite in WORLDS]
    with cores() as pool:
        walks = [pool.submit(walk, *run) for run in runs]
        drives = [
            pool.submit(drive, *task, *engine) for task in TASKS for engine in ENGINES.items()
        ]
        print(
            "| Agent | World | Engine | Episodes | Falls | Speed error | Turn rate error | Success |"
        )
        print("|---|---|---|---:|---|---|---|---|", *(job.result() for job in walks), sep="\n")
        print("\n| Task | World | Engine | Episodes | Success | Failures |")
        print("|---|---|---|---:|---|---|", *(job.result() for job in drives), sep="\n")


if __name__ == "__main__":
    typer.run(main)
