"""Nothing outlives its owner, and a lost process is an error, never a hang."""

import os
import signal
import subprocess

import numpy as np
import pytest

from moonyard import EngineError
from moonyard.engines.gazebo import process as gazebo_process
from support.processes import descendants, output_of, python, survivors
from support.scenes import make, trajectory

PROGRAM = """
import signal
from support import scenes
# If the tests run as a shell's background job, they pass on an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
env = scenes.make(engine={engine!r})
env.reset(seed=0)
print("running", flush=True)
while True:
    env.step([0.0, 0.0])
"""


@pytest.mark.parametrize(("engine", "count"), [("gazebo", 1), ("ros", 4)])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_no_process_or_file_outlives_the_parent(engine, count, ending, tmp_path):
    code = PROGRAM.format(engine=engine)
    with python(code, {"TMPDIR": str(tmp_path)}, start_new_session=True) as program:
        assert program.stdout.readline() == "running\n"
        started = descendants(program.pid)
        os.killpg(program.pid, ending)
    assert len(started) == count
    assert not survivors(started)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("engine", ["gazebo", "ros"])
def test_close_ends_every_process_before_it_returns(engine):
    before = set(descendants())
    with make(engine=engine) as env:
        env.reset(seed=0)
        started = set(descendants()) - before
    assert started
    assert not survivors(started, patience=0)


@pytest.mark.parametrize(
    ("engine", "victim"),
    [("gazebo", "Gazebo"), ("ros", "Gazebo"), ("ros", "moonyard_ros.nodes.simulator")],
)
def test_a_killed_process_is_an_error_and_the_next_reset_recovers(engine, victim):
    before = set(descendants())
    with make(engine=engine) as env:
        expected = trajectory(env, 1)
        (process,) = (p for p in set(descendants()) - before if victim in p.cmdline())
        process.kill()
        with pytest.raises(EngineError, match=r"Gazebo stopped|simulator has ended"):
            env.step(np.zeros(2, np.float32))
        assert trajectory(env, 1) == expected


def test_a_hung_gazebo_is_an_error(monkeypatch):
    before = set(descendants())
    with make() as env:
        env.reset(seed=0)
        (gazebo,) = set(descendants()) - before
        gazebo.suspend()
        monkeypatch.setattr(gazebo_process, "TIMEOUT", 0.5)
        with pytest.raises(EngineError, match="no answer"):
            env.step(np.zeros(2, np.float32))
        assert not survivors([gazebo], patience=0)


def test_a_gazebo_that_has_grown_is_replaced_between_episodes(monkeypatch):
    before = set(descendants())
    with make() as env:
        expected = trajectory(env, 1)
        old = set(descendants()) - before
        monkeypatch.setattr(gazebo_process, "MAX_MEMORY_GROWTH", 0.5)
        assert trajectory(env, 1) == expected
        assert not survivors(old, patience=0)


@pytest.mark.parametrize(
    ("missing", "engine", "message"),
    [
        ("gz", "gazebo", "bindings (gz.sim) are not installed"),
        ("gz", "ros", "gz.sim"),
        ("rclpy", "ros", "needs ROS 2"),
    ],
)
def test_a_missing_simulator_is_named_with_the_remedy(missing, engine, message):
    code = f"""
import sys; sys.modules[{missing!r}] = None
import gymnasium, moonyard
moonyard.generate("flat")
try:
    gymnasium.make("moonyard:moonyard/Navigate-v0", engine={engine!r})
except moonyard.MoonyardError as error:
    print(error)
"""
    out = output_of(code, stdin=subprocess.DEVNULL)
    assert message in out
    assert "./run" in out


def test_a_node_leaves_python_next_to_nothing_to_collect_at_its_exit():
    """Collecting all that it has imported would take longer than `ros2 launch` waits under load."""
    node = python("""
import atexit, gc, signal
from moonyard_ros.nodes.base import run
from moonyard_ros.nodes.world_generator import WorldGenerator

class Interrupted(WorldGenerator):
    def start(self):
        print(len(gc.get_objects()))
        signal.raise_signal(signal.SIGINT)

atexit.register(lambda: print(len(gc.get_objects())))
run(Interrupted)
""")
    running, ending = map(int, node.communicate()[0].split())
    assert node.returncode == 0
    assert ending < running / 100
