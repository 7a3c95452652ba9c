"""The launch files. What they start is plain Python; the rest needs the real launch_ros."""

import importlib.util
import os
import signal
import subprocess
import sys

import pytest
from moonyard_interfaces.msg import Episode
from nav_msgs.msg import Odometry

from moonyard import MoonyardError
from moonyard_ros.launch.plan import arguments, misspellings, plan, values_of
from support.processes import ROOT, descendants, survivors

CONFIG = ROOT / "config"
needs_launch = pytest.mark.skipif(
    importlib.util.find_spec("launch_ros") is None, reason="launch_ros is not in pip or conda-forge"
)


def planned(**given):
    return plan(values_of((f"{name}:={value}" for name, value in given.items()), CONFIG), CONFIG)


def test_each_instance_gets_its_namespace_and_its_own_seed(monkeypatch):
    monkeypatch.chdir(ROOT)
    nodes = planned(instances="3", seed="10", robot="examples/buggy/robot.yaml", gui="True")
    simulators = [node for node in nodes if node.name == "simulator"]
    assert [(node.namespace, node.parameters["seed"]) for node in simulators] == [
        ("/env0", 10),
        ("/env1", 11),
        ("/env2", 12),
    ]
    assert [node.name for node in nodes if not node.essential] == ["viewer"]
    assert nodes[-1].parameters["robot"] == str(ROOT / "examples/buggy/robot.yaml")


def test_a_launch_files_defaults_reach_the_simulator_with_the_tasks_own_robot():
    values = {name: one.default for name, one in arguments(CONFIG, task="fly").items()}
    *_, simulator = plan(values, CONFIG)
    assert (simulator.parameters["task"], simulator.parameters["robot"]) == ("fly", "helicopter")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("instances", "0"),
        ("instances", "9"),
        ("seed", "-1"),
        ("gui", "yes please"),
        ("robots", "17"),
        ("discovery", "subnet"),
        ("senario", "flat"),
        ("params_file", "none.yaml"),
        ("params_file", str(ROOT / "worlds/flat.yaml")),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(MoonyardError, match=f"^{name}: "):
        planned(**{name: value})


def test_only_a_near_miss_is_warned_of_since_an_including_file_has_names_of_its_own():
    [warning] = misspellings(["senario", "seed", "use_sim_time", "robot_name"], CONFIG)
    assert "'senario'" in warning and "'scenario'" in warning


def test_run_launch_fails_when_a_node_does_and_passes_on_the_params_file(tmp_path):
    params = tmp_path / "nodes.yaml"
    params.write_text("/**/randomizer: {ros__parameters: {physics.gravty: 3.0}}")
    command = [sys.executable, "-m", "moonyard_ros.launch.standalone", f"params_file:={params}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Did you mean 'physics.gravity'?" in result.stderr
    assert "/env0/randomizer failed" in result.stderr


@needs_launch
@pytest.mark.parametrize(("name", "count"), [("demo", 1), ("parallel", 2)])
def test_ros2_launch_starts_instances_and_ctrl_c_ends_them(client, name, count):
    command = [
        "ros2",
        "launch",
        "moonyard_bringup",
        f"{name}.launch.py",
        "seed:=5",
        "agent:=expert",
    ]
    with subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.PIPE, text=True
    ) as launch:
        try:
            for index in range(count):
                episodes = client.listen(Episode, f"/env{index}/episode", latched=True)
                truth = client.listen(Odometry, f"/env{index}/robot/ground_truth")
                client.until(lambda truth=truth: truth and truth[-1].twist.twist.linear.x > 0.2)
                assert episodes[0].seed == 5 + index
        finally:
            started = descendants(launch.pid)
            os.killpg(launch.pid, signal.SIGINT)
        assert launch.communicate()[0].count("finished cleanly") == 3 * count
    assert not survivors(started)
