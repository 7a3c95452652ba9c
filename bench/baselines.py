"""Every task's success under random actions, a hand controller, plain PPO and the expert.

`./run python bench/baselines.py --help`. Run it again to resume.
"""

from pathlib import Path
from typing import Annotated

import typer

import hand_controllers
from moonyard.tasks.registry import TaskSpec, tasks
from runs import cores, score, train

FEWER = {"traverse": 0.1, "excavate": 0.5}
"""The share of the episodes that is played of tasks whose episodes are long."""


def row(spec: TaskSpec, steps: int, episodes: int, out: Path) -> str:
    env, folder = spec.env_id, out / spec.name
    agents: dict[str, object] = {"random": "random", "hand": None, "ppo": None, "expert": "expert"}
    if hasattr(hand_controllers, spec.name):
        agents["hand"] = f"bench.hand_controllers:{spec.name}"
    if not spec.task.instruction:  # Stable-Baselines3 cannot read one.
        agents["ppo"] = train(env, folder / "run", steps, "--config", "mlp")
    count = round(episodes * FEWER.get(spec.name, 1))
    cells = (score(env, one, folder / k, count) if one else "" for k, one in agents.items())
    return f"| `{env.removeprefix('moonyard/')}` | {count} | {' | '.join(map(str, cells))} |"


def main(
    only: Annotated[list[str] | None, typer.Argument(help="Tasks, such as fly_v1.")] = None,
    steps: int = 500_000,
    episodes: int = 100,
    out: Path = Path("out/baselines"),
) -> None:
    chosen = [spec for spec in tasks() if not only or spec.name in only]
    print("| Environment | Episodes | Random | Hand controller | Plain PPO | Expert |")
    print("|---|---:|---|---|---|---|")
    with cores() as pool:
        for line in pool.map(lambda spec: row(spec, steps, episodes, out), chosen):
            print(line, flush=True)


if __name__ == "__main__":
    typer.run(main)
