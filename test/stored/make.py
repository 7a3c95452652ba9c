"""Write tiny examples of the stored formats into a new folder: `python make.py SET FOLDER`.

The set `v1` has the first release's formats, and `additions_v1` what the second added to them. The
folders beside this file are never written again. When a format changes, add a new folder.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from moonyard.agents.checkpoint import read_checkpoint, write_checkpoint
from moonyard.agents.student.weights import load_weights

SITE = "Navigate-v0 --engine mujoco --scenario sources/site.yaml --workers 1"
ADDITIONS = f"""
generate sources/site.yaml --seed 7 --out world
record {SITE} --robot sources/robot.yaml --agent zero --sensors imu,front --action-repeat 10 \
    --episodes 1 --out recording
perceive sources/site.yaml --env Navigate-v0 --baseline 0.2 --worlds 1 --views 1 --width 24 \
    --height 16 --min-area 1 --workers 1 --out perception
evaluate {SITE} --stack sources/stack.yaml --episodes 1 --out stack_evaluation
evaluate {SITE} --agent straight --episodes 1 --out evaluation
"""
NAVIGATE = "Navigate-v0 --engine mujoco --scenario sources/navigate.yaml"
COMMANDS = f"""
generate sources/world.yaml --seed 7 --out world
vary cubesat --settings sources/ranges.yaml --count 1 --seed 7 --no-cache --out variants
train {NAVIGATE} --steps 12800 --envs 8 --curriculum difficulty --workers 1 --out training
evaluate {NAVIGATE} --agent straight --episodes 2 --workers 1 --out evaluation
record {NAVIGATE} --agent straight --episodes 1 --action-repeat 10 --workers 1 --out recording \
    --format mcap
record Push-v0 --engine mujoco --scenario sources/push.yaml --agent expert --episodes 1 --workers 1 \
    --observations visual --cameras surround --image-size 8 --action-repeat 5 --out visual_recording
distill visual_recording --steps 4 --rounds 1 --episodes 1 --workers 1 --out distillation
record Push-v1 --engine mujoco --robot rover --set task.time_limit=0.6 --episodes 1 --workers 1 \
    --observations visual --cameras body_rgb --image-size 32 --action-repeat 3 --out cart_recording
distill cart_recording --steps 2 --rounds 1 --episodes 1 --workers 1 --out general_distillation
perceive sources/world.yaml --seed 7 --worlds 1 --views 1 --width 24 --height 16 --min-area 1 \
    --workers 1 --out perception
"""


def patterned(node):
    """With 0, 1/1024, ..., 6/1024 over and over for each large array, so that it packs small."""
    if isinstance(node, dict):
        return {key: patterned(value) for key, value in node.items()}
    if not isinstance(node, np.ndarray | torch.Tensor) or np.prod(node.shape) < 100:
        return node
    values = np.resize(np.arange(7, dtype=np.float32) / 1024, tuple(node.shape))
    return values if isinstance(node, np.ndarray) else torch.from_numpy(values)


def main(name, folder):
    shutil.copytree(Path(__file__).parent / name / "sources", folder / "sources")
    os.chdir(folder)
    for line in {"v1": COMMANDS, "additions_v1": ADDITIONS}[name].strip().splitlines():
        program = sys.executable, "-c", "from moonyard.cli import main; main()"
        subprocess.run([*program, *line.split()], check=True)
    shutil.rmtree("training/tensorboard", ignore_errors=True)  # It is named after this machine.
    for path in (
        "world/preview.png",
        *Path().glob("*/report.html"),
    ):  # Nothing reads these large files.
        os.remove(path)
    for path in Path().glob("*/manifest.json"):  # A recording names its robot's file.
        path.write_text(path.read_text().replace(f"{Path.cwd()}/", ""))
    for path in Path().glob("*/checkpoint.npz"):
        write_checkpoint(path, patterned(read_checkpoint(path)))
    for path in Path().glob("*/student.npz"):
        weights = load_weights(path)
        path.write_bytes(replace(weights, arrays=patterned(weights.arrays)).to_bytes())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
