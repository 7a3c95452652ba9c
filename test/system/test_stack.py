"""Scoring ROS 2 stacks: a toy that behaves and misbehaves, and the reference stack."""

import json
import math
import re
import shlex
import signal
import sys
import time
import xml.etree.ElementTree as ET

import psutil
import pytest
import yaml
from rosbags.highlevel import AnyReader

import moonyard
from support.processes import ROOT, TESTS, cli, python, survivors
from support.recordings import NEAR, read_bag, run, sets

SHORT = sets(NEAR | {"task.time_limit": 8})
EASY = ["--scenario", "flat", *SHORT]
TRUTHS = {
    "/ground_truth",
    "/hazard_map",
    "/hazard_costs",
    "/height_scan",
    "/episode",
    "/observation",
    "/reward",
    "/terrain",
    "/contacts",
}


def stack(folder, *modes, **keys):
    command = [sys.executable, str(TESTS / "support/toy_stack.py"), *modes]
    (folder / "stack.yaml").write_text(yaml.safe_dump({"command": command, **keys}))
    return folder / "stack.yaml"


def words(path, *more, env="Navigate-v0", engine="mujoco", episodes=1, workers=1):
    sizes = "--engine", engine, "--episodes", episodes, "--workers", workers
    return ["evaluate", env, "--stack", path, *sizes, *more]


def tracks(folder):
    lines = map(json.loads, (folder / "episodes.jsonl").read_text().splitlines()[1:])
    return {line["seed"]: (line["outcome"], line["reward"], line["track"]) for line in lines}


def test_lockstep_repeats_exactly_whatever_the_workers_the_timing_and_the_resets(tmp_path):
    path = stack(tmp_path, "jitter", "late")
    score = run(*words(path, *SHORT, "--out", tmp_path / "a", episodes=3, workers=2))
    path = stack(tmp_path, reset=["/reset"])
    again = run(*words(path, *SHORT, "--out", tmp_path / "b", episodes=3))
    assert (tmp_path / "interrupted").read_text() == "xxxx"  # Three starts, and then one for all.
    assert tracks(tmp_path / "a") == tracks(tmp_path / "b")
    assert score["results"] == again["results"] and score["outcomes"]["success"] >= 1
    assert (
        again["stack"]["commands_per_second"] == pytest.approx(10)
        and not again["stack"]["warnings"]
    )


@pytest.mark.parametrize("privileged", [False, True])
def test_only_a_privileged_stack_can_see_the_truth(tmp_path, privileged, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "5")
    engine = "gazebo" if privileged else "mujoco"
    score = run(
        *words(
            stack(tmp_path, "report", privileged=privileged),
            *EASY,
            "--out",
            tmp_path / "out",
            engine=engine,
        )
    )
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert (score["privileged"], seen["imu"]) == (privileged, [privileged])
    assert TRUTHS & set(seen["topics"]) == (TRUTHS if privileged else set())
    assert {"/clock", "/tf_static", "/odom", "/points", "/robot_description"} <= set(seen["topics"])
    assert (
        ("map" in seen["frames"]) == privileged
        and "odom" in seen["frames"]
        and seen["domain"] != "5"
    )
    ((_, _, track),) = tracks(tmp_path / "out").values()
    assert 1 < score["stack"]["drift"] == pytest.approx(math.dist(track[0], track[-1]), abs=0.15)


