"""Checks a recording with LeRobot's own loader, from an environment that has it and no moonyard.

python test/support/lerobot_check.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from numpy.testing import assert_array_equal

folder = Path(sys.argv[1])
dataset = LeRobotDataset("moonyard/check", root=folder / "lerobot", video_backend="pyav")
for episode in dataset.meta.episodes:
    arrays = dict(np.load(folder / f"episodes/{episode['seed']:06d}.npz"))
    states = arrays.get("observations", arrays.get("observations.state"))
    assert episode["length"] == len(arrays["actions"])
    for step in range(episode["length"]):
        frame = dataset[episode["dataset_from_index"] + step]
        assert_array_equal(frame["observation.state"], states[step])
        assert_array_equal(frame["action"], arrays["actions"][step])
        assert frame["next.reward"] == np.float32(arrays["rewards"][step])
        assert frame["next.done"] == (step == episode["length"] - 1)
        assert frame["task"] == arrays.get("observations.instruction", episode["tasks"])[0]
        for key in dataset.meta.camera_keys:
            name = key.rpartition(".")[2]
            picture = (255 * frame[key].permute(1, 2, 0)).round()
            assert_array_equal(picture, arrays[f"observations.{name}_rgb"][step])
            assert_array_equal(
                frame[f"sensor.{name}_depth"], arrays[f"observations.{name}_depth"][step]
            )
print(f"{len(dataset)} frames of {dataset.num_episodes} episodes match.")
