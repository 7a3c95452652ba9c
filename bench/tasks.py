"""The expert's and the random agent's successes at every task, on each engine, as Markdown.

`./run python bench/tasks.py --help`. It takes about an hour of one core.
"""

import sys
from collections import Counter
from typing import Annotated

import typer

from moonyard.evaluation.job import EvaluationJob

ROWS = [
    # The first of each task also has the random agent try.
    ("Navigate-v0", "rocker_bogie", "test-mars"),
    ("Navigate-v0", "rocker_bogie", "test"),
    ("Navigate-v1", "rover", "test"),
    ("Excavate-v0", "excavator", "test"),
    ("Excavate-v0", "excavator", "test-mars"),
    ("Fly-v0", "helicopter", "test"),
    ("Fly-v1", "helicopter", "test"),
    ("SampleCollection-v0", "arm", "test"),
    ("SampleCollection-v0", "arm", "test-mars"),
    ("PegInHole-v0", "arm", "test"),
    ("PegInHole-v0", "arm", "test-mars"),
    ("PegInHole-v0", "arm", "test-orbit"),
    ("DebrisCapture-v0", "station_arm", "test"),
    ("DebrisCapture-v0", "arm", "test"),
    ("Landing-v0", "lander", "test"),
    ("Landing-v0", "lander", "test-mars"),
    ("Landing-v1", "lander", "test"),
    ("Rendezvous-v0", "free_flyer", "test"),
]
ENGINES = ("gazebo", "mujoco")


def successes(job: EvaluationJob) -> str:
    outcomes = Counter(record.outcome for record in job.run())
    print(f"{job.title}, {job.robot}: {dict(outcomes)}", file=sys.stderr)
    return str(outcomes["success"])


def main(
    only: Annotated[list[str] | None, typer.Argument(help="Environments. Left out, all.")] = None,
    episodes: int = 50,
) -> None:
    columns = [(agent, engine) for agent in ("expert", "random") for engine in ENGINES]
    print("| Environment | Robot | Suite |", *(f"{agent}, {engine} |" for agent, engine in columns))
    print("|---" * (3 + len(columns)) + "|")
    seen = set()
    for env, robot, suite in (row for row in ROWS if not only or row[0] in only):
        cells = [
            ""
            if agent == "random" and env in seen
            else successes(EvaluationJob(env, agent, suite, episodes, engine, robot))
            for agent, engine in columns
        ]
        seen.add(env)
        print(f"| `{env}` | `{robot}` | `{suite}` |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    typer.run(main)
