"""Prints the seconds of Navigate's step and reset, as JSON. soil.py also runs this on the first release."""

import json
import statistics

import gymnasium

from engines import REPEATS, SEEDS, expert_actions, timed_episode
from table import NAVIGATE

if __name__ == "__main__":
    times = {}
    for name in "mujoco", "gazebo":
        with gymnasium.make(NAVIGATE, engine=name) as env:
            drives = {seed: expert_actions(env, seed) for seed in SEEDS}
            tries = [
                [timed_episode(env, *drive) for _ in range(REPEATS)] for drive in drives.items()
            ]
        for index, kind in enumerate(("reset", "step")):
            best = (min(one[index] for one in own) for own in tries)
            times[f"{name} {kind}"] = statistics.median(best)
    print(json.dumps(times))
