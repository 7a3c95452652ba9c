"""What endless worlds, randomization and curricula are worth on Navigate-v1.

`./run python bench/generalization.py --help`. It prints three tables and draws a plot. Run it again
to resume.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import typer
import yaml

from runs import cores, rate, score, train

ENV, HERE = "Navigate-v1", Path(__file__).parent
WORLDS = 1, 10, 100, 1000, None
CURRICULA = {
    "none": "none",
    # The ceiling is the difficulty of `test`, and ADR can reach the full ranges in a short run.
    "difficulty": "{type: difficulty, ceiling: 0.5}",
    "adr": "{type: adr, trials: 4, step: 0.25}",
    "plr": "plr",
}
SHIFTED = "test-soil", "test-gravity"
PLOTTED = {"own": "Its own worlds", "test": "Held out", "gazebo": "Held out, on Gazebo"}

Scores = dict[str, np.ndarray]


class Training(NamedTuple):
    worlds: int | None = None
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


def run(training: Training, seed: int, steps: int, episodes: int, out: Path) -> Scores:
    """Train once, and return the successes in each evaluation."""
    folder = out / "-".join(map(str, (*training, seed)))
    own = "--scenario", training.scenario(seed, folder)
    options = "--config", HERE / "study.yaml", "--curriculum", CURRICULA[training.curriculum]
    policy = train(ENV, folder / "run", steps, *own, *options, "--seed", seed)
    own_worlds = episodes // 2, *own, "--suite", "validation"
    plans = {
        "own": (policy, *own_worlds),
        # This policy never trained on those worlds, so it shows how hard they happen to be.
        "reference": ("pretrained", *own_worlds),
        "test": (policy, episodes),
        "gazebo": (policy, episodes, "--engine", "gazebo"),
    }
    if not training.worlds and training.curriculum == "none":
        plans |= {suite: (policy, episodes // 2, "--suite", suite) for suite in SHIFTED}
    scores = {k: score(ENV, agent, folder / k, *rest) for k, (agent, *rest) in plans.items()}
    return scores | {"transfer": scores["gazebo"] - scores["test"]}


def estimate(runs: list[Scores], key: str) -> np.ndarray:
    """Return the mean in percent, and its 95% interval by resampling both the runs and episodes."""
    values, rng = 100 * np.array([scores[key] for scores in runs]), np.random.default_rng(0)
    rows, columns = (rng.integers(count, size=(5000, count)) for count in values.shape)
    means = np.nanmean(values[rows[:, :, None], columns[:, None]], (1, 2))
    return np.array([np.nanmean(values), *np.percentile(means, (2.5, 97.5))])


def cell(runs: list[Scores], key: str) -> str:
    form = "{:+.0f} ({:+.0f} to {:+.0f})" if key == "transfer" else "{:.0f}% ({:.0f}-{:.0f})"
    return form.format(*estimate(runs, key))


def print_table(heads: Iterable[str], rows: dict[str, list[str]]) -> None:
    lines = [list(heads), *([name, *cells] for name, cells in rows.items())]
    lines.insert(1, ["---"] * len(lines[0]))
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n")


def plot(results: dict[Training, list[Scores]], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 4), layout="constrained")
    for column, (key, label) in enumerate(PLOTTED.items()):
        means, *ends = np.transpose([estimate(runs, key) for runs in results.values()])
        x, colour = np.arange(len(means)) + 0.14 * (column - 1), f"C{column}"
        axes.errorbar(x, means, abs(ends - means), fmt="o", color=colour, capsize=3, label=label)
        axes.plot(x[: len(WORLDS)], means[: len(WORLDS)], color=colour)
        seeds = [[100 * np.nanmean(one[key]) for one in runs] for runs in results.values()]
        axes.plot(x, seeds, "x", color=colour, alpha=0.5, markersize=4)
    axes.plot([], [], "x", color="grey", markersize=4, label="One seed")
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
    trainings = [*map(Training, WORLDS), Training(is_randomized=False)]
    curricula = [Training(curriculum=name) for name in CURRICULA]
    wanted = [(one, seed) for seed in range(seeds) for one in trainings]
    with cores() as pool:
        keys = dict.fromkeys([*wanted, *((one, 0) for one in curricula)])
        jobs = {key: pool.submit(run, *key, steps, episodes, out) for key in keys}
        scores = {key: job.result() for key, job in jobs.items()}
    results = {one: [scores[one, seed] for seed in range(seeds)] for one in trainings}
    columns = {"reference": "`pretrained` on its worlds", **PLOTTED}
    columns["transfer"] = "Gazebo less MuJoCo, in points"
    rows = {one.name: [cell(runs, key) for key in columns] for one, runs in results.items()}
    print_table(["Worlds in training", *columns.values()], rows)
    rows = {one.name: [cell(results[one], key) for key in SHIFTED] for one in trainings[-2:]}
    print_table(["Worlds in training", *(f"`{suite}`" for suite in SHIFTED)], rows)
    rows = {
        f"`{one.curriculum}`": [rate(scores[one, 0][key]) for key in ("test", "gazebo")]
        for one in curricula
    }
    print_table(["Curriculum", PLOTTED["test"], PLOTTED["gazebo"]], rows)
    plot(results, out / "generalization.png")


if __name__ == "__main__":
    typer.run(main)
