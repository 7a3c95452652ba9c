"""Push's figures: the expert, and a student beside its control. Run it again to resume.

./run python bench/language.py [--student PATH] [--episodes N] [--out DIR]
"""

import json
import subprocess
from pathlib import Path

import typer

from moonyard.evaluation.summary import describe

CONTROL = "--set", "task.misleading=true"
EVALUATIONS = (
    ("test", "mujoco"),
    ("test-wordings", "mujoco"),
    ("test-pairs", "mujoco"),
    ("test", "gazebo"),
)


def score(out: Path, agent: str, suite: str, engine: str, episodes: int, *more: str) -> str:
    folder = out / "-".join([Path(agent).name, suite, engine, *more])
    options = {
        "agent": agent,
        "suite": suite,
        "engine": engine,
        "episodes": episodes,
        "out": folder,
    }
    words = [word for key, value in options.items() for word in (f"--{key}", str(value))]
    command = ["moonyard", "evaluate", "Push-v0", *words, *more, "--json"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    outcomes = result["outcomes"] | ({"error": result["errors"]} if result["errors"] else {})
    failures = [f"{count} {name}" for name, count in outcomes.items() if name != "success"]
    return f"{result['episodes']} | {describe(result)} | {', '.join(failures)}"


def main(student: str = "student", episodes: int = 200, out: Path = Path("out/language")) -> None:
    """Gazebo plays half as many episodes, and each control half as many as its student."""
    print("| Agent | Suite | Engine | Episodes | Success | Failures |\n|---|---|---|---:|---|---|")
    for suite, engine in EVALUATIONS:
        count = episodes if engine == "mujoco" else episodes // 2
        runs = {"student": (student, count), "control": (student, count // 2, *CONTROL)}
        runs |= {"expert": ("expert", count)} if suite == "test" else {}
        for name, (agent, *rest) in runs.items():
            cells = score(out, agent, suite, engine, *rest)
            print(f"| {name} | `{suite}` | {engine} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
