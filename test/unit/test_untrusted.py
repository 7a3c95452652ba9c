"""What others send can run no code, reach outside no folder, and is refused if it is damaged."""

import base64
import hashlib
import io
import json
import os
import shutil
import struct
import xml.etree.ElementTree as ET
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import moonyard
from moonyard import MoonyardError, storage
from moonyard.agents import resolve_agent
from moonyard.agents.student.weights import ENCODER, load_weights
from moonyard.assets import Cache, Variants
from moonyard.assets.output import write_variants
from moonyard.cli import app
from moonyard.datasets import open_dataset
from moonyard.evaluation.folder import EvaluationFolder
from moonyard.evaluation.reports.html import add_table, new_page, page_bytes
from moonyard.evaluation.reports.junit import junit
from moonyard.robots import load_robot
from moonyard.robots.description.urdf import write_urdf
from moonyard.world import Scenario
from moonyard.world.packed_scenario import PackedScenario
from support.processes import ROOT

V1 = ROOT / "test/stored/v1"
NASTY = "-x <b>&\"']]> [/red] $\\frac{$ $(touch ran);`id`"


@pytest.fixture
def copy(tmp_path):
    return lambda name: Path(shutil.copytree(V1 / name, tmp_path / name))


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """The file that appears if the module `planted` is imported, or a `Planted` is unpickled."""
    path = tmp_path / "ran"
    (tmp_path / "planted.py").write_text(f"open({str(path)!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    assert not path.exists()


class Planted:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return Path.touch, (self.marker,)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def claiming(kind, shape):
    header = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def forge(folder, name, content, index="manifest.json"):
    """Replace a file and its checksum, as a sender can."""
    old, new = (hashlib.sha256(one).hexdigest() for one in ((folder / name).read_bytes(), content))
    (folder / name).write_bytes(content)
    (folder / index).write_text((folder / index).read_text().replace(old, new))


def edit(path, change):
    change(tree := json.loads(path.read_text()))
    path.write_text(json.dumps(tree))


def first_episode(folder):
    return open_dataset(folder)[0]


@pytest.mark.parametrize(
    "text",
    [
        "terrain: {layers: {a: {type: 'planted:Layer'}}}",
        "terrain: {layers: {choice: [{a: {type: 'planted:Layer'}}]}}",
        "task: {type: 'planted:Task'}",
        "props: {a: {path: MESH}}",
        "props: {a: {path: {choice: [MESH]}}}",
        "props: {a: {path: !!binary CODED}}",
        "props: {a: {base: cubesat, vary: {texture: {style: {model: some/one}}}}}",
        "extends: MESH",
    ],
)
def test_a_scenario_from_elsewhere_names_no_class_or_file(tmp_path, marker, text):
    trimesh.creation.box().export(mesh := tmp_path / "private.stl")
    text = text.replace("CODED", base64.b64encode(bytes(mesh)).decode()).replace("MESH", str(mesh))
    with pytest.raises(MoonyardError, match=r"not named at start-up|not a preset|binary"):
        Scenario.from_text(text, "request")


def test_the_classes_in_a_bundle_are_not_imported(copy, marker):
    def plant(manifest):
        manifest["settings"]["terrain"]["layers"] = {"a": {"type": "planted:Layer"}}
        manifest["settings"]["task"] = {"type": "planted:Task"}

    edit((folder := copy("world")) / "manifest.json", plant)
    with pytest.raises(MoonyardError, match="not honoured"):
        Scenario.of(moonyard.load_world(folder).settings)


def test_no_array_is_unpickled(copy, marker):
    pickled = npy(np.array([Planted(marker)]))
    forge(world := copy("world"), "data/rocks.npy", pickled)
    archive = zipped({"header.npy": pickled})
    forge(recording := copy("recording"), "episodes/000000.npz", archive, "index.jsonl")
    ((run := copy("training")) / "policy.npz").write_bytes(archive)
    for read, folder in (
        (moonyard.load_world, world),
        (first_episode, recording),
        (resolve_agent, run),
    ):
        with pytest.raises(MoonyardError, match="holds a pickle"):
            read(folder)


@pytest.mark.parametrize(
    ("members", "method", "message"),
    [
        ({"a.npy": claiming("<f4", (10**6, 10**6))}, zipfile.ZIP_STORED, "size that it claims"),
        ({"a.npy": claiming("<U0", (10**12,))}, zipfile.ZIP_STORED, "size that it claims"),
        ({"a.npy": npy(np.zeros(200))}, zipfile.ZIP_DEFLATED, "unpacks to over 1,000 bytes"),
        ({"a.npy": npy(np.zeros(1))}, zipfile.ZIP_BZIP2, "unusual way"),
    ],
    ids=["terabytes", "empty items", "bomb", "bzip2"],
)
def test_an_archive_gets_no_more_memory_than_its_limit(members, method, message):
    with pytest.raises(ValueError, match=message):
        storage.parse_arrays(zipped(members, method), limit=1000)


@pytest.mark.parametrize("text", ["NaN", "1e999", "[" * 100 + "]" * 100, "[" * 10**5], ids=len)
def test_json_is_finite_and_shallow(copy, text):
    manifest = copy("world") / "manifest.json"
    key = '"parameters": {'
    manifest.write_text(manifest.read_text().replace(key, f'{key}"a": {text},'))
    with pytest.raises(MoonyardError, match=r"not finite|levels deep|recursion"):
        moonyard.load_world(manifest.parent)


@pytest.mark.parametrize("kind", ["link", "pipe"])
@pytest.mark.parametrize(
    ("folder", "name", "read"),
    [
        ("world", "manifest.json", moonyard.load_world),
        ("world", "data/heights.npy", moonyard.load_world),
        ("training", "policy.npz", resolve_agent),
        ("recording", "index.jsonl", open_dataset),
        ("recording", "episodes/000000.npz", first_episode),
        ("evaluation", "episodes.jsonl", partial(EvaluationFolder, fingerprint="")),
    ],
)
def test_a_link_out_of_a_folder_is_not_followed_nor_a_pipe_read(copy, folder, name, read, kind):
    (path := (received := copy(folder)) / name).unlink()
    os.mkfifo(path) if kind == "pipe" else path.symlink_to(V1 / folder / name)
    with pytest.raises(MoonyardError, match=r"not a file of this folder|link or a special file"):
        read(received)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("shape", 65, "has no shape"), ("x", np.nan, "not finite"), ("width", 0, "has no size")],
)
def test_a_bundles_rocks_are_checked_before_a_kernel_meets_them(copy, column, value, message):
    rocks = np.load((folder := copy("world")) / "data/rocks.npy")
    rocks[column][0] = value
    forge(folder, "data/rocks.npy", npy(rocks))
    with pytest.raises(MoonyardError, match=message):
        moonyard.load_world(folder)


