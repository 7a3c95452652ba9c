"""A reader who runs every block of a page, in order, unless a table here says why not."""

import importlib
import os
import re
import runpy
import shlex
import shutil
import sys
import warnings
from contextlib import ExitStack, chdir, redirect_stdout
from pathlib import Path
from unittest import mock

import gymnasium
import pytest
import typer.main
import yaml

import moonyard
from moonyard.assets import Variants
from moonyard.cli import app
from moonyard.config import Document
from moonyard.learning.rl.hyperparameters import load_hyperparameters
from moonyard.robots import load_robot
from moonyard_ros.launch.plan import plan, values_of
from moonyard_ros.stack.settings import StackSettings
from support.doc_parser import snippets
from support.meshes import box, picture
from support.processes import ROOT

# How everything is shrunk.
CAPS = {
    "episodes": 1,
    "count": 2,
    "worlds": 1,
    "views": 1,
    "minutes": 0.01,
    "width": 64,
    "height": 48,
}
UNLESS_GIVEN = {"workers": 1, "envs": 2, "minutes": 0.01, "engine": "mujoco"}
ONE_STEP = "task.time_limit=0.01"
PYTHON_CAPS = {
    r"num_envs=\d+": "num_envs=2, workers=1",
    r"\.learn\([\d_]+": ".learn(64",
    r"robots=\d+": 'robots=2, engine="mujoco", overrides={"task.time_limit": 0.3}',
}

NOT_RUN = {
    r"docker ": "CI has no Docker",
    r"^(source|cd|rosdep|python3 -m venv|pip install -r|python -m colcon)": "test/stock runs it",
    r"nav2\.launch\.py": "CI has no Nav2",
    r"^ros2 (run|service|param|topic)": "./run has no ros2 command",
    r"^(\./run )?(gz sim|tensorboard)": "it opens a window or serves a page",
    r"^from lerobot": "LeRobot needs an environment of its own",
    r"^\./run (test|colcon|soak|bench)": "it runs tests itself",
    r"^pip install \.": "test_pip.py runs it",
    r"^\./run demo": "test_demo.py runs it",
    r"^python examples/go_to_goal": "test_examples.py runs it",
    r"^python examples/world_model": "it takes minutes; test_world_model.py runs its parts",
    r'make_agent\("student"': "it downloads a model; test_distill.py runs the student",
}
ONLY_PARSED = {
    r"--scenario site\.yaml|inspect site\.yaml": "it needs a real model; test_sky.py has a made-up one",
    r"--agent teleop": "it waits for keys",
    r"--view\b": "it waits for a browser; test_live_view.py has one",
    r"^moonyard (search|shrink)|--suite out/": "it plays many episodes; test_search.py runs it",
    r"--ray ": "it needs a cluster; test_ray.py has one",
    r"--agent examples\.vision": "it downloads a large model",
    r"^moonyard distill|--agent (out/)?student": "it downloads a model; test_distill.py runs it",
}
"""Commands that the real parser must still accept."""

FIRST_PAGES = ["README.md", "docs/getting-started/first-hour.md"]
"""test_examples.py reads these, and test_docs.py the rest, so that two workers share the work."""

CLI = typer.main.get_command(app)


def listed(snippet, table):
    return any(re.search(pattern, snippet.text) for pattern in table)


def read(page, folder):
    names = {"moonyard": moonyard, "gymnasium": gymnasium}
    with ExitStack() as stack:
        stack.enter_context(chdir(folder))
        stack.enter_context(mock.patch.dict(os.environ))
        stack.enter_context(mock.patch.object(sys, "path", [str(folder), *sys.path]))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", ".*colliders became")
        stack.callback(lambda: [names[name].close() for name in names.keys() & {"env", "envs"}])
        furnish(folder)
        for snippet in snippets(page):
            try:
                if not listed(snippet, NOT_RUN):
                    follow(snippet, names)
            except BaseException as error:
                error.add_note(f"In {snippet.place}:\n{snippet.text}")
                raise


def furnish(folder):
    """The examples, and the files that the pages take to be the reader's own."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    box(folder, "crate.stl", sides=(300, 400, 500))
    box(folder, "crate.glb")
    picture((200, 30, 30)).save(folder / "logo.png")
    (folder / "ranges.yaml").write_text("geometry: {scale: {uniform: [0.5, 2]}}")
    site = ["--set", "terrain.size=128", "--set", "terrain.resolution=4"]
    run_command(["export", "flat", *site, "--out", "shoemaker.tif"])
    (urdf := folder / "my_description/urdf").mkdir(parents=True)
    buggy = (folder / "examples/buggy/buggy.urdf.xacro").read_text()
    (urdf / "my_rover.urdf.xacro").write_text(buggy.replace("_axle", "_wheel_joint"))
    (urdf.parent / "package.xml").write_text("<package><name>my_description</name></package>")


def follow(snippet, names):
    if saved_as := re.match(r"# (\S+\.(py|yaml))\n", snippet.text):
        Path(saved_as[1]).write_text(snippet.text)
        importlib.invalidate_caches()
    match snippet.language, shlex.split(snippet.text) if snippet.language == "sh" else None:
        case "sh", ["moonyard", *words, ">", file]:
            with open(file, "w") as output, redirect_stdout(output):
                run_command(words)
        case "sh", ["moonyard", *words]:
            run_command(words, only_parse=listed(snippet, ONLY_PARSED))
        case "sh", ["python", script]:
            runpy.run_path(script, run_name="__main__")
        case "sh", ["ros2", "launch", "moonyard_bringup", file, *assignments]:
            assert (ROOT / "launch" / file).is_file()
            check_launch(assignments)
        case "sh", ["./run", "launch", *assignments]:
            check_launch(assignments)
        case "python", _:
            exec(compile(capped(snippet.text), snippet.place, "exec"), names)
        case "yaml", _:
            load_yaml(snippet.text)
        case "", _ if not re.search(r"^(\./run|moonyard|ros2|import) ", snippet.text, re.M):
            pass  # output, or a diagram
        case _:
            pytest.fail("Teach `follow` to run this, or list it in NOT_RUN with the reason.")


def run_command(words, only_parse=False):
    command = CLI
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    with command.make_context(command.name, words) as context:
        options = context.params
        for name in CAPS.keys() & options.keys():
            options[name] = options[name] and min(options[name], CAPS[name])
        for name in UNLESS_GIVEN.keys() & options.keys():
            options[name] = options[name] or UNLESS_GIVEN[name]
        if "env" in options:
            options["sets"] = [*(options["sets"] or ()), ONE_STEP]
        if not only_parse:
            command.invoke(context)


def capped(code):
    for pattern, less in PYTHON_CAPS.items():
        code = re.sub(pattern, less, code)
    return code


def check_launch(assignments):
    for node in plan(values_of(assignments, ROOT / "config"), ROOT / "config"):
        if node.name == "simulator":
            load_robot(node.parameters["robot"])
            moonyard.generate(node.parameters["scenario"] or "flat")


def load_yaml(text):
    (path := Path("block.yaml")).write_text(text)
    keys = yaml.safe_load(text).keys()
    if "command" in keys:
        Document.parse(text, "block", verbatim=True).validate(StackSettings, yaml.safe_load(text))
    elif keys & {"model", "drive", "sensors", "limits", "joints", "power", "bucket"}:
        load_robot(path)
    elif "ppo" in keys:
        load_hyperparameters(str(path))
    elif keys & {"geometry", "colour", "texture", "material"}:
        Variants("crate.glb", path)
    else:
        moonyard.generate(path)
