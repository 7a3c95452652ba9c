"""The program that plays a plan's episodes, harms its own children, and prints what came of it.

Each line is a JSON object, whose keys say what it reports.
"""

import hashlib
import json
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import count
from random import Random
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import psutil

import moonyard
from leaks import sample
from moonyard import EngineError
from moonyard.engines.gazebo import process
from plans import Plan

TIMEOUT = 25.0
"""Seconds, in place of the minutes for which moonyard would wait on a stopped process."""
SAMPLES = 60
REPLAYS = 2
"""Episodes after each fault, to play again without any."""
ACTION = 0.5


class Played(NamedTuple):
    seed: int
    digest: str | None
    """The digest of the episode's observations, or None if the episode was lost."""
    steps: int = 0


def report(**line: Any) -> None:
    sys.stdout.write(f"{json.dumps(line)}\n")
    sys.stdout.flush()


def arguments(plan: Plan) -> dict[str, Any]:
    return {
        "id": f"moonyard/{plan.task}",
        "engine": plan.engine,
        "scenario": plan.scenario or None,
        "overrides": {"task.time_limit": plan.time_limit} if plan.time_limit else {},
    }


class Player:
    """Chooses one environment's actions, and digests the observations of each of its episodes."""

    def __init__(self, plan: Plan, env: Any) -> None:
        self._agent: Any = None
        self._hold = 1
        if plan.agent == "pretrained":  # A policy needs only observations, and so suits a vector.
            self._agent = moonyard.load_policy(plan.task)
            self._hold = self._agent.action_repeat
        elif plan.agent:
            self._agent = moonyard.make_agent(plan.agent, env)
        self._action = np.full(env.action_space.shape[-1], ACTION, np.float32)

    def begin(self, seed: int) -> None:
        self._seed, self._digest, self._steps = int(seed), hashlib.sha256(), 0
        if self._agent:
            self._agent.reset()

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        self._digest.update(observation.tobytes())
        if self._agent and self._steps % self._hold == 0:
            self._action = self._agent(observation)
        self._steps += 1
        return self._action

    def played(self, is_lost: bool = False) -> Played:
        """Return the episode, once its last observation has been passed in."""
        return Played(self._seed, None if is_lost else self._digest.hexdigest(), self._steps - 1)


def play(env: Any, player: Player, seed: int | None, begun: Callable[[], None]) -> Played:
    observation, info = env.reset(seed=seed)
    begun()
    player.begin(info["episode_seed"])
    action = player(observation)
    while "outcome" not in info:
        observation, *_, info = env.step(action)
        action = player(observation)
    return player.played()


def one_by_one(plan: Plan, first: int, begun: Callable[[], None]) -> Iterator[Played]:
    with gymnasium.make(**arguments(plan)) as env:
        player = Player(plan, env)
        for number in count():
            try:
                yield play(env, player, None if number else first, begun)
            except EngineError:
                yield Played(-1, None)


def side_by_side(plan: Plan, first: int, begun: Callable[[], None]) -> Iterator[Played]:
    timeout = {"timeout": TIMEOUT} if plan.stops else {}
    envs = gymnasium.make_vec(**arguments(plan), num_envs=plan.envs, workers=2, **timeout)
    with closing(envs):
        players = [Player(plan, envs) for _ in range(plan.envs)]
        observations, infos = envs.reset(seed=first)
        while True:
            actions = []
            for index, (player, observation) in enumerate(zip(players, observations, strict=True)):
                if "episode_seed" in infos and infos["_episode_seed"][index]:
                    player.begin(infos["episode_seed"][index])
                    begun()
                actions.append(player(observation))
                if "outcome" in infos and (outcome := infos["outcome"][index]):
                    yield player.played(is_lost=outcome == "worker_failed")
            observations, *_, infos = envs.step(np.array(actions))


class Saboteur:
    """Spreads a plan's faults over its episodes. A kill falls at any moment, a stop before a step."""

    def __init__(self, plan: Plan, rng: Random) -> None:
        signals = [signal.SIGKILL] * plan.kills + [signal.SIGSTOP] * plan.stops
        rng.shuffle(signals)
        gap = plan.episodes / (len(signals) + 1)
        self._due = deque(((k + rng.uniform(0.7, 1.3)) * gap, one) for k, one in enumerate(signals))
        self._rng, self._timer = rng, threading.Timer(0, self.close)
        self.finished = self.replays = 0
        self.duration = 0.3
        """The wall time of the latest episode, within which a kill falls."""

    def begun(self) -> None:
        if self._due and self._due[0][0] <= self.finished and not self._timer.is_alive():
            _, number = self._due.popleft()
            victim = self._rng.choice(psutil.Process().children(recursive=True))
            delay = self._rng.uniform(0, self.duration)
            if number == signal.SIGSTOP:
                self._strike(victim, number)
            else:
                self._timer = threading.Timer(delay, self._strike, (victim, number))
                self._timer.start()

    def close(self) -> None:
        """Cancel a kill that is still waiting."""
        self._timer.cancel()

    def _strike(self, victim: psutil.Process, number: signal.Signals) -> None:
        with suppress(psutil.NoSuchProcess):
            victim.send_signal(number)
            self.replays = REPLAYS
            report(fault=number.name)


def main(plan: Plan, seed: int) -> None:
    if plan.stops:
        process.TIMEOUT = TIMEOUT
    if plan.stops and plan.engine == "ros":
        from moonyard_ros.client import engine

        engine.STEP_TIMEOUT = TIMEOUT
    saboteur, suspects, last = Saboteur(plan, Random(seed)), {}, None
    source = side_by_side if plan.envs else one_by_one
    with closing(source(plan, seed, saboteur.begun)) as played:
        for episode, digest, steps in played:
            if digest is None:
                saboteur.replays = REPLAYS
                report(lost=episode)
                continue
            seconds = time.monotonic() - (last or time.monotonic())
            report(seconds=seconds, steps=steps)
            if seconds and not saboteur.replays:
                saboteur.duration = seconds
            saboteur.finished, last = saboteur.finished + 1, time.monotonic()
            if saboteur.replays:
                suspects[episode], saboteur.replays = digest, saboteur.replays - 1
            if not plan.kills and saboteur.finished % max(plan.episodes // SAMPLES, 1) == 0:
                report(sample=sample())
            if saboteur.finished == plan.episodes:
                saboteur.close()
                break
    if suspects:
        with gymnasium.make(**arguments(plan)) as env:
            player = Player(plan, env)
            for episode, digest in suspects.items():
                report(replay=[episode, play(env, player, episode, lambda: None).digest == digest])


if __name__ == "__main__":
    main(Plan(*json.loads(sys.argv[1])), int(sys.argv[2]))
