"""How often the scripted agents reach the goal, on seeds that nothing was tuned on."""

from collections.abc import Iterator

import gymnasium

import moonyard
from moonyard.agents.rollout import play
from moonyard.runtime.workers.executor import Executor
from table import NAVIGATE, Row, at_least, at_most

SEEDS = range(500_000, 500_100)


class Driver:
    def __init__(self, engine: str, agent: str) -> None:
        self._env = gymnasium.make(NAVIGATE, engine=engine)
        self._agent = moonyard.make_agent(agent, self._env)

    def run(self, seed: int) -> bool:
        return play(self._env, self._agent, seed).outcome == "success"


def rows() -> Iterator[Row]:
    for engine in ("gazebo", "mujoco"):
        for agent, judge, bound in (("expert", at_least, 90), ("straight", at_most, 50)):
            successes = sum(Executor().map("success:Driver", (engine, agent), SEEDS, timeout=300))
            yield judge(f"{engine}, {agent}'s successes in {len(SEEDS)}", successes, bound)
