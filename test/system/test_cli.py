import json
import os
import re
import subprocess

import imageio.v3 as imageio
import pytest
import typer

import moonyard
from moonyard.cli import app
from support.processes import cli, output_of


def test_the_help_lists_every_command_under_a_job_and_imports_no_simulator():
    listed = re.findall(r"^  (\w+)  ", cli("--help").stdout, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    modules = output_of("import sys, moonyard.cli; print(*sys.modules)").split()
    assert not {"mujoco", "numba", "pydantic", "rich", "scipy", "torch", "trimesh"} & set(modules)


def test_generate_writes_a_bundle_for_each_seed(tmp_path):
    result = cli(
        "generate",
        "moon_mare",
        "--seed",
        4,
        "--count",
        2,
        "--out",
        tmp_path,
        "--json",
        "--set",
        "terrain.size=8",
        "--set",
        "physics.gravity={uniform: [3, 4]}",
    )
    worlds = [moonyard.load_world(entry["bundle"]) for entry in json.loads(result.stdout)["worlds"]]
    assert [(world.seed, world.size) for world in worlds] == [(4, 8), (5, 8)]
    assert all(3 < world.parameters["physics.gravity"] < 4 for world in worlds)


def test_stock_gazebo_loads_a_moved_bundle_without_complaint(tmp_path):
    moved = moonyard.generate("moon_crater_field", 1).save(tmp_path / "a").rename(tmp_path / "b c")
    sdf, rocks = (moved / "world.sdf").read_text(), next(moved.glob("assets/*.stl"))
    assert all((moved / name).exists() for name in re.findall(r">(assets/[^<]+)<", sdf))

    def complaints():
        command = ["gz", "sim", "-s", "-r", "--iterations", "5", "-v", "2", moved / "world.sdf"]
        variables = {**os.environ, "GZ_PARTITION": tmp_path.name, "HOME": str(tmp_path)}
        result = subprocess.run(command, capture_output=True, text=True, env=variables, cwd="/")
        lines = (result.stdout + result.stderr).splitlines()
        return "\n".join(line for line in lines if "heightfield AABB" not in line)  # DART's chatter

    assert complaints() == ""
    rocks.unlink()
    assert rocks.name in complaints()


def test_run_reports_each_episode_and_films_it(tmp_path):
    video = tmp_path / "drive.mp4"
    result = cli(
        "run",
        "Navigate-v0",
        "--agent",
        "zero",
        "--seed",
        3,
        "--set",
        "task.time_limit=0.3",
        "--video",
        video,
        "--json",
    )
    report = json.loads(result.stdout)
    assert (report["success_rate"], report["episodes"]) == (0, 1)
    assert [(row["seed"], row["outcome"]) for row in report["results"]] == [(3, "timeout")]
    assert imageio.imread(video).shape == (4, 480, 640, 3)


def test_list_names_the_presets_and_agents():
    listed = json.loads(cli("list", "--json").stdout)
    assert {"flat", "moon_mare", "moon_crater_field"} <= set(listed["scenarios"])
    assert "expert" in listed["agents"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("generate moon_mar --out w", "Did you mean 'moon_mare'"),
        ("generate flat --out w --set terrain.sise=3", "--set: terrain.sise: unknown key"),
        ("generate flat --out w --set terrain.size", "write key=value"),
        ("generate flat --out w --set task.time_limt=3", "Did you mean 'time_limit'"),
        ("generate flat --out w --ray nowhere", "Write host:port"),
        ("generate flat --out w --seed -1", "seed: -1"),
        ("generate flat --out .", "working directory"),
        ("run Navigat-v0", "Did you mean 'moonyard/Navigate-v0'"),
        ("run Navigate-v0 --agent expret", "Did you mean 'expert'"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(arguments, message, tmp_path):
    result = cli(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not any(tmp_path.iterdir())
