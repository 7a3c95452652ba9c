"""What a new user tries first: the README, the guide, and examples/."""

import re
import shlex
import signal
import subprocess
import sys

import pytest
import yaml

from support import doc_runner
from support.doc_parser import PAGES, snippets
from support.doc_runner import FIRST_PAGES, read
from support.processes import ROOT, TESTS, descendants, survivors

EXAMPLES = ROOT / "examples"
FILES = [path for path in EXAMPLES.rglob("*.*") if "__pycache__" not in path.parts]


@pytest.mark.parametrize("page", FIRST_PAGES)
def test_a_pages_blocks_run_in_order(page, tmp_path):
    read(page, tmp_path)


def test_a_node_of_ones_own_drives_the_buggy_to_its_goal_on_the_site(tmp_path):
    near = tmp_path / "mon équipe" / "near.yaml"
    near.parent.mkdir()
    near.write_text(
        f"extends: {EXAMPLES / 'site/site.yaml'}\ntask: {{min_distance: 3, max_distance: 4}}"
    )
    command = [sys.executable, "-m", "moonyard_ros.launch.standalone", "scenario:=near.yaml"]
    command.append(f"robot:={EXAMPLES / 'buggy/robot.yaml'}")
    with subprocess.Popen(command, cwd=near.parent, stderr=subprocess.PIPE, text=True) as launch:
        try:
            subprocess.run([sys.executable, EXAMPLES / "go_to_goal.py"], check=True, timeout=200)
        finally:
            started = descendants(launch.pid)
            launch.terminate()
        log = launch.communicate()[1]
    assert "robot: success" in log and "Traceback" not in log
    assert launch.returncode == 128 + signal.SIGTERM
    assert not survivors(started)


@pytest.mark.parametrize("example", sorted(str(path.relative_to(EXAMPLES)) for path in FILES))
def test_each_is_used_by_a_test_by_the_docs_or_by_another_example(example):
    path = EXAMPLES / example
    users = [test.read_text() for test in TESTS.rglob("*.py")]
    users += [snippet.text for page in PAGES for snippet in snippets(page)]
    users = [text for text in users if "examples" in text]
    if path.parent != EXAMPLES:
        users += [
            file.read_text()
            for file in path.parent.glob("*.*")
            if file.suffix in (".py", ".yaml") and file != path
        ]
    as_module = rf"{path.stem}:(example/)?[A-Z]|from {path.stem} import"
    assert any(path.name in text or re.search(as_module, text) for text in users)


@pytest.mark.parametrize("name", ["stack.yaml", "sensed.yaml"])
def test_nav2s_stack_files_tell_its_launch_file_their_pace(name):
    stack = yaml.safe_load((EXAMPLES / "nav2" / name).read_text())
    assert f"real_time_factor:={stack['pace']}" in stack["command"]
    assert (TESTS.parent / "launch" / stack["command"][3]).is_file()


def test_the_workflows_command_is_one_that_moonyard_takes():
    steps = yaml.safe_load((EXAMPLES / "github-workflow.yml").read_text())["jobs"]["score"]["steps"]
    script = "\n".join(step.get("run", "") for step in steps).replace("\\\n", "")
    (line,) = re.findall(r"moonyard (evaluate .*)", script)
    doc_runner.run_command(shlex.split(line), only_parse=True)
