"""What the first release wrote is read by every later one. Fix the reader, never these files."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import trimesh

import moonyard
from moonyard import MoonyardError, storage
from moonyard.agents import resolve_agent
from moonyard.agents.student.weights import load_weights
from moonyard.assets import Variants
from moonyard.assets.output import write_variants
from moonyard.config import Config
from moonyard.datasets import open_dataset
from moonyard.datasets.recording.replay import replay
from moonyard.evaluation.folder import EvaluationFolder
from moonyard.robots import load_robot
from moonyard.storage.digests import Digest
from moonyard.world import Scenario
from support.processes import ROOT

V1 = ROOT / "test/stored/v1"
close = partial(pytest.approx, abs=1e-5)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(V1, tmp_path / "v1")


def restamp(path, **changes):
    """Change keys of an archive's header, a file's first JSON document, or a YAML file."""
    if path.suffix == ".npz":
        arrays = dict(np.load(path))
        header = json.loads(arrays.pop("header").item()) | changes
        np.savez(path, header=json.dumps(header), **arrays)
    elif path.suffix == ".yaml":
        lines = (f"{key}: {value}" for key, value in changes.items())
        path.write_text(path.read_text().replace("version: 1", "\n".join(lines)))
    else:
        first, end = json.JSONDecoder().raw_decode(text := path.read_text())
        path.write_text(json.dumps(first | changes) + text[end:])


def open_evaluation(folder):
    fingerprint = json.loads((folder / "episodes.jsonl").read_text().splitlines()[0])["fingerprint"]
    with closing(EvaluationFolder(folder, Digest(fingerprint))) as log:
        return log


def vary_again(folder):
    return write_variants(Variants("cubesat", V1 / "sources/ranges.yaml", 7), 1, folder)


def test_a_scenario():
    settings, drawn = Scenario.load(V1 / "sources/world.yaml").resolve(7)
    keys = "physics.gravity", "physics.friction", "physics.mass_scale", "sun.elevation"
    assert [drawn[key] for key in keys] == close([1.53740, 0.8, 0.91357, 63.57119])
    assert (settings.terrain.rocks.density, settings.props["box"].base) == (8, "cubesat")


def test_a_robot_file():
    robot = load_robot(V1 / "sources/robot.yaml")
    assert (robot.model.mass, robot.settings.sensors.scan.beams) == (7.5, 90)
    assert [(one.low, one.high) for one in robot.ranges] == [(-0.5, 0.5), (-0.9, 0.9)]


def test_a_bundle():
    world = moonyard.load_world(V1 / "world")
    assert (world.seed, world.size, len(world.craters), len(world.rocks)) == (7, 6, 4, 4)
    assert world.height_at(1, -2) == close(-0.09557)
    assert (world.craters["depth"][0], world.rocks["top"][0]) == close((0.20488, 0.10633))
    assert world.settings.physics.gravity == world.parameters["physics.gravity"] == close(1.5374)
    (box,) = world.props
    assert (box.name, box.solid.mass, len(box.visual.mesh.faces)) == ("box_0", close(2.32815), 128)


def test_variants(copy):
    """Their only reader in moonyard checks every file, before it replaces the folder."""
    (old,) = json.loads((V1 / "variants/manifest.json").read_text())["variants"]
    (new,) = vary_again(copy / "variants")["variants"]
    assert old.keys() <= new.keys()
    assert (new["file"], new["mass"]) == ("cubesat_0000/cubesat_0000.glb", close(4.36830))
    assert max(trimesh.load(V1 / "variants" / old["file"]).extents) == close(0.75608)


def test_a_policy():
    policy, ahead = moonyard.load_policy(V1 / "training"), np.zeros(266)
    ahead[[0, 2]] = 1, 0.5
    assert (policy.action_repeat, policy.header.origin["steps"]) == (4, 24608)
    assert policy.layers[0][0][0, :2] == close([-0.28721, 0.25809])
    assert policy(ahead) == close([0.80961, -0.69813])


def test_a_student():
    senses, weights = resolve_agent(V1 / "distillation").senses, load_weights(V1 / "distillation")
    assert (senses["image_size"], senses["action_repeat"], weights.header.width) == (8, 5, 384)
    assert weights.arrays["hands.layers.6.bias"] == close([-0.07821, -0.02792])


def test_a_recording():
    (episode,) = dataset = open_dataset(V1 / "recording")
    assert (episode.outcome, episode.split, episode.truth.shape) == ("success", "train", (6, 266))
    assert episode.times == close([0, 1, 2, 3, 4, 4.4])
    assert (*episode.actions[2], episode.rewards[-1]) == close((0.69120, -0.77797, 10.13423))
    with dataset.make_env() as env:
        replayed = replay(env.unwrapped, episode)
    assert (replayed.steps, replayed.outcome) == (5, "success")
    assert replayed.drift < 0.02  # it is exact only on the build that recorded it


def test_a_recording_with_pictures():
    (episode,) = open_dataset(V1 / "visual_recording")
    assert episode.instruction == "rover, shove that supply box right beside the rock that is red"
    assert episode.observations["surround_rgb"].sum() == 340355
    assert episode.cameras["surround"][0, :3] == close([-2.43989, 2.12273, 0.852])


def test_scored_episodes(copy):
    first, second = open_evaluation(copy / "evaluation").scores.values()
    assert (first.seed, first.outcome, second.seconds) == (9_000_000_000, "success", 3.1)
    assert (first.goal, first.track[0]) == ([2.88, -0.62], [0.62, -0.88])


READERS = {
    "world/manifest.json": moonyard.load_world,
    "variants/manifest.json": vary_again,
    "training/policy.npz": moonyard.load_policy,
    "distillation/student.npz": resolve_agent,
    "recording/manifest.json": open_dataset,
    "evaluation/episodes.jsonl": open_evaluation,
}
YAML_READERS = {
    "sources/world.yaml": lambda folder: Scenario.load(folder / "world.yaml"),
    "sources/robot.yaml": lambda folder: load_robot(folder / "robot.yaml"),
    "sources/ranges.yaml": lambda folder: Variants("cubesat", folder / "ranges.yaml"),
}


@pytest.mark.parametrize("name", READERS | YAML_READERS)
def test_a_later_version_asks_for_an_upgrade(copy, name):
    restamp(copy / name, novelty=1, version=99)
    with pytest.raises(MoonyardError, match="Upgrade moonyard"):
        (READERS | YAML_READERS)[name]((copy / name).parent)


@pytest.mark.filterwarnings("ignore:.*was begun by")
@pytest.mark.parametrize("name", READERS)
def test_a_later_releases_key_is_passed_over(copy, name):
    restamp(copy / name, novelty=1, moonyard="9.0")
    assert READERS[name]((copy / name).parent)


def test_a_scenarios_digest_is_of_its_meaning(tmp_path):
    def digest(text):
        (tmp_path / "a.yaml").write_text(text)
        return Scenario.load(tmp_path / "a.yaml").digest()

    usual = digest("{terrain: {size: 8}, sun: {azimuth: {uniform: [0, 90]}}}")
    reworded = "sun: {azimuth: {uniform: [0.0, 90]}, elevation: 30}\nterrain: {size: 8.0}  # m"
    assert digest(f"description: Other words\n{reworded}") == usual
    assert digest(reworded.replace("90", "91")) != usual != digest(reworded.replace("30", "31"))


@pytest.mark.slow
def test_runs_of_the_first_release_on_its_presets_and_robots_still_resume():
    """The file holds the digests that release 0.1.0 wrote into its folders."""
    stored = json.loads((V1.parent / "first_release_digests.json").read_text())
    for name, digest in stored["scenarios"].items():
        assert Scenario.load(name).digest().matches(digest, "0.1.0"), name
    thin_air = Scenario.load("earth_yard", {"air.density": 0.9}).digest()
    assert not thin_air.matches(stored["scenarios"]["earth_yard"], "0.1.0")
    for name, digest in stored["robots"].items():
        assert load_robot(name).digest().matches(digest, "0.1.0"), name
    uniform = {"soil.patchiness": 0, "soil.soft_craters": 0}
    digest = Scenario.load("moon_mare", uniform).digest()
    assert not Scenario.load("moon_mare").digest().matches(digest, moonyard.__version__)


def test_a_class_may_gain_a_field_with_a_default():
    class Old(Config):
        size: int = 1

    class New(Old):
        novelty: int = 5

    @dataclass
    class Part:
        size: int
        novelty: int = 5

    assert storage.digest(Old(size=2)) == storage.digest(New(size=2)) == storage.digest(Part(2))
    assert storage.digest(New(size=2, novelty=6)) != storage.digest(New(size=2))
    found = {"moonyard": "0.1.0", "options": {"size": 2}}
    with pytest.warns(match="begun by moonyard '0.1.0'"):
        storage.check_resumable("run", found, {"moonyard": "9.0", "options": New(size=2)})
    with pytest.raises(MoonyardError, match=r"options\.novelty is 5, not 6"):
        storage.check_resumable("run", found, {"options": New(size=2, novelty=6)})


def test_no_file_holds_a_path_of_the_machine_that_wrote_it():
    for path in filter(lambda path: path.is_file(), V1.parent.glob("*v[0-9]/**/*")):
        contents = [path.read_bytes()]
        if path.suffix == ".npz":
            archive = zipfile.ZipFile(io.BytesIO(contents[0]))
            contents = [archive.read(name).replace(b"\0", b"") for name in archive.namelist()]
        assert not any(re.search(rb"/(tmp|home|root|work|usr|opt)/", one) for one in contents), path
