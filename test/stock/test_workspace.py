"""docs/getting-started/install.md's steps for a stock Jazzy, on a Python with Ubuntu 24.04's packages.

`./run test-py312` runs this. The steps that need ROS 2 itself are left out.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.processes import ROOT

pytestmark = pytest.mark.skipif(bool(find_spec("rclpy")), reason="./run test-py312 runs it")
NEED_ROS = ("source /opt/ros", "cd ~/ws", "rosdep", "ros2")
ENTER = "source .venv/bin/activate\nsource install/setup.bash\n"


def shell(script, folder):
    system = Path(sys.base_prefix, "bin")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{system}{os.pathsep}{os.defpath}"
    variables.pop("NUMBA_CACHE_DIR", None)
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def output(script, folder):
    result = shell(script, folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ws")
    ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for part in ("src/moonyard", "worlds"):
        shutil.copytree(ROOT / part, folder / "src/moonyard" / part, True, ignored)
    shutil.copy(ROOT / "requirements-jazzy.txt", folder / "src/moonyard")
    assert "7.4.4" in output("python3 -m coverage --version", folder)
    page = (ROOT / "docs/getting-started/install.md").read_text()
    steps = re.search(r"```sh\n(source /opt/ros.*?)```", page, re.S)[1].splitlines()
    output("\n".join(step for step in steps if not step.startswith(NEED_ROS)), folder)
    return folder


def test_an_episode_runs(workspace):
    report = output(f"{ENTER}moonyard run Navigate-v0 --json", workspace)
    assert json.loads(report)["success_rate"] == 1


def test_the_remedy_for_a_missing_extra_works_and_keeps_numpy(workspace):
    record = (
        f"{ENTER}moonyard record Navigate-v0 --episodes 1 --workers 1 --out recording --json "
        "--set task.time_limit=0.3 --observations visual "
        "--format mcap --format minari --format lerobot"
    )
    refusal = shell(record, workspace)
    assert refusal.returncode == 1
    output(refusal.stderr.partition("Run: ")[2], workspace)
    assert set(json.loads(output(record, workspace))["formats"]) == {"mcap", "minari", "lerobot"}
    perceive = "moonyard perceive moon_mare --worlds 1 --views 1 --width 32 --height 24 --out set"
    output(ENTER + perceive, workspace)
    assert (workspace / "set/annotations/instances_train.json").exists()
    assert (
        output(f"{ENTER}python -c 'import numpy; print(numpy.__version__)'", workspace)
        == "1.26.4\n"
    )
