"""`moonyard record` and `moonyard replay`, and each format in its own loader."""

import io
import json
import shutil
import signal
import time

import gymnasium
import minari
import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.spatial.transform import Rotation

import moonyard
from moonyard import MoonyardError
from moonyard.datasets import open_dataset
from moonyard.datasets.formats import LIBRARIES, export
from moonyard.datasets.recording.replay import replay
from support.processes import descendants, python, survivors
from support.recordings import NEAR, read_bag, record, run, sets
from support.tasks import ENV_IDS

COUNT = 6
SENSES = {"observations": "visual", "cameras": ["body"], "image_size": 32, "action_repeat": 5}
COMMAND = [
    *("record", "Navigate-v0", "--agent", "expert", "--engine", "mujoco", *sets(NEAR)),
    *(
        "--observations",
        "visual",
        "--cameras",
        "body",
        "--image-size",
        "32",
        "--action-repeat",
        "5",
    ),
    *("--test", "0.3", "--workers", "1"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run that was killed, with half a line written, and then resumed."""
    folder = tmp_path_factory.mktemp("record") / "set"
    arguments = ["moonyard", *COMMAND, "--episodes", str(COUNT), "--out", str(folder)]
    process = python(f"import sys, moonyard.cli; sys.argv = {arguments}; moonyard.cli.main()")
    index = folder / "index.jsonl"
    while not (index.exists() and index.read_bytes().count(b"\n")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    process.send_signal(signal.SIGSTOP)
    workers = descendants(process.pid)
    process.kill()
    process.communicate()
    assert not survivors(workers)
    assert 0 < len(open_dataset(folder)) < COUNT
    with open(index, "ab") as file:
        file.write(b'{"seed": 5, "spl')
    summary = run(*arguments[1:], "--format", "minari,lerobot", "--format", "mcap")
    assert summary["episodes"] == summary["played"] == COUNT
    return folder


@pytest.fixture(scope="module")
def played():
    """By seed, what plain Gymnasium gives: rows of observation, position, action and reward."""
    episodes = {}
    with gymnasium.make("moonyard/Navigate-v0", engine="mujoco", overrides=NEAR, **SENSES) as env:
        agent = moonyard.make_agent("expert", env)
        for seed in range(COUNT):
            observation, info = env.reset(seed=seed)
            agent.reset()
            rows = episodes[seed] = {key: [value] for key, value in observation.items()}
            rows |= {"position": [info["position"]], "action": [], "reward": []}
            while "outcome" not in info:
                observation, reward, _, _, info = env.step(action := agent(observation))
                new = {"position": info["position"], "action": action, "reward": reward}
                for key, value in (observation | new).items():
                    rows[key].append(value)
    return episodes


def test_a_killed_run_resumes_with_no_episode_lost_or_doubled(folder, played):
    dataset = open_dataset(folder)
    assert [episode.seed for episode in dataset] == list(played)
    assert len((folder / "index.jsonl").read_text().splitlines()) == COUNT
    assert len(list((folder / "episodes").iterdir())) == COUNT
    assert not list(folder.glob(".*"))
    for episode in dataset:
        for key in ("state", "body_rgb", "body_depth"):
            assert_array_equal(episode.observations[key], played[episode.seed][key])
        assert_array_equal(episode.actions, played[episode.seed]["action"])
        assert_array_equal(episode.rewards, played[episode.seed]["reward"])
        assert episode.truth.shape == (len(episode) + 1, 266)
        assert (
            episode.parameters
            == moonyard.generate("moon_crater_field", episode.seed, NEAR).parameters
        )


def test_minari_loads_it_and_recovers_the_environment(folder, played, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(folder / "minari"))
    (name,) = minari.list_local_datasets()
    dataset = minari.load_dataset(name)
    notes = list(dataset.storage.get_episode_metadata(range(dataset.total_episodes)))
    assert [(one["seed"], one["split"]) for one in notes] == [
        (entry.seed, entry.split) for entry in open_dataset(folder).entries
    ]
    for episode, rows in zip(dataset, played.values(), strict=True):
        for key in ("state", "body_rgb", "body_depth"):
            assert_array_equal(episode.observations[key], rows[key])
        assert_array_equal(episode.actions, rows["action"])
        assert_array_equal(episode.rewards, rows["reward"])
        assert episode.terminations.nonzero()[0].tolist() == [len(episode) - 1]
    with dataset.recover_environment() as env:
        env.reset(seed=notes[0]["seed"])
        observation, *_ = env.step(dataset[0].actions[0])
    assert_array_equal(observation["body_rgb"], dataset[0].observations["body_rgb"][1])


def test_lerobot_frames_pair_each_observation_with_its_action(folder, played):
    """LeRobot's own loader needs an environment of its own: see test/support/lerobot_check.py."""
    root = folder / "lerobot"
    info, stats = (
        json.loads((root / f"meta/{name}.json").read_text()) for name in ("info", "stats")
    )
    frames, episodes = (
        pq.read_table(root / "data"),
        pq.read_table(root / "meta/episodes").to_pylist(),
    )
    assert (info["fps"], info["total_frames"]) == (2, len(frames))
    assert sorted(episode["seed"] for episode in episodes) == list(played)
    for episode in episodes:
        own = frames[episode["dataset_from_index"] : episode["dataset_to_index"]].to_pydict()
        rows = played[episode["seed"]]
        assert_array_equal(own["observation.state"], rows["state"][:-1])
        assert_array_equal(own["action"], rows["action"])
        pictures = [Image.open(io.BytesIO(one["bytes"])) for one in own["observation.images.body"]]
        assert_array_equal([np.asarray(one) for one in pictures], rows["body_rgb"][:-1])
        assert episode["episode_index"] in range(
            *map(int, info["splits"][episode["split"]].split(":"))
        )
    assert len(info["splits"]) > 1
    actions = np.concatenate([rows["action"] for rows in played.values()])
    assert_allclose(stats["action"]["std"], actions.std(axis=0), rtol=1e-5)


def test_rclpy_reads_a_bag_whose_depth_lands_on_the_ground(folder, played):
    (bag,) = folder.glob("mcap/*/000001")
    topics, rows = read_bag(bag), played[1]
    times = {topic: [time for time, _ in pairs] for topic, pairs in topics.items()}
    said = {topic: [message for _, message in pairs] for topic, pairs in topics.items()}
    assert (
        times["/action"]
        == times["/observation/state"][:-1]
        == times["/camera/color/image_raw"][:-1]
    )
    assert times["/reward"] == times["/observation/state"][1:]
    assert_array_equal([one.data for one in said["/observation/state"]], rows["state"])
    assert_array_equal([one.data for one in said["/action"]], rows["action"])
    assert [one.data for one in said["/reward"]] == rows["reward"]
    assert_allclose(
        [one.linear.x for one in said["/cmd_vel"]], 0.6 * np.array(rows["action"])[:, 0], rtol=1e-6
    )
    assert [one.pose.pose.position.x for one in said["/ground_truth"]] == [
        x for x, *_ in rows["position"]
    ]
    assert bytes(said["/camera/color/image_raw"][3].data) == rows["body_rgb"][3].tobytes()

    image, info = said["/camera/depth/image_raw"][3], said["/camera/depth/camera_info"][3]
    (frame,) = (
        t.transform for t in said["/tf"][3].transforms if t.child_frame_id == image.header.frame_id
    )
    depth = np.frombuffer(image.data, np.float32).reshape(image.height, image.width)
    assert np.isposinf(depth[0]).any() and 30 not in depth  # the sky is no wall at the range's end
    v, u = np.nonzero(depth < 4)
    seen = np.linalg.solve(np.reshape(info.k, (3, 3)), [u, v, np.ones(len(u))]) * depth[v, u]
    turn = Rotation.from_quat([getattr(frame.rotation, axis) for axis in "xyzw"])
    x, y, z = (turn.apply(seen.T) + [getattr(frame.translation, axis) for axis in "xyz"]).T
    assert (
        np.median(abs(z - moonyard.generate("moon_crater_field", 1, NEAR).height_at(x, y))) < 1e-3
    )


def test_replay_is_exact_and_notices_another_world(folder):
    assert run("replay", folder, "--seed", 0, "--seed", 5)["exact"] == 2
    with pytest.raises(MoonyardError, match="1 episodes differ"):
        run("replay", folder, "--seed", 0, "--set", "physics.gravity=1.7")


def test_a_repeat_loses_nothing(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    with pytest.raises(MoonyardError, match="begun with another noise"):
        run(*COMMAND, "--out", copy, "--noise", 0.1)
    assert run(*COMMAND, "--out", copy, "--episodes", 2)["episodes"] == COUNT
    (copy / "mcap/notes.txt").write_text("mine")
    with pytest.raises(MoonyardError, match=r"notes\.txt was added or edited"):
        run(*COMMAND, "--out", copy)


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        (["--format", "minary"], "Did you mean 'minari'"),
        (["--validation", 0.8], "add up to at most 1"),
        (["--noise", "nan"], "--noise"),
        (["--cameras", "wrist"], "has no 'wrist'"),
        (["--seed", -1], "seed: -1"),
        (["--agent", "teleop"], "from a terminal"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, more, complaint):
    with pytest.raises(MoonyardError, match=complaint):
        run(*COMMAND, "--out", tmp_path / "set", *more)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("env", ENV_IDS)
def test_every_task_is_recorded_replayed_and_exported(tmp_path, env):
    short = {"task.time_limit": 0.08 if "Walk" in env else 0.4}
    short |= {"task.waypoints": 1} if "Fly" in env else {}
    dataset, recording = record(tmp_path, 1, env, "random", overrides=short)
    (episode,) = dataset
    with dataset.make_env() as again:
        assert replay(again.unwrapped, episode).difference == ""
        assert episode.instruction == again.unwrapped.robot_episode.task.instruction
    for name in LIBRARIES:
        export(name, dataset, recording, iter)
    (stored,) = minari.MinariDataset(next(tmp_path.glob("minari/moonyard/*/*/data")))
    assert_array_equal(stored.actions, episode.actions)
    assert stored.truncations.tolist() == [False, False, False, True]
    topics = read_bag(next(tmp_path.glob("mcap/*/000000")))
    assert_array_equal([message.data for _, message in topics["/action"]], episode.actions)
    assert topics["/instruction"][0][1].data == episode.instruction
    if episode.instruction:
        assert stored.observations["instruction"] == [episode.instruction] * 5
        tasks = pq.read_table(tmp_path / "lerobot/meta/tasks.parquet")["task"]
        assert tasks.to_pylist() == [episode.instruction]


def test_a_walk_that_succeeds_is_recorded_as_truncated(tmp_path):
    lenient = {"task.time_limit": 0.08, "task.tolerance": 9, "task.turn_tolerance": 9}
    (episode,) = record(tmp_path, 1, "Walk-v0", "zero", overrides=lenient)[0]
    assert episode.outcome == "success"
    assert (episode.terminations.sum(), episode.truncations.tolist()) == (0, [0, 0, 0, 1])


def test_lerobot_describes_ones_own_task_as_its_base_if_it_has_no_words(tmp_path, monkeypatch):
    (tmp_path / "terse.py").write_text("from moonyard.tasks import Fly\nclass Own(Fly): ...")
    monkeypatch.syspath_prepend(tmp_path)
    own = {"task.type": "terse:Own", "task.time_limit": 0.1}
    export("lerobot", *record(tmp_path / "set", 1, "Fly-v0", "zero", overrides=own), iter)
    tasks = pq.read_table(tmp_path / "set/lerobot/meta/tasks.parquet")["task"]
    assert tasks.to_pylist() == ["Take off, pass waypoints, and land on safe ground."]


def test_a_recording_holds_the_wheels_states_and_the_payload(tmp_path):
    out = tmp_path / "set"
    keys = sets({"task.time_limit": 32})
    command = "record", "Excavate-v0", "--agent", "expert", "--engine", "mujoco", "--workers", "1"
    run(*command, *keys, "--episodes", "1", "--seed", "1", "--out", out)
    dataset = open_dataset(out)
    (episode,) = dataset
    shapes = {name: rows.shape for name, rows in episode.soil.items()}
    assert shapes == {**dict.fromkeys(("sinkage", "slip", "torque"), (321, 4)), "payload": (321, 1)}
    assert episode.soil["payload"].max() > 10
    assert 0.003 < np.median(episode.soil["sinkage"]) < 0.02
    with dataset.make_env() as env:
        assert replay(env.unwrapped, episode).difference == ""