@pytest.mark.parametrize(
    "change", [{"name": "box_/../x"}, {"group": "<b>"}, {"file": "../private.glb"}], ids=str
)
def test_a_stored_props_names_are_plain(copy, change):
    (prop,) = json.loads(((folder := copy("world")) / "data/props.json").read_text())
    forge(folder, "data/props.json", json.dumps([prop | change]).encode())
    with pytest.raises(MoonyardError, match="no prop's name"):
        moonyard.load_world(folder)


def test_a_stored_prop_is_a_solid_whose_mesh_names_no_file(copy):
    (prop,) = json.loads(((folder := copy("world")) / "data/props.json").read_text())
    tree = json.dumps({"images": [{"uri": "../../private.png"}]}).encode()
    glb = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(tree), len(tree), b"JSON") + tree
    forge(folder, prop["file"], glb)
    with pytest.raises(MoonyardError, match="names another file"):
        moonyard.load_world(folder)
    point = {"hulls": [[[[0, 0, 0]], [[0, 0, 0]]]]}
    forge(folder, "data/props.json", json.dumps([prop | point]).encode())
    with pytest.raises(MoonyardError, match="hull is broken"):
        moonyard.load_world(folder)


def leaves(node):
    """Each container in a tree with each of its keys, lists cut to their first item."""
    keys = (
        node if isinstance(node, dict) else range(len(node[:1])) if isinstance(node, list) else ()
    )
    for key in keys:
        yield node, key
        yield from leaves(node[key])


