"""What endless worlds, randomization and curricula are worth on Navigate-v1.

`./run python bench/generalization.py --help`. It prints two tables and draws a plot. Run it again to
resume.
"""

from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import typer
import yaml

from moonyard.evaluation.summary import interval
from runs import Count, cores, score, train

ENV, HERE = "Navigate-v1", Path(__file__).parent
WORLDS = 1, 10, 100, 1000, None
CURRICULA = "difficulty", "adr", "plr"
COLUMNS = "Its own worlds", "Held out", "Held out, on Gazebo"


class Training(NamedTuple):
    worlds: int | None
    is_randomized: bool = True
    curriculum: str = "none"

    @property
    def name(self) -> str:
        worlds = f"{self.worlds:,}" if self.worlds else "Endless"
        return worlds + ", not randomized" * (not self.is_randomized)

    def scenario(self, seed: int, folder: Path) -> Path:
        """Write the scenario. Only the ground is fixed, so starts and goals are new every time."""
        base = "moon_crater_field" if self.is_randomized else str(HERE.absolute() / "nominal.yaml")
        keys: dict[str, object] = {"extends": base}
        if self.worlds:
            keys["terrain"] = {"seed": {"choice": [10_000 * seed + k for k in range(self.worlds)]}}
        folder.mkdir(parents=True, exist_ok=True)
        (path := folder.absolute() / "scenario.yaml").write_text(yaml.safe_dump(keys))
        return path


def run(training: Training, seed: int, steps: int, episodes: int, out: Path) -> list[Count]:
    """Train once, and return the count of each of COLUMNS."""
    folder = out / "-".join(map(str, (*training, seed)))
    own = "--scenario", training.scenario(seed, folder)
    options = "--config", HERE / "study.yaml", "--curriculum", training.curriculum, "--seed", seed
    policy = train(ENV, folder / "run", steps, *own, *options)
    return [
        score(ENV, policy, folder / "own", episodes // 2, *own, "--suite", "validation"),
        score(ENV, policy, folder / "test", episodes),
        score(ENV, policy, folder / "gazebo", episodes // 4, "--engine", "gazebo"),
    ]


def cell(counts: list[Count]) -> str:
    each = ", ".join(f"{count.percent:.0f}" for count in counts)
    return f"{Count.total(counts)}" + f"; {each}" * (len(counts) > 1)


def plot(results: dict[Training, list[list[Count]]], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 4), layout="constrained")
    for column, label in enumerate(COLUMNS):
        seeds = [[one[column] for one in runs] for runs in results.values()]
        totals, x = list(map(Count.total, seeds)), np.arange(len(seeds)) + 0.12 * (column - 1)
        rates = np.array([total.percent for total in totals])
        errors = abs(100 * np.array([interval(*total) for total in totals]).T - rates)
        colour = f"C{column}"
        axes.errorbar(x, rates, errors, fmt="o", color=colour, capsize=3, label=label)
        axes.plot(x[: len(WORLDS)], rates[: len(WORLDS)], color=colour)
        axes.plot(x, [[one.percent for one in own] for own in seeds], "_", color=colour, alpha=0.5)
    axes.set_xticks(range(len(results)), [one.name.replace(", n", ",\nn") for one in results])
    axes.set(xlabel="Worlds in training", ylabel="Goals reached (%)", ylim=(0, 100))
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def main(
    steps: int = 1_000_000,
    seeds: int = 3,
    episodes: int = 200,
    out: Path = Path("out/generalization"),
) -> None:
    trainings = [*map(Training, WORLDS), Training(None, False)]
    with cores() as pool:
        jobs = {
            (one, seed): pool.submit(run, one, seed, steps, episodes, out)
            for seed in range(seeds)
            for one in trainings
        }
        curricula = {
            name: pool.submit(run, Training(None, True, name), 0, steps, episodes, out)
            for name in CURRICULA
        }
    results = {one: [jobs[one, seed].result() for seed in range(seeds)] for one in trainings}
    print("| Worlds in training |", " | ".join(COLUMNS), "|\n|---|---|---|---|")
    for one, runs in results.items():
        print(f"| {one.name} |", " | ".join(cell(list(k)) for k in zip(*runs, strict=True)), "|")
    print("\n| Curriculum |", " | ".join(COLUMNS[1:]), "|\n|---|---|---|")
    for name, job in {"none": jobs[Training(None), 0], **curricula}.items():
        print(f"| `{name}` |", " | ".join(map(str, job.result()[1:])), "|")
    plot(results, out / "generalization.png")


if __name__ == "__main__":
    typer.run(main)
