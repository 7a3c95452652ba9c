"""The program that plays a plan's episodes, harms its own children, and prints what came of it.

Each line is a JSON object, whose one key says what it reports.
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
from typing import Any

import gymnasium
import numpy as np
import psutil

from leaks import sample
from moonyard import EngineError
from moonyard.engines.gazebo import process
from plans import STEPS, Plan

TIMEOUT = 25.0
"""Seconds, in place of the minutes for which moonyard would wait on a stopped process."""
SAMPLES = 60
REPLAYS = 2
"""Episodes after each fault, to play again without any."""
ACTION = 0.5

Played = tuple[int, str | None]
"""An episode's seed, and the digest of its observations unless it was lost."""


def report(**line: Any) -> None:
    sys.stdout.write(f"{json.dumps(line)}\n")
    sys.stdout.flush()


def arguments(plan: Plan) -> dict[str, Any]:
    return {
        "id": f"moonyard/{plan.task}-v0",
        "engine": plan.engine,
        "scenario": plan.scenario,
        "overrides": {"task.time_limit": STEPS / 10},
    }


def play(env: gymnasium.Env[Any, Any], seed: int | None, begun: Callable[[], None]) -> Played:
    observation, info = env.reset(seed=seed)
    begun()
    seed, digest = info["episode_seed"], hashlib.sha256(observation.tobytes())
    while "outcome" not in info:
        observation, *_, info = env.step(np.full(env.action_space.shape, ACTION, np.float32))
        digest.update(observation.tobytes())
    return seed, digest.hexdigest()


def one_by_one(plan: Plan, first: int, begun: Callable[[], None]) -> Iterator[Played]:
    with gymnasium.make(**arguments(plan)) as env:
        for number in count():
            try:
                yield play(env, None if number else first, begun)
            except EngineError:
                yield -1, None


def side_by_side(plan: Plan, first: int, begun: Callable[[], None]) -> Iterator[Played]:
    timeout = {"timeout": TIMEOUT} if plan.stops else {}
    envs = gymnasium.make_vec(**arguments(plan), num_envs=plan.envs, workers=2, **timeout)
    with closing(envs):
        (observations, infos), running = envs.reset(seed=first), {}
        while True:
            for index, observation in enumerate(observations):
                if "episode_seed" in infos and infos["_episode_seed"][index]:
                    running[index] = int(infos["episode_seed"][index]), hashlib.sha256()
                    begun()
                seed, digest = running[index]
                digest.update(observation.tobytes())
                if "outcome" in infos and (outcome := infos["outcome"][index]):
                    yield seed, None if outcome == "worker_failed" else digest.hexdigest()
            observations, *_, infos = envs.step(np.full(envs.action_space.shape, ACTION))


class Saboteur:
    """Spreads a plan's faults over its episodes. A kill falls at any moment, a stop before a step."""

    def __init__(self, plan: Plan, rng: Random) -> None:
        signals = [signal.SIGKILL] * plan.kills + [signal.SIGSTOP] * plan.stops
        rng.shuffle(signals)
        gap = plan.episodes / (len(signals) + 1)
        self._due = deque(((k + rng.uniform(0.7, 1.3)) * gap, one) for k, one in enumerate(signals))
        self._rng, self._timer = rng, threading.Thread()
        self.finished = self.replays = 0

    def begun(self) -> None:
        if self._due and self._due[0][0] <= self.finished and not self._timer.is_alive():
            _, number = self._due.popleft()
            victim = self._rng.choice(psutil.Process().children(recursive=True))
            delay = self._rng.uniform(0, 0.3)
            if number == signal.SIGSTOP:
                self._strike(victim, number)
            else:
                self._timer = threading.Timer(delay, self._strike, (victim, number))
                self._timer.start()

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
        for episode, digest in played:
            if digest is None:
                saboteur.replays = REPLAYS
                report(lost=episode)
                continue
            report(seconds=time.monotonic() - (last or time.monotonic()))
            saboteur.finished, last = saboteur.finished + 1, time.monotonic()
            if saboteur.replays:
                suspects[episode], saboteur.replays = digest, saboteur.replays - 1
            if not plan.kills and saboteur.finished % max(plan.episodes // SAMPLES, 1) == 0:
                report(sample=sample())
            if saboteur.finished == plan.episodes:
                break
    if suspects:
        with gymnasium.make(**arguments(plan)) as env:
            for episode, digest in suspects.items():
                report(replay=[episode, play(env, episode, lambda: None)[1] == digest])


if __name__ == "__main__":
    main(Plan(*json.loads(sys.argv[1])), int(sys.argv[2]))