@pytest.mark.parametrize(
    ("folder", "name", "read"),
    [
        ("world", "manifest.json", moonyard.load_world),
        ("world", "data/props.json", moonyard.load_world),
        ("recording", "manifest.json", lambda folder: open_dataset(folder).arguments),
        ("recording", "index.jsonl", lambda folder: list(open_dataset(folder))),
    ],
)
def test_any_value_in_any_place_is_read_or_refused(copy, folder, name, read):
    received, odd = copy(folder), [None, -1, 10**400, 1e300, NASTY, [], [[]], {}, {"a": 1}]

    @settings(max_examples=60)
    @given(st.data())
    def check(data):
        tree = json.loads((V1 / folder / name).read_text())
        places = list(leaves(tree))
        node, key = places[data.draw(st.integers(0, len(places) - 1))]
        node[key] = data.draw(st.sampled_from(odd))
        forge(received, name, json.dumps(tree).encode() + b"\n")
        with suppress(MoonyardError):
            read(received)

    check()


def test_a_student_has_no_encoder_fetched_unless_the_user_names_it(tmp_path, monkeypatch):
    weights, path = load_weights(V1 / "distillation"), tmp_path / "student.npz"
    assert weights.header.encoder == ENCODER
    header = weights.header.model_copy(update={"encoder": "stranger/words"})
    path.write_bytes(replace(weights, header=header).to_bytes())
    for named in ("", "mine/other"):
        monkeypatch.setenv("MOONYARD_ENCODER", named)
        with pytest.raises(MoonyardError, match="Set MOONYARD_ENCODER"):
            resolve_agent(path)
    monkeypatch.setenv("MOONYARD_ENCODER", "copies/words")
    assert load_weights(path).header.encoder == "copies/words"


def test_a_shared_cache_writes_nothing_outside_the_output(tmp_path):
    variants = Variants("cubesat", {"texture.size": 32}, 0, cache := Cache(tmp_path / "cache"))
    name = str(outside := tmp_path / "outside")
    entry = {name: b"", "notes.json": json.dumps([{}, {name: ""}]), "thumbnail.png": b""}
    cache.put(["variant", variants.identity, 0], entry)
    assert write_variants(variants, 1, tmp_path / "out")["variants"][0]["name"] == "cubesat_0000"
    assert not outside.exists()


def test_luggage_is_unpacked_inside_its_own_folder(tmp_path):
    name = "../" * 20 + f"{tmp_path}/outside"
    packed = PackedScenario(Scenario.load("flat"), {name: b"x"})
    packed.unpack()
    assert Path(packed.local(name)).read_bytes() == b"x"
    assert not any(tmp_path.iterdir())


def test_names_stay_text_in_reports():
    """XML can hold neither an escape character nor a file name's undecodable byte."""
    title, shown = f"{NASTY}\x1b\udc80", f"{NASTY}\ufffd\ufffd"
    summary = json.loads((V1 / "evaluation/score.json").read_text())
    assert ET.fromstring(junit(summary, title))[0].get("name") == shown
    html, body = new_page(title)
    add_table(body, [(title, title)])
    assert b"<b>" not in page_bytes(html)
    assert page_bytes(html).count(b"&lt;b&gt;") == 4


@pytest.mark.slow
def test_a_folders_name_and_a_description_stay_text_in_commands(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    name = NASTY.replace("/", "")
    shutil.copytree(V1 / "world", name)
    edit(Path(name, "manifest.json"), lambda tree: tree["settings"].update(description=NASTY))
    result = CliRunner().invoke(app, ["inspect", f"--out=[/red]/{name}.html", "--", name])
    assert result.exit_code == 0 and "[/red]" in result.output
    page = Path("[/red]", f"{name}.html").read_text()
    assert "<b>" not in page and f"<p>{escape(NASTY)}</p>" in page
    assert sorted(os.listdir()) == [name, "["]


def test_a_links_name_stays_text_in_urdf(copy):
    urdf = (folder := copy("sources")) / "cart.urdf"
    urdf.write_text(urdf.read_text().replace('"left_wheel"', quoteattr(name := f"../{NASTY}")))
    written = ET.fromstring(write_urdf(load_robot(folder / "robot.yaml").model, "robot"))
    assert name in {link.get("name") for link in written.iter("link")}
