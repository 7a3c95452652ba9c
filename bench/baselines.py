"""Every task's success under random actions, a hand controller, plain PPO and the expert.

`./run python bench/baselines.py --help`. Run it again to resume.
"""

import math
from pathlib import Path
from typing import Annotated

import typer

import hand_controllers
from moonyard.tasks.registry import TaskSpec, load_task, tasks
from runs import cores, rate, score, train

FEWER = {"traverse": 0.1, "excavate": 0.5}
"""The share of the episodes that is played of tasks whose episodes are long."""
FEWER_ENVS = {"traverse": 8}
"""PPO's parallel environments, for a task whose worlds are large."""


def row(spec: TaskSpec, steps: int, episodes: int, out: Path) -> str:
    env, folder = spec.env_id, out / spec.name
    agents: dict[str, object] = {"random": "random", "hand": None, "ppo": None, "expert": "expert"}
    if hasattr(hand_controllers, spec.name):
        agents["hand"] = f"bench.hand_controllers:{spec.name}"
    if not spec.task.instruction:  # Stable-Baselines3 cannot read one.
        envs = ("--envs", FEWER_ENVS[spec.name]) if spec.name in FEWER_ENVS else ()
        agents["ppo"] = train(env, folder / "run", steps, "--config", "mlp", *envs)
    count = math.ceil(episodes * FEWER.get(spec.name, 1))
    cells = (rate(score(env, one, folder / k, count)) if one else "" for k, one in agents.items())
    return f"| `{env.removeprefix('moonyard/')}` | {count} | {' | '.join(cells)} |"


def main(
    only: Annotated[list[str] | None, typer.Argument(help="Tasks, such as fly_v1.")] = None,
    steps: int = 500_000,
    episodes: int = 100,
    out: Path = Path("out/baselines"),
) -> None:
    chosen = list(map(load_task, only)) if only else [spec for spec in tasks() if spec.expert]
    print("| Environment | Episodes | Random | Hand controller | Plain PPO | Expert |")
    print("|---|---:|---|---|---|---|")
    with cores() as pool:
        for line in pool.map(lambda spec: row(spec, steps, episodes, out), chosen):
            print(line, flush=True)
    if load_task("navigate") in chosen:
        linear = score("Navigate-v0", "bench.linear_rule:drive", out / "navigate/linear", episodes)
        print(f"\nThe linear rule on Navigate-v0: {rate(linear)}")


if __name__ == "__main__":
    typer.run(main)
