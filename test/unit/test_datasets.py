"""What a recording holds, and what opening one may not do."""

import hashlib
import io
import json
import shutil
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.datasets import open_dataset
from moonyard.datasets.folder import DatasetFolder
from moonyard.datasets.recording.replay import replay
from moonyard.datasets.recording.worker import RecordSettings
from moonyard.datasets.splits import SPLITS, SplitFractions
from moonyard.runtime.jobs import SeedJob, SeedResult, seeds_from
from moonyard.seed import HELD_OUT
from support.recordings import NEAR, record

HASTY = {
    "agent": "straight",
    "overrides": NEAR | {"task.time_limit": 8},
    "senses": {"action_repeat": 5},
}
"""Some of its episodes fail."""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return record(tmp_path_factory.mktemp("set"), 6, **HASTY)[0]


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original.path, tmp_path / "copy")


def edit(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def test_the_filter_keeps_the_first_successes_whichever_finishes_first(original, tmp_path):
    successes = [entry for entry in original.entries if entry.outcome == "success"][:2]
    assert successes != list(original.entries[:2])
    kept, _ = record(
        tmp_path, 2, order=reversed, record_settings=RecordSettings(successes=True), **HASTY
    )
    assert list(kept.entries) == successes
    assert len(list(tmp_path.rglob("*.npz"))) == 2


def test_a_deleted_episode_is_recorded_again(original, copy):
    (copy / "episodes/000002.npz").unlink()
    assert [episode.seed for episode in open_dataset(copy)] == [0, 1, 3, 4, 5]
    assert record(copy, 6, **HASTY)[0].entries == original.entries


def test_the_disturbed_actions_are_the_recorded_ones(original, tmp_path):
    dataset, _ = record(tmp_path, 1, record_settings=RecordSettings(noise=0.5), **HASTY)
    assert (dataset[0].actions[:2] != original[0].actions[:2]).any()
    with dataset.make_env() as env:
        assert replay(env.unwrapped, dataset[0]).difference == ""
        (tampered := dataset[0]).actions[1] *= 0.5
        assert replay(env.unwrapped, tampered).difference == "rewards at step 1"


def test_a_scenario_with_no_room_ends_the_run(tmp_path):
    with pytest.raises(MoonyardError, match=r"10 seeds in a row .* Raise terrain\.size"):
        record(tmp_path, 1, overrides={"terrain.size": 3})


def test_a_set_that_has_passed_over_many_seeds_can_grow(tmp_path):
    def source(seeds):
        for seed in seeds:
            yield (
                SeedResult(seed, error="no room")
                if seed % 2
                else SeedResult(seed, {}, {f"{seed}": b""})
            )

    for count in (12, 13):
        with closing(DatasetFolder(tmp_path, {"format": "any", "version": 1})) as dataset_folder:
            SeedJob(dataset_folder.log, seeds_from(0), count).finish(source)
    assert list(dataset_folder.log.lines) == list(range(0, 26, 2))


def test_a_set_without_episodes_takes_a_corrected_command(tmp_path):
    def reopened(agent):
        return closing(DatasetFolder(tmp_path, {"format": "any", "version": 1, "agent": agent}))

    with reopened("a misspelt name"), pytest.raises(MoonyardError, match="in use"):
        reopened("expert")
    with reopened("expert") as folder:
        folder.log.commit({"seed": 0, "files": {}})
    with pytest.raises(MoonyardError, match="agent is 'expert', not 'random'"):
        reopened("random")


def test_a_set_with_a_link_in_it_is_not_written_to(copy, tmp_path):
    (copy / "index.jsonl").unlink()
    (copy / "index.jsonl").symlink_to(other := tmp_path / "notes")
    other.write_text("mine")
    with pytest.raises(MoonyardError, match="is a link"):
        record(copy, 7, **HASTY)
    assert other.read_text() == "mine"


def test_seeds_pass_over_the_suites_unless_they_begin_there():
    assert list(islice(seeds_from(HELD_OUT.start - 1), 2)) == [HELD_OUT.start - 1, HELD_OUT.stop]
    assert next(seeds_from(HELD_OUT.start)) == HELD_OUT.start


def test_no_ground_is_in_two_splits():
    """Here many seeds share each site, so a split by seed would fail."""
    sites = {"terrain.size": 4, "terrain.seed": {"choice": list(range(12))}}
    splits = {}
    for seed in range(40):
        world = moonyard.generate("moon_mare", seed, sites)
        splits.setdefault(world.heights.tobytes(), set()).add(SplitFractions(0.3, 0.3).split(world))
    assert len(splits) <= 12
    assert all(len(found) == 1 for found in splits.values())
    assert set.union(*splits.values()) == set(SPLITS)


def test_stored_classes_and_files_are_not_honoured(copy, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    edit(copy, scenario="terrain: {layers: {mine: {type: 'planted:Layer'}}}")
    with pytest.raises(MoonyardError, match="not honoured"):
        open_dataset(copy).make_env()
    open_dataset(copy).make_env(scenario="flat").close()
    edit(copy, scenario="extends: flat", robot=str(tmp_path / "robot.yaml"))
    with pytest.raises(MoonyardError, match="not honoured"):
        open_dataset(copy).make_env()
    edit(copy, robot="rover", env="planted:Navigate-v0")
    with pytest.raises(MoonyardError, match="there is no environment"):
        open_dataset(copy).make_env()


def test_a_pickle_a_link_or_a_changed_file_is_refused(copy, original):
    first, second, third = sorted((copy / "episodes").iterdir())[:3]
    arrays = dict(np.load(first)) | {"times": original[0].times.astype(object)}
    np.savez(pickled := io.BytesIO(), **arrays)
    old, new = (
        hashlib.sha256(data).hexdigest() for data in (first.read_bytes(), pickled.getvalue())
    )
    first.write_bytes(pickled.getvalue())
    (copy / "index.jsonl").write_text((copy / "index.jsonl").read_text().replace(old, new))
    second.unlink()
    second.symlink_to(original.path / "episodes" / second.name)
    third.write_bytes(third.read_bytes()[:-1])
    for index, complaint in enumerate(["holds a pickle", "not a file of this folder", "checksum"]):
        with pytest.raises(MoonyardError, match=complaint):
            open_dataset(copy)[index]


def test_another_version_or_folder_is_refused(copy):
    edit(copy, version=2)
    with pytest.raises(MoonyardError, match="version 2"):
        open_dataset(copy)
    with pytest.raises(MoonyardError, match="has no manifest"):
        open_dataset(copy / "episodes")
