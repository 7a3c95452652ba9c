import os
import sys
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import typer

from moonyard.cli import options, progress
from moonyard.errors import MoonyardError


def run(
    env: options.Env,
    agent: options.Agent = "expert",
    stack: options.Stack = None,
    engine: options.Engine = None,
    scenario: options.Scenario = None,
    suite: Annotated[str | None, typer.Option(help="Take the scenario from this suite.")] = None,
    robot: options.Robot = None,
    episodes: Annotated[int, typer.Option(min=1)] = 1,
    seed: Annotated[int, typer.Option(help="The first of consecutive episode seeds.")] = 0,
    video: Annotated[Path | None, typer.Option(help="Save a video as .mp4 or .gif.")] = None,
    view: Annotated[
        bool, typer.Option("--view", help="Watch in a web browser, in real time.")
    ] = False,
    save_scenario: Annotated[
        Path | None, typer.Option(help="Write the episode as a scenario file that you can edit.")
    ] = None,
    renderer: options.Renderer = "moonyard",
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Run an agent or a ROS 2 stack for some episodes, and report how each one ended."""
    from moonyard.agents import resolve_agent
    from moonyard.agents.rollout import play
    from moonyard.envs.live_view import LiveView
    from moonyard.envs.video import recording_video
    from moonyard.evaluation.job import load_stack
    from moonyard.evaluation.worker import finite
    from moonyard.runtime.extras import require_ros
    from moonyard.tasks.registry import load_task
    from moonyard.tasks.suites import suite_of

    if suite and scenario:
        raise MoonyardError("--suite: has a scenario of its own. Leave out --scenario.")
    if stack and agent != "expert":
        raise MoonyardError("--stack: drives instead of an agent. Leave out --agent.")
    if save_scenario and episodes > 1:
        raise MoonyardError("--save-scenario: writes one episode. Leave out --episodes.")
    if save_scenario and os.path.lexists(save_scenario):
        raise MoonyardError(f"{save_scenario}: exists. Choose another name.")
    loaded = load_stack(stack, engine) if stack else None
    spec = load_task(env)
    agent_factory = resolve_agent(agent, spec.task)
    seeds = options.seeds(seed, episodes)
    # The agent may print to standard output.
    with redirect_stdout(sys.stderr), ExitStack() as resources:
        environment = gymnasium.make(
            spec.env_id,
            engine=engine,
            scenario=suite_of(spec, suite).scenario if suite else scenario,
            robot=robot,
            overrides=options.overrides(sets),
            render_mode="rgb_array" if video else None,
            renderer=renderer,
            **agent_factory.senses,
        )
        resources.enter_context(environment)
        if loaded:
            live = require_ros("moonyard_ros.stack.runner", "--stack").live_player
            player = resources.enter_context(live(loaded, environment.unwrapped))
        else:
            player = partial(play, environment, agent_factory.bind(environment))
        watchers = []
        if video:
            watchers.append(resources.enter_context(recording_video(environment.unwrapped, video)))
        if view:
            watchers.append(resources.enter_context(closing(LiveView(environment))).show)

        def watch() -> None:
            for watcher in watchers:
                watcher()

        played = [player(one, watch) for one in progress.track(seeds, "Playing")]
        if save_scenario:
            _save_scenario(save_scenario, environment.unwrapped, seed)
    shown = list(played[0].metrics)[:2]  # A terminal has no room for more.
    rows = [
        {
            "seed": rollout.seed,
            "gravity": rollout.parameters["physics.gravity"],
            "friction": rollout.parameters["physics.friction"],
            "seconds": rollout.duration,
            "return": rollout.total_reward,
            **({"metrics": finite(rollout.metrics)} if as_json and rollout.metrics else {}),
            **({} if as_json else {k: rollout.metrics.get(k, "") for k in shown}),
            "outcome": rollout.outcome,
        }
        for rollout in played
    ]
    successes = sum(rollout.outcome == "success" for rollout in played)
    if as_json:
        options.print_json(
            {"success_rate": successes / episodes, "episodes": episodes, "results": rows}
        )
    else:
        options.print_table(list(rows[0]), (row.values() for row in rows))
        print(f"{successes} of {episodes} succeeded." + (f" Video: {video}" if video else ""))


def _save_scenario(path: Path, env: Any, seed: int) -> None:
    from moonyard.evaluation.search.trials import DrawnScenario
    from moonyard.storage.folders import replace_file
    from moonyard.world.scenario import episode_text

    tree = DrawnScenario.draw(env.core.scenario, seed).tree | env.robot_episode.task.start_and_goal
    comment = f"An episode of {env.core.spec.reference}. Run it with --scenario and --seed {seed}."
    replace_file(path, episode_text(tree, comment).encode())
