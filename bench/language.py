"""The scores of a Push task's expert, and of a student beside its control.

`./run python bench/language.py --help`. Run it again to resume.
"""

from pathlib import Path
from typing import Annotated

import typer

from moonyard.evaluation.summary import describe
from moonyard.tasks.registry import load_task
from runs import cores, evaluate, failures

Row = tuple[str, str, str, float]
"""The agent, the suite, the simulator, and the share of the episodes that is played."""

SIMULATORS = {
    "MuJoCo": (),
    "Gazebo": ("--engine", "gazebo"),
    "Gazebo with its cameras": ("--engine", "gazebo", "--renderer", "gazebo"),
}


def rows(env: str) -> list[Row]:
    suites = [name for name in load_task(env).suites if name != "validation"]
    found = [("expert", "test", "MuJoCo", 1), ("expert", "test", "Gazebo", 0.25)]
    for suite in suites:
        found += [("student", suite, "MuJoCo", 1), ("control", suite, "MuJoCo", 0.5)]
    found.append(("student", "test", "Gazebo", 0.25))
    if env.endswith("-v1"):  # Gazebo has no panoramic camera.
        found.append(("student", "test", "Gazebo with its cameras", 0.25))
    return found


def main(
    env: Annotated[str, typer.Argument()] = "Push-v1",
    student: str = "student",
    episodes: int = 200,
    out: Path = Path("out/language"),
) -> None:
    def line(row: Row) -> str:
        name, suite, simulator, share = row
        agent = "expert" if name == "expert" else student
        options = "--suite", suite, *SIMULATORS[simulator]
        options += ("--set", "task.misleading=true") if name == "control" else ()
        folder = out / env / Path(agent).name / "-".join([name, suite, *simulator.split()])
        summary = evaluate(env, agent, folder, round(share * episodes), *options)
        cells = summary["episodes"], describe(summary), failures(summary)
        return " | ".join(map(str, ["", name.title(), f"`{suite}`", simulator, *cells, ""])).strip()

    print(
        "| Agent | Suite | Simulator | Episodes | Success | Failures |\n|---|---|---|---:|---|---|"
    )
    with cores() as pool:
        for text in pool.map(line, rows(env)):
            print(text, flush=True)


if __name__ == "__main__":
    typer.run(main)
