"""How soon `moonyard search` finds each planted bug, and how small its shrunk cases are.

`./run python bench/failures.py --help`. Run it again to resume.

A failure counts only if the expert solves its world, and the same driver without the bug does too.
"""

import cmath
import json
import math
import os
import statistics
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import typer

from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.search import features
from moonyard.evaluation.search.folder import SearchFolder
from moonyard.evaluation.search.proposals import Proposer
from moonyard.evaluation.search.runner import trial_pool
from moonyard.evaluation.search.search import search
from moonyard.evaluation.search.shrink import RERUNS, Shrinker
from moonyard.evaluation.search.trials import EXPERT, DrawnScenario, Trial, TrialResult, TrialWorker

PLANTED = Path(__file__).parent.absolute() / "planted"
MOST_SEARCHED = 300
RANDOM, SEARCH = 1000, 11
"""The first seeds. The drivers and the search were tuned on lower ones."""


def rocks(shrinker: Shrinker) -> list[tuple[float, float]]:
    """Return each rock's height, and how far it is to the left of the robot at the end."""
    x, y, heading = shrinker.result.track[-1]
    turn, world = cmath.exp(-1j * math.radians(heading)), features.world_of(shrinker.episode)
    return [(k["exposed"], (complex(k["x"] - x, k["y"] - y) * turn).imag) for k in world.rocks]


def is_goal_behind(shrinker: Shrinker) -> bool:
    (x, y, heading), goal = shrinker.result.track[-1], shrinker.episode.tree["goal"]
    return math.cos(math.atan2(goal["y"] - y, goal["x"] - x) - math.radians(heading)) < -0.99


BUGS: dict[str, Callable[[Shrinker], bool]] = {
    "drivers:BlindLeft": lambda one: any(tall > 0.08 and left > 0 for tall, left in rocks(one)),
    "drivers:SlipStop": lambda one: (
        one.episode.tree["physics"]["friction"] < 0.55 and "slope" in one.episode.tree["terrain"]
    ),
    "drivers:HighGain": lambda one: one.episode.tree.get("delay", {}).get("observation", 0) > 2,
    "drivers:GoalBehind": is_goal_behind,
    "low_rocks.yaml": lambda one: any(0.08 < tall < 0.115 for tall, _ in rocks(one)),
}
"""For each driver, whether a shrunk case holds the planted cause."""


def job_of(driver: str) -> EvaluationJob:
    is_stack = driver.endswith(".yaml")
    options: dict[str, Any] = {"engine": "mujoco", "scenario": "site.yaml", "workers": 1}
    return EvaluationJob("Navigate-v0", driver, is_stack=is_stack, **options)


def remembered(path: Path, measure: Callable[..., dict[str, Any]], *arguments: Any) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(*arguments)))
    return json.loads(path.read_text())


def main(
    driver: list[str] = list(BUGS),  # noqa: B006
    random_episodes: int = 500,
    seeds: int = 5,
    out: Path = Path("out/failures"),
) -> None:
    out = out.absolute()
    os.chdir(PLANTED)
    sound_job = job_of("drivers:Sound")
    sound = TrialWorker(sound_job.env_factory, sound_job.agent_factory)

    def is_planted(episode: DrawnScenario, result: TrialResult) -> bool:
        return bool(result.is_solvable) and sound.run(Trial([episode])).outcome == "success"

    def sample(job: EvaluationJob, pool: Any) -> dict[str, Any]:
        episodes = (
            DrawnScenario.draw(job.core.scenario, RANDOM + k) for k in range(random_episodes)
        )
        played = list(pool.run(Trial([one], solver=EXPERT) for one in episodes))
        return {
            "episodes": len(played),
            "successes": sum(result.outcome == "success" for _, result in played),
            "planted": sum(is_planted(trial.candidates[0], result) for trial, result in played),
        }

    def find(job: EvaluationJob, pool: Any, seed: int, path: Path) -> dict[str, Any]:
        proposer = Proposer(job.core.scenario, job.core.robot, seed)
        with closing(SearchFolder(path, job, seed)) as folder:
            points = chain(folder.points, search(proposer, pool, folder, MOST_SEARCHED, EXPERT))
            for point in points:
                if is_planted(episode := proposer.episode(point), point.result):
                    break
            else:
                return {"searched": math.inf}
            plain = features.usual_values(job.core.scenario)
            shrinker = Shrinker(pool, folder, job.core.robot, plain, lambda _: None)
            if shrinker.begin(episode, [EXPERT], point.result.outcome):
                shrinker.shrink()
        tree = shrinker.episode.tree
        is_listed = not any(features.is_generated(tree, kind) for kind in features.KINDS)
        return {
            "searched": point.episode + 1,
            "is_refined": point.parent is not None,
            "objects": len(features.things(tree)) if is_listed else math.inf,
            "parameters": len(features.unusual(tree, plain)),
            "has_cause": bool(shrinker.result.track and BUGS[job.agent](shrinker)),
            "shrinking": shrinker.episodes + RERUNS + 2,
            "scenario": tree,
        }

    print(
        "| Driver | Passes | Bug's rate | Random | Search | Objects | Parameters | Cause | Shrinking |"
    )
    print("|---|---:|---:|---:|---|---|---|---|---|")
    for name in driver:
        job, folder = job_of(name), out / name.removeprefix("drivers:").removesuffix(".yaml")
        with trial_pool(job) as pool:
            random = remembered(folder / "random.json", sample, job, pool)
            runs = [
                remembered(folder / f"{seed}.json", find, job, pool, seed, folder / str(seed))
                for seed in range(SEARCH, SEARCH + seeds)
            ]
        if runs:
            print(f"| `{name}` | {' | '.join(cells(random, runs))} |", flush=True)


def cells(random: dict[str, int], runs: list[dict[str, Any]]) -> list[str]:
    def spread(key: str) -> str:
        values = [run[key] for run in runs if key in run] or [math.nan]
        return f"{statistics.median(values):g} ({min(values):g}-{max(values):g})"

    rate = random["planted"] / random["episodes"]
    return [
        f"{random['successes'] / random['episodes']:.1%}",
        f"{random['planted']} of {random['episodes']}",
        f"{math.ceil(math.log(0.5) / math.log(1 - rate))}" if rate else "none found",
        *map(spread, ("searched", "objects", "parameters")),
        f"{sum(run.get('has_cause', False) for run in runs)} of {len(runs)}",
        spread("shrinking"),
    ]


if __name__ == "__main__":
    typer.run(main)
