import shlex
import sys
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress


def train(
    context: typer.Context,
    env: options.Env,
    out: Annotated[Path, typer.Option(help="The run's folder. Repeat the command to resume.")],
    algorithm: Annotated[str, typer.Option(help="ppo or sac.")] = "ppo",
    steps: Annotated[
        int,
        typer.Option(
            min=1,
            help="Stop after this many control steps. With a config, --minutes lifts the default.",
        ),
    ] = 4_000_000,
    minutes: Annotated[
        float | None,
        typer.Option(
            min=0.01, help="Stop after this many minutes, if --steps does not come first."
        ),
    ] = None,
    curriculum: Annotated[
        str, typer.Option(help="none, difficulty, adr or plr; or YAML with that as its `type`.")
    ] = "none",
    levels: Annotated[
        int | None, typer.Option(min=1, help="Train on only this many worlds.")
    ] = None,
    seed: int = 0,
    engine: Annotated[str, typer.Option(help="mujoco, gazebo or ros.")] = "mujoco",
    scenario: options.Scenario = None,
    robot: options.Robot = None,
    envs: Annotated[
        int | None, typer.Option(min=1, help="Number of parallel environments.")
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(help="A YAML file of hyperparameters, or a shipped one's name, such as mlp."),
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Train a policy from scratch, on a new world every episode."""
    from moonyard.config import Document, yamltext
    from moonyard.errors import MoonyardError
    from moonyard.learning.rl.hyperparameters import load_hyperparameters, shipped_configs
    from moonyard.learning.rl.settings import TrainSettings, default_envs
    from moonyard.runtime.extras import require
    from moonyard.tasks.registry import load_task

    spec, algorithm = load_task(env), algorithm.lower()
    if config and algorithm != "ppo":
        raise MoonyardError("--config: holds PPO's hyperparameters. Leave out --algorithm.")
    if algorithm == "ppo" and spec.name in shipped_configs():
        config = config or spec.name
    chosen = load_hyperparameters(config) if config else None
    if chosen and scenario and (replaced := chosen.environment.overrides):
        warnings.warn(
            f"{config} replaces the scenario's {', '.join(replaced)} in training. To keep your own, "
            "use --set or another --config.",
            stacklevel=1,
        )
    if chosen and minutes and _is_default(context, "steps"):
        steps = sys.maxsize
    asked = {
        "env": spec.env_id,
        "algorithm": algorithm,
        "engine": engine,
        "seed": seed,
        "scenario": scenario,
        "robot": robot,
        "overrides": options.overrides(sets),
        "curriculum": yamltext.parse(curriculum, "--curriculum")[0],
        "levels": levels,
        "envs": envs or default_envs(algorithm, engine, chosen),
        "config": chosen,
    }
    if chosen and _is_default(context, "curriculum"):
        asked["curriculum"] = chosen.curriculum
    settings = Document("train").validate(TrainSettings, asked)
    for module in (
        "stable_baselines3",
        "tensorboard",
        *(("sb3_contrib", "onnx") if chosen else ()),
    ):
        require(module, "learn", "moonyard train")
    from moonyard.learning.rl import training

    budget = training.Budget(steps, 60 * (minutes or float("inf")))
    with redirect_stdout(sys.stderr), progress.meter(patience=0) as meter:
        report = partial(_report, meter)
        status = training.train(settings, budget, out, report, workers=workers, ray=ray)
    if chosen and chosen.imitation and status.done >= 1 and status.steps < chosen.imitation.steps:
        warnings.warn(
            f"PPO never ran, since imitation.steps is {chosen.imitation.steps:,}. Train for longer, "
            "or lower that in a --config of your own.",
            stacklevel=1,
        )
    policy = str(out / ("policy.onnx" if chosen else "policy.npz"))
    if as_json:
        options.print_json({"policy": policy, **status._asdict()})
    elif status.done < 1:
        print(f"Interrupted after {status.steps:,} steps, and saved. Repeat the command to resume.")
    else:
        print(f"Trained for {status.steps:,} steps in {status.seconds / 60:.1f} minutes. Score it:")
        words = ["moonyard", "evaluate", env, "--agent", policy, "--engine", engine]
        given = [("--robot", robot), ("--scenario", scenario), *(("--set", s) for s in sets or ())]
        words += [word for option, value in given if value for word in (option, value)]
        print(" ", shlex.join(words))
    if status.done < 1:
        raise typer.Exit(130)


def _is_default(context: typer.Context, option: str) -> bool:
    return context.get_parameter_source(option).name == "DEFAULT"  # type: ignore[union-attr]


def _report(meter: progress.Meter, status: Any) -> None:
    text = f"{status.steps:,} steps"
    if status.success_rate is not None:
        text += f", success {status.success_rate:.0%}, return {status.mean_return:.1f}"
    meter(text, status.done)
