import math
from contextlib import closing

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import moonyard
from moonyard.envs import EpisodeLoop
from moonyard.tasks.built_in.navigate.task import Navigate
from support.marks import without_warnings
from support.scenes import ROVER, flat, rover

BRIEF = {"task.time_limit": 2}


@without_warnings
def test_pettingzoos_api_test_passes():
    with closing(moonyard.parallel_env(robots=3, overrides=BRIEF, sensors=["scan"])) as env:
        parallel_api_test(env, num_cycles=30)


def test_pettingzoos_seed_test_passes():
    parallel_seed_test(lambda: moonyard.parallel_env(robots=2, overrides=BRIEF), num_cycles=10)


def test_experts_reach_their_own_goals_and_leave_one_by_one():
    with closing(moonyard.parallel_env(robots=3, scenario="flat")) as env:
        observations, infos = env.reset(seed=0)
        places = [info[key][:2] for info in infos.values() for key in ("position", "goal")]
        assert min(math.dist(a, b) for k, a in enumerate(places) for b in places[:k]) > 2
        agents = {name: moonyard.make_agent("expert", env, robot=name) for name in env.agents}
        outcomes, counts = {}, set()
        while env.agents:
            observations, _, _, _, infos = env.step(
                {name: agents[name](observations[name]) for name in env.agents}
            )
            outcomes |= {name: info["outcome"] for name, info in infos.items() if "outcome" in info}
            counts.add(len(env.agents))
    assert outcomes == dict.fromkeys(("robot0", "robot1", "robot2"), "success")
    assert counts == {0, 1, 2, 3}


def test_robots_see_and_collide_with_each_other(engine):
    world = flat()
    starts = [rover(world, -1.5).pose, rover(world, 1.5, heading=math.pi).pose]
    episode = EpisodeLoop(engine, world, ROVER, Navigate, ["a", "b"], starts)
    a, b = episode.robot_episodes.values()
    ranges = a.sensors.returns("scan", [a.now], a.now.time).ranges
    assert ranges[90] == pytest.approx(3 - 0.33 - 0.31, abs=0.02)
    assert a.observe()[11:].max() > 0.3

    for _ in range(60):
        episode.advance(dict.fromkeys("ab", ROVER.command(0.4, 0)))
    assert (a.outcome, b.outcome) == ("collision", "collision")
    assert (
        np.subtract(b.body.pose.position, a.body.pose.position)[0] > 0.4
    )  # they did not pass through