def test_a_crash_leaves_a_log_a_bag_a_replay_command_and_no_process(tmp_path):
    path, out = stack(tmp_path, "crash", "daemon"), tmp_path / "out"
    done = cli(*words(path, *EASY, "--out", out, "--min-success", 0.5))
    assert done.returncode == 1 and "the toy's <last> words" in done.stdout
    assert "its command exited, with status 1" in done.stdout
    score = json.loads((out / "score.json").read_text())
    (result,) = score["results"]
    assert (result["outcome"], result["seconds"], score["errors"]) == ("stack_crashed", 0.3, 0)
    assert "stack_crashed" in ET.parse(out / "junit.xml").find(".//failure").text
    assert "the toy's &lt;last&gt; words" in (out / "report.html").read_text()
    folder = out / "failures" / str(result["seed"])
    assert (folder / "stack.log").read_text().splitlines() == [
        "the toy has started",
        "the toy's <last> words",
    ]

    bag = read_bag(folder / "bag")
    counts = {
        "/points": 4,
        "/scan": 4,
        "/imu": 4,
        "/tf": 4,
        "/camera/color/image_raw": 2,
        "/cmd_vel": 3,
    }
    assert {topic: len(bag[topic]) for topic in counts} == counts
    assert (
        "<robot" in bag["/robot_description"][0][1].data
        and bag["/tf_static"]
        and bag["/odometry/filtered"]
    )
    end = bag["/ground_truth"][-1][1].pose.pose.position
    assert math.dist((end.x, end.y), tracks(out)[result["seed"]][2][-1]) < 0.01

    replay = cli(*shlex.split(result["replay"])[1:], "--json", "--video", tmp_path / "replay.gif")
    assert json.loads(replay.stdout)["results"][0]["return"] == result["return"]
    assert "the toy has started" in replay.stderr and (tmp_path / "replay.gif").exists()
    daemons = (tmp_path / "daemons").read_text().split()
    assert len(daemons) == 2 and not any(psutil.pid_exists(int(pid)) for pid in daemons)


@pytest.mark.parametrize(
    ("mode", "outcome", "reason"),
    [
        ("hang", "stack_hung", "no command for 1 s"),
        (
            "truth",
            "stack_silent",
            "Nothing publishes /ground_truth. Ground truth needs `privileged: true`",
        ),
        ("misspelled", "stack_silent", "It uses /cmdvel, which the robot does not take"),
        ("stamped", "stack_silent", "TwistStamped on /cmd_vel.*enable_stamped_cmd_vel"),
    ],
)
def test_a_stack_that_sends_no_command_fails_with_the_likely_cause(tmp_path, mode, outcome, reason):
    limits = {"timeout": 1} if mode == "hang" else {"start_timeout": 4}
    (result,) = run(*words(stack(tmp_path, mode, **limits), *EASY))["results"]
    assert result["outcome"] == outcome and re.search(reason, result["reason"])
    assert result["log_tail"] == "the toy has started"


def test_a_misspelled_service_and_estimate_are_warned_of(tmp_path):
    path = stack(tmp_path, reset=["/rest"], estimate="/psoe")
    service, estimate = run(*words(path, *EASY))["stack"]["warnings"]
    assert "/rest is missing" in service and "/psoe" in estimate


def test_a_paced_stack_is_warned_when_it_falls_behind(tmp_path):
    path = stack(tmp_path, "slow", "stamped", pace=2, enable_stamped_cmd_vel=True)
    figures = run(*words(path, "--scenario", "flat", "--set", "task.time_limit=5"))["stack"]
    assert (
        figures["commands_per_second"] == pytest.approx(2, abs=0.5)
        and figures["real_time_factor"] < 2.1
    )
    assert "fell behind" in figures["warnings"][0]


def test_two_commands_for_a_step_are_warned_of(tmp_path):
    assert "may not repeat" in run(*words(stack(tmp_path, "twice"), *EASY))["stack"]["warnings"][0]


def test_an_excavators_stack_is_told_to_wait_for_both_commands_and_gets_a_whole_bag(tmp_path):
    more = "--set", "task.time_limit=1", "--out", tmp_path / "out"
    score = run(*words(stack(tmp_path, "digger"), *more, env="Excavate-v0"))
    assert any("[cmd_vel, joint_commands]" in text for text in score["stack"]["warnings"])
    (folder,) = tmp_path.glob("out/failures/*")
    assert b"\0" not in (folder / "stack.log").read_bytes()
    with AnyReader([folder / "bag"]) as bag:
        last = {one.topic: bag.deserialize(raw, one.msgtype) for one, _, raw in bag.messages()}
    assert list(last["/joint_commands"].position) == [0, 0.5]
    assert [zone.name for zone in last["/zones"].zones] == ["dig", "berm"]


