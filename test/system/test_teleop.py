"""A person's commands become a recording's actions, from a real terminal and from real topics."""

import os
import pty
import termios
from contextlib import contextmanager, suppress
from threading import Thread

import numpy as np
from geometry_msgs.msg import Twist
from std_srvs.srv import Trigger

from moonyard.cli import app
from moonyard.datasets import open_dataset
from support.processes import python
from support.recordings import run


def test_keys_drive_the_rover_and_a_retake_is_thrown_away(tmp_path):
    words = (
        "moonyard record Navigate-v0 --agent teleop --engine mujoco --scenario flat --episodes 1"
    )
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(ours)
    code = "import os, sys, moonyard.cli; os.dup2(0, 2); sys.argv = {}; moonyard.cli.main()"
    terminal = {"TERM": "xterm-256color", "COLUMNS": "40", "LINES": "12"}
    process = python(code.format([*words.split(), "--out", str(tmp_path)]), terminal, stdin=theirs)
    os.close(theirs)
    script = [
        ("Waiting", "s"),
        ("[-0.25", "x"),
        ("Waiting", "ww"),
        ("0.3 s", "\x1b[D"),
        ("0.25]", "\n"),
    ]
    try:
        for cue, keys in script:
            screen = b""
            while cue.encode() not in screen or b"Ctrl-C" not in screen.rpartition(cue.encode())[2]:
                screen += os.read(ours, 1 << 16)
            os.write(ours, keys.encode())
        assert "▀".encode() in screen
        with suppress(OSError):  # which is how a terminal ends. A full one would block the program
            while os.read(ours, 1 << 16):
                pass
        assert "1 stopped" in process.communicate()[0]
        assert termios.tcgetattr(ours) == modes
    finally:
        process.kill()
        os.close(ours)
    (episode,) = open_dataset(tmp_path)
    assert list(dict.fromkeys(map(tuple, episode.actions.tolist()))) == [(0.5, 0), (0.5, 0.25)]
    assert np.linalg.norm(episode.body[-1, :2] - episode.body[0, :2]) > 0.01
    assert run("replay", tmp_path)["exact"] == 1


@contextmanager
def recording(env, seconds, folder, client, capsys):
    """Enters once the episode is waiting for its first command, and leaves once it is stored."""
    words = f"record {env} --agent teleop-ros --engine mujoco --episodes 1"
    arguments = [*words.split(), "--set", f"task.time_limit={seconds}", "--out", str(folder)]
    thread = Thread(target=app, args=[arguments], kwargs={"standalone_mode": False}, daemon=True)
    thread.start()
    client.until(lambda: "Waiting" in capsys.readouterr().err)
    yield
    client.until(lambda: not thread.is_alive())


def test_a_twist_drives_the_arm_until_it_is_stale(tmp_path, client, capsys):
    with recording("PegInHole-v0", 1, tmp_path, client, capsys):
        message = Twist()
        message.linear.z = 99.0
        client.publisher(Twist, "/teleop/ee_twist").publish(message)
    (episode,) = open_dataset(tmp_path)
    assert episode.actions.tolist() == [[0, 0, 1, 0, 0, 0, 0]] * 5 + [[0] * 7] * 5


def test_cmd_vel_is_recorded_as_a_share_of_the_limits_until_finish(tmp_path, client, capsys):
    with recording("Navigate-v0", 60, tmp_path, client, capsys):
        message, finish = Twist(), client.node.create_client(Trigger, "/teleop/finish")
        message.linear.x, message.angular.z = 0.3, -0.25
        client.publisher(Twist, "/teleop/cmd_vel").publish(message)
        client.until(finish.service_is_ready)
        while not (tmp_path / "index.jsonl").exists():
            finish.call_async(Trigger.Request())
            client.idle(0.2)
    (episode,) = open_dataset(tmp_path)
    assert (episode.outcome, episode.actions[0].tolist()) == ("stopped", [0.5, -0.25])
