"""Installed by pip alone, outside the checkout, with no ROS, Gazebo or conda in sight."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.processes import ROOT

PROGRAM = """
import sys, moonyard
assert not {"numba", "scipy", "trimesh", "mujoco", "torch", "ray"} & set(sys.modules)
import gymnasium
for _ in range(2):
    with gymnasium.make("moonyard:moonyard/Navigate-v0", scenario="moon_mare") as env:
        env.reset(seed=1)
        print(env.step(env.action_space.sample())[0].shape)
"""


def run(*command, **options):
    foreign = ("PYTHON", "AMENT", "COLCON", "CONDA", "CMAKE", "GZ_", "ROS_", "LD_LIBRARY")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    variables["PATH"] = os.defpath + os.pathsep + os.path.dirname(shutil.which("git"))
    result = subprocess.run(
        list(map(str, command)), env=variables, capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("src/moonyard", "worlds"):
        shutil.copytree(
            ROOT / name,
            folder / name,
            symlinks=True,
            ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"),
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    identity = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@moonyard.example",
        "-c",
        "commit.gpgsign=false",
    )
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def venv(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    run(folder / "bin/pip", "install", "--no-compile", *folder.glob("moonyard-*.whl"))
    return folder


def test_a_wheel_generates_runs_and_makes_environments(venv, tmp_path):
    run(venv / "bin/moonyard", "generate", "mars_plains", "--out", "world", cwd=tmp_path)
    assert (tmp_path / "world/world.sdf").exists()
    report = run(venv / "bin/moonyard", "run", "Navigate-v0", "--json", cwd=tmp_path)
    assert json.loads(report.stdout)["success_rate"] == 1
    scored = "evaluate", "Navigate-v0", "--agent", "pretrained", "--episodes", "1", "--out", "score"
    assert "Episodes scored" in run(venv / "bin/moonyard", *scored, cwd=tmp_path).stdout
    made = run(venv / "bin/python", "-c", PROGRAM, cwd=tmp_path)
    assert made.stdout == "(266,)\n" * 2
    assert made.stderr.count("using engine 'mujoco'") == 1


def test_doctor_says_what_works_and_how_to_fix_the_rest(venv, tmp_path):
    checks = json.loads(run(venv / "bin/moonyard", "doctor", "--json", cwd=tmp_path).stdout)[
        "checks"
    ]
    assert [check["check"] for check in checks if check["ok"]] == ["mujoco", "mujoco rendering"]
    assert all(check["remedy"] for check in checks if not check["ok"])
    assert (
        "not installed" in next(check for check in checks if check["check"] == "gazebo")["detail"]
    )


def test_a_git_url_installs_the_same_files(venv, repository, tmp_path):
    def files():
        package = next(venv.glob("lib/*/site-packages/moonyard"))
        return {
            path: path.read_bytes()
            for path in package.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
        }

    from_wheel = files()
    run(venv / "bin/pip", "uninstall", "--yes", "moonyard")
    run(venv / "bin/pip", "install", f"git+{repository.as_uri()}")
    assert files() == from_wheel
    assert "moon_mare" in run(venv / "bin/moonyard", "list", cwd=tmp_path).stdout