@pytest.mark.parametrize(
    ("task", "kind"), [("Landing", "wrench"), ("PegInHole", "arm"), ("Fly", "rotor")]
)
def test_other_robots_are_driven_through_their_own_topics(tmp_path, task, kind):
    more = "--set", "task.time_limit=0.5", "--out", tmp_path / "out"
    (result,) = run(*words(stack(tmp_path, "any", kind), *more, env=f"{task}-v0"))["results"]
    assert result["outcome"] == "timeout" and result["seconds"] >= 0.5


@pytest.mark.parametrize("privileged", [False, True])
def test_a_moving_goal_is_followed_only_for_a_privileged_stack(tmp_path, privileged):
    path = stack(tmp_path, "any", "wrench", privileged=privileged)
    run(*words(path, "--set", "task.time_limit=0.5", env="Rendezvous-v0"))
    assert len((tmp_path / "goals").read_text()) == (5 if privileged else 1)


def test_no_process_survives_a_killed_evaluation(tmp_path):
    arguments = list(map(str, words(stack(tmp_path, "hang", "daemon", timeout=600), *EASY)))
    with python(
        f"import sys; sys.argv[1:] = {arguments}; from moonyard.cli import main; main()"
    ) as parent:
        while not (tmp_path / "daemons").exists() or not (tmp_path / "daemons").read_text():
            assert parent.poll() is None
            time.sleep(0.05)
        everything = psutil.Process(parent.pid).children(recursive=True)
        assert int((tmp_path / "daemons").read_text()) in [one.pid for one in everything]
        parent.send_signal(signal.SIGKILL)
    assert not survivors(everything, 30)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("command: python3 main.py", "command: should be a list"),
        ("command: [python3 main.py]", "Put a comma"),
        ("command: [sleep, 1]\nestimate: my pose", "'my pose' is not the name of a ROS topic"),
        ("command: [no_such_program]", "no program 'no_such_program'"),
        ("command: [sleep, 1]\npace: fast", "pace: should be lockstep, or a real-time factor"),
        ("command: [sleep, 1]\nprivleged: true", "Did you mean 'privileged'"),
        ("command: [sleep, 1]\nwait_for: [cmd_wrench]", "takes no 'cmd_wrench'"),
        ("command: [sleep, 1]\nversion: 2", "too new"),
    ],
)
def test_a_wrong_stack_file_is_refused_before_anything_is_written(tmp_path, text, complaint):
    (tmp_path / "stack.yaml").write_text(text)
    with pytest.raises(moonyard.MoonyardError, match=complaint):
        run(*words(tmp_path / "stack.yaml", "--out", tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_reference_stack_reaches_held_out_goals_on_its_own_sensors():
    score = run(*words(ROOT / "examples/reference_stack/stack.yaml", "--suite", "test", episodes=2))
    assert not score["privileged"] and score["outcomes"]["success"] == 2
    assert score["stack"]["drift_share"] < 0.03 and not score["stack"]["warnings"]


def test_a_stack_is_scored_on_a_traverse_and_gets_each_waypoint_in_turn(tmp_path):
    keys = {"terrain.size": 4000, "task.waypoints": [[1000, 0], [1006, 0], [1012, 0]]}
    keys["task.goal_radius"] = 4  # The toy steers by its wheels alone.
    arguments = "--scenario", "flat", *sets(keys), "--out", tmp_path / "out"
    score = run(*words(stack(tmp_path), *arguments, env="Traverse-v0"))
    assert score["outcomes"] == {"success": 1}
    ((_, _, track),) = tracks(tmp_path / "out").values()
    assert math.dist(track[-1], (1012, 0)) == pytest.approx(4, abs=0.1)
