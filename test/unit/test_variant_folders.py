"""What `moonyard vary` writes, and its cache."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh
from PIL import Image
from typer.testing import CliRunner

from moonyard import MoonyardError
from moonyard.assets import Cache, Variants, write_variants
from moonyard.cli import app
from support.meshes import SMALL, box, contents, picture, two_parts


@pytest.fixture
def moonyard(tmp_path, monkeypatch):
    monkeypatch.setenv("MOONYARD_CACHE_DIR", str(tmp_path / "cache"))

    def run(*words):
        result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
        return json.loads(result.stdout)

    return run


@pytest.fixture
def vary(moonyard, tmp_path):
    def run(mesh, out, *more, count=1):
        return moonyard(
            "vary",
            mesh,
            "--count",
            count,
            "--out",
            tmp_path / out,
            "--set",
            "texture.size=32",
            *more,
        )

    return run


def test_the_manifest_describes_the_files_and_a_longer_run_begins_the_same(vary, tmp_path):
    mesh = box(tmp_path, "a <b> & é.stl")
    vary(mesh, "two", "--seed", 4, "--no-cache", count=2)
    vary(mesh, "three", "--seed", 4, "--no-cache", count=3)
    two, three = (
        json.loads((tmp_path / n / "manifest.json").read_text()) for n in ("two", "three")
    )
    assert (two["version"], two["variants"]) == (1, three["variants"][:2])
    assert not (tmp_path / "cache").exists()
    for entry in two["variants"]:
        content = (tmp_path / "two" / entry["file"]).read_bytes()
        assert content == (tmp_path / "three" / entry["file"]).read_bytes()
        reloaded = trimesh.load(tmp_path / "two" / entry["file"], force="mesh")
        assert 1000 * reloaded.volume == pytest.approx(entry["mass"], rel=1e-5)
        assert entry["mass"] == pytest.approx(8 * np.prod(entry["scale"]))
        assert {"model.sdf", "model.config"} < set(os.listdir(tmp_path / "two" / entry["model"]))
    sheet = np.asarray(Image.open(tmp_path / "three" / "contact_sheet.png"))
    assert sheet.shape[1] == 3 * 192 and (sheet[96, 96::192].max(axis=1) > 60).all()
    assert not any(os.fsencode(tmp_path) in one for one in contents(tmp_path / "two").values())


def test_a_hit_gives_the_same_bytes_and_any_change_of_content_misses(vary, tmp_path):
    two_parts().export(mesh := tmp_path / "two.obj")
    assert vary(mesh, "a", count=2)["cached"] == 0
    assert vary(mesh, "b", count=2)["cached"] == 2
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert vary(mesh, "c", "--seed", 1)["cached"] == 0
    assert vary(mesh, "c", "--set", "colour.hue=3")["cached"] == 0
    picture((200, 0, 0)).save(next(tmp_path.glob("*.png")))
    assert vary(mesh, "c")["cached"] == 0
    for colour, cached in (((9, 9, 99), 0), ((9, 9, 99), 1), ((9, 99, 9), 0)):
        picture(colour).save(atlas := tmp_path / "atlas.bmp")
        assert vary(mesh, "c", "--set", f"texture.atlas.path={atlas}")["cached"] == cached


def test_a_damaged_entry_is_made_again_and_clear_spares_other_files(vary, moonyard, tmp_path):
    vary("cubesat", "a")
    (entry,) = (tmp_path / "cache" / "assets").iterdir()
    whole = entry.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:999] + b"rot" + whole[1002:]):
        entry.write_bytes(damaged)
        assert vary("cubesat", "b")["cached"] == 0
        assert contents(tmp_path / "b") == contents(tmp_path / "a")
    (mine := entry.with_name("mine.zip")).write_text("mine")
    info = moonyard("cache", "info")
    assert (info["entries"], info["bytes"]) == (1, len(whole))
    assert moonyard("cache", "clear")["entries"] == 0
    assert list(mine.parent.iterdir()) == [mine]


def test_the_cache_keeps_to_its_size_by_dropping_what_was_used_longest_ago(tmp_path):
    cache = Cache(tmp_path, max_bytes=3500)
    for key in "abc":
        cache.put(key, {"file": bytes(1000)})
        time.sleep(0.02)
    assert cache.get("a")
    cache.put("d", {"file": bytes(1000)})
    cache.put("huge", {"file": bytes(9000)})
    assert [key for key in (*"abcd", "huge") if cache.get(key)] == [*"acd"]
    assert cache.info()["bytes"] <= 3500


def test_concurrent_writers_never_show_a_reader_part_of_an_entry(tmp_path):
    """Every reading must hit: one that met a file being written would count as a miss."""
    cache = Cache(tmp_path)
    cache.put("key", {"file": bytes(500_000)})

    def work(number):
        cache.put("key", {"file": bytes([number]) * 500_000})
        return cache.get("key")["file"]

    with ThreadPoolExecutor(6) as pool:
        assert all(one == one[:1] * 500_000 for one in pool.map(work, range(60)))
    assert len(list(tmp_path.iterdir())) == 1


def test_a_cache_that_cannot_be_written_only_warns(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="nothing is cached"):
        write_variants(
            Variants("cubesat", SMALL, 0, Cache(tmp_path / "file" / "c")), 1, tmp_path / "a"
        )
    assert (tmp_path / "a" / "manifest.json").exists()


def test_an_interrupted_run_leaves_the_old_folder_and_its_work_in_the_cache(tmp_path):
    out = tmp_path / "out" / "a"
    write_variants(Variants("cubesat", SMALL, 1), 1, out)
    before, cache = contents(out), Cache(tmp_path / "cache")

    def interrupted(written):
        yield next(written)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_variants(Variants("cubesat", SMALL, 2, cache), 2, out, interrupted)
    assert (contents(out), os.listdir(out.parent), cache.info()["entries"]) == (before, ["a"], 1)


def test_nothing_of_the_users_is_overwritten(vary, tmp_path):
    mesh = vary("cubesat", "a")["variants"][0]["file"]
    with pytest.raises(MoonyardError, match="holds the mesh"):
        vary(tmp_path / "a" / mesh, "a")
    (tmp_path / "a" / "notes.txt").write_text("mine")
    with pytest.raises(MoonyardError, match=r"notes\.txt was added or edited"):
        vary("cubesat", "a")
    with pytest.raises(MoonyardError, match="is not a folder of variants"):
        vary("cubesat", "cache")
