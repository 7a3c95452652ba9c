import json
import os
import resource
import shutil

import numpy as np
import pytest
from PIL import Image

import moonyard
from moonyard import MoonyardError
from moonyard.rendering.maps import shaded_map
from support.meshes import contents
from support.processes import ROOT, cli

SMALL = {"terrain.size": 8}


@pytest.fixture
def world():
    return moonyard.generate("moon_crater_field", 7, SMALL)


def test_a_moved_bundle_loads_as_the_same_world(world, tmp_path):
    moved = world.save(tmp_path / "a").rename(tmp_path / "é & b")
    loaded = moonyard.load_world(moved)
    for name in ("heights", "craters", "rocks"):
        assert np.array_equal(getattr(loaded, name), getattr(world, name))
    assert (loaded.seed, loaded.settings, loaded.parameters) == (
        7,
        world.settings,
        world.parameters,
    )
    assert contents(loaded.save(tmp_path / "c")) == contents(moved)
    assert not any(os.fsencode(tmp_path) in content for content in contents(moved).values())


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_in_another_process(world, tmp_path):
    cli(
        "generate",
        "moon_crater_field",
        "--seed",
        7,
        "--set",
        "terrain.size=8",
        "--out",
        tmp_path / "b",
    )
    assert contents(world.save(tmp_path / "a")) == contents(tmp_path / "b")


def test_the_example_bundle_opens():
    world = moonyard.load_world(ROOT / "worlds" / "example")
    assert world.height_at(world.rocks["x"], world.rocks["y"]) == pytest.approx(
        world.rocks["top"] - world.rocks["exposed"]
    )


def test_a_bundle_or_an_empty_folder_is_replaced(world, tmp_path):
    (tmp_path / "w").mkdir()
    moonyard.generate("moon_mare", 1, SMALL).save(tmp_path / "w")
    world.save(tmp_path / "w")
    assert contents(tmp_path / "w") == contents(world.save(tmp_path / "fresh"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fresh", "w"]


@pytest.mark.parametrize(
    ("bundle", "name", "message"),
    [
        (False, "thesis.tex", "not a world bundle"),
        (False, "manifest.json", "not a world bundle"),
        (True, "notes.txt", "notes.txt was added or edited"),
        (True, "world.sdf", "world.sdf was added or edited"),
    ],
)
def test_nothing_of_the_users_is_overwritten(world, tmp_path, bundle, name, message):
    if bundle:
        world.save(tmp_path)
    (tmp_path / name).write_text('{"mine": true}')
    before = contents(tmp_path)
    with pytest.raises(MoonyardError, match=message):
        world.save(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_a_failed_write_leaves_the_old_bundle_whole(world, tmp_path):
    world.save(tmp_path / "w")
    before = contents(tmp_path)
    result = cli(
        *("generate", "moon_mare", "--out", tmp_path / "w"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)),
    )
    assert "cannot be written (File too large)" in result.stderr
    assert contents(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["w"]


def test_a_damaged_or_newer_bundle_is_refused(world, tmp_path):
    world.save(tmp_path)
    shutil.copy(tmp_path / "data/rocks.npy", tmp_path / "data/heights.npy")
    with pytest.raises(MoonyardError, match=r"heights\.npy does not match"):
        moonyard.load_world(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(MoonyardError, match="Upgrade moonyard"):
        moonyard.load_world(tmp_path)


def test_the_preview_has_a_true_scale_bar(world, tmp_path):
    preview = np.asarray(Image.open(world.save(tmp_path) / "preview.png"))
    bar = (preview[-19, 16:] == 255).all(axis=1).argmin()
    assert bar / len(preview) * world.size == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("azimuth", [0, 100, 200, 290])
def test_in_the_map_a_rock_casts_its_shadow_away_from_the_sun(azimuth):
    overrides = {
        "terrain.rocks": {"min_diameter": 1.5, "density": 10},
        "sun.elevation": 15,
        "sun.azimuth": azimuth,
    }
    worlds = (moonyard.generate("flat", seed, overrides) for seed in range(99))
    world = next(
        w for w in worlds if len(w.rocks) == 1 and np.hypot(w.rocks["x"], w.rocks["y"]) < 10
    )
    rows, columns = np.nonzero(shaded_map(world, 320)[..., 0] < 50)
    x, y = (
        columns.mean() / 10 - 16 - world.rocks["x"][0],
        16 - rows.mean() / 10 - world.rocks["y"][0],
    )
    assert np.array([x, y]) @ world.settings.sun.direction[:2] < -0.85 * np.hypot(x, y)
