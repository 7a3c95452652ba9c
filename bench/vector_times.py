"""Times vector environments and new worlds on MuJoCo. training.py also runs it on the first release.

Each task is timed under its expert's recorded actions, which stand for the end of a training run,
and under random ones, which stand for its start. Resets are included.
"""

import json
import statistics
import sys
import time

import gymnasium
import numpy as np

import moonyard

ENVS, STEPS, FIRST_SEED, WORLDS = 16, 500, 200, 40


def expert_actions(name: str, seed: int) -> list[np.ndarray]:
    """Return the actions of consecutive episodes. A vector spends one step on each reset."""
    with gymnasium.make(name, engine="mujoco") as env:
        agent, actions = moonyard.make_agent("expert", env), []
        observation, info = env.reset(seed=seed)
        while len(actions) < STEPS:
            actions.append(agent(observation))
            if "outcome" in info:
                observation, info = env.reset()
                agent.reset()
            else:
                observation, *_, info = env.step(actions[-1])
    return actions


def step_times(name: str) -> dict[str, float]:
    """Return the seconds for one step of one environment, under each kind of action."""
    expert = np.stack([expert_actions(name, FIRST_SEED + k) for k in range(ENVS)], axis=1)
    random = np.random.default_rng(0).uniform(-1, 1, expert.shape)
    envs, times = gymnasium.make_vec(name, ENVS, engine="mujoco", workers=1), {}
    try:
        envs.reset(seed=0)  # This starts the worker, and loads the compiled code.
        envs.step(random[0])
        for kind, batches in ("expert", expert), ("random", random):
            started = time.perf_counter()
            envs.reset(seed=FIRST_SEED)
            for batch in batches:
                envs.step(batch)
            times[kind] = (time.perf_counter() - started) / (ENVS * STEPS)
    finally:
        envs.close()
    return times


def reset_time(name: str) -> float:
    """Return the median seconds for a new world, with its start, goal and first observation."""
    with gymnasium.make(name, engine="mujoco") as env:
        times = []
        for seed in range(FIRST_SEED, FIRST_SEED + WORLDS):
            started = time.perf_counter()
            env.reset(seed=seed)
            times.append(time.perf_counter() - started)
    return statistics.median(times)


if __name__ == "__main__":
    results = {}
    for task in sys.argv[1:]:
        own = step_times(f"moonyard/{task}") | {"reset": reset_time(f"moonyard/{task}")}
        results |= {f"{task} {kind}": seconds for kind, seconds in own.items()}
    print(json.dumps(results))
