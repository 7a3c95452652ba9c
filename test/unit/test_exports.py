"""Random small worlds and meshes, read back by something other than what wrote them."""

import io
import struct
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import trimesh
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rasterio.io import MemoryFile
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

import moonyard
from moonyard.assets import Variants
from moonyard.assets.io.sdf import model_files
from moonyard.cli.exports.geotiff import geotiff
from moonyard.cli.exports.gltf import glb
from moonyard.cli.exports.nav2 import nav2_map
from moonyard.world.sdf.scene import Scene
from support.meshes import SMALL, STEADY, glb_json
from support.scenes import ROVER

SEEDS = st.integers(0, 2**32)
WRECK = {"base": "debris", "count": 1, "vary": {"texture": {"size": 32}}}


@st.composite
def worlds(draw, steepest=40.0, **more):
    """Of any size and number of samples, and like neither their mirror image nor their transpose."""
    size = draw(st.floats(3, 12))
    terrain = {
        "size": size,
        "resolution": size / draw(st.integers(2, 40)),
        "slope": {"angle": draw(st.floats(0, steepest)), "azimuth": draw(st.floats(0, 360))},
        "rocks": {"density": 60, "min_diameter": 0.4},
    }
    return moonyard.generate("flat", draw(SEEDS), {"terrain": terrain, **more})


def numbers(element, path):
    return np.array(element.findtext(path).split(), float)


def stl_triangles(content):
    row = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    rows = np.frombuffer(content, row, offset=84)
    assert len(rows) == struct.unpack_from("<I", content, 80)[0]
    return rows["corners"].astype(float)


def glb_triangles(content):
    """By node: [face, corner, xyz], placed, and turned from glTF's y up to z up."""
    tree, found = glb_json(content), {}
    assert struct.unpack_from("<4sII", content) == (b"glTF", 2, len(content))
    buffer = content[28 + struct.unpack_from("<I", content, 12)[0] :]

    def read(index):
        accessor = tree["accessors"][index]
        start = tree["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        kind, width = {5125: ("<u4", 1), 5126: ("<f4", 3)}[accessor["componentType"]]
        start += accessor.get("byteOffset", 0)
        return np.frombuffer(buffer, kind, width * accessor["count"], start).reshape(-1, 3)

    for node in (node for node in tree["nodes"] if "mesh" in node):
        (primitive,) = tree["meshes"][node["mesh"]]["primitives"]
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        points = read(primitive["attributes"]["POSITION"]) @ turn.T + node.get("translation", 0)
        found[node["name"]] = (points[:, [0, 2, 1]] * (1, -1, 1))[read(primitive["indices"])]
    return found


def volume(triangles):
    """Positive if they are wound anticlockwise as seen from outside."""
    return np.linalg.det(triangles - triangles[0, 0]).sum() / 6


def assert_same_points(found, expected, within):
    found, expected = found.reshape(-1, 3), expected.reshape(-1, 3)
    assert KDTree(found).query(expected)[0].max() < within
    assert KDTree(expected).query(found)[0].max() < within


def assert_rocks(triangles, world):
    each = triangles.reshape(len(world.rocks), -1, 3, 3)
    assert each[..., 2].max(axis=(1, 2)) == pytest.approx(world.rocks["top"], abs=1e-5)
    for rock, own in zip(world.rocks, each, strict=True):
        assert np.hypot(*(own[..., :2] - (rock["x"], rock["y"])).T).max() < 0.51 * rock["diameter"]
        assert volume(own) > 0


@given(worlds())
def test_libtiff_finds_each_height_at_the_middle_of_its_pixel(world):
    image = Image.open(io.BytesIO(geotiff(world)))
    (across, down, _), (*_, left, top, _) = image.tag_v2[33550], image.tag_v2[33922]
    keys = {key: value for key, *_, value in np.reshape(image.tag_v2[34735], (-1, 4))}
    assert keys[1025] == 1  # a pixel is an area, and the tie point is its corner
    rows, columns = np.indices(image.size) + 0.5
    expected = world.height_at(left + columns * across, top - rows * down)
    assert np.asarray(image) == pytest.approx(expected, abs=1e-5)
    assert image.width * across == pytest.approx(world.size + across)


@given(worlds(steepest=15))
def test_nav2s_rules_put_the_maps_obstacles_on_the_tall_rocks(world):
    image, text = nav2_map(world, ROVER, "map.pgm")
    meta, (magic, width, height, white) = yaml.safe_load(text), image.split(maxsplit=4)[:4]
    shape, cell = (int(height), int(width)), meta["resolution"]
    shades = np.frombuffer(image[-shape[0] * shape[1] :], np.uint8).reshape(shape) / int(white)
    assert (magic, meta["negate"], meta["mode"]) == (b"P5", 0, "trinary")
    assert np.multiply(shape, cell) == pytest.approx([world.size] * 2)

    rows, columns = np.indices(shape) + 0.5
    x, y = meta["origin"][0] + columns * cell, meta["origin"][1] + (shape[0] - rows) * cell
    tall = world.rocks[world.rocks["exposed"] > 0.08]
    gaps = np.hypot(x[..., None] - tall["x"], y[..., None] - tall["y"]) - tall["diameter"] / 2
    gaps = gaps.min(axis=-1, initial=np.inf)
    assert (1 - shades[gaps < 0.7 * cell] > meta["occupied_thresh"]).all()
    assert (1 - shades[gaps > 0.71 * cell] < meta["free_thresh"]).all()


@pytest.mark.filterwarnings("ignore:Dataset has no geotransform")
@given(worlds())
def test_a_bundles_colliders_are_the_ground_and_the_rocks(world):
    scene = Scene(world, visuals=False)
    ground = scene.root.find(".//collision[@name='ground']")
    with MemoryFile(scene.files[ground.findtext(".//uri")]) as file, file.open() as image:
        pixels = image.read(1)
    *sides, rise = numbers(ground, ".//size")
    # As Gazebo lays it out: a cell for each sample, with the brightest at the full rise.
    axis = (np.arange(len(pixels)) + 0.5) / len(pixels) - 0.5
    expected = world.height_at(axis * sides[0], -axis[:, None] * sides[1])
    heights = numbers(ground, "pose")[2] + rise * (pixels / pixels.max())
    assert heights == pytest.approx(expected, abs=1e-6 + rise / 65535)
    if len(world.rocks):
        uri = scene.root.findtext(".//collision[@name='rocks']//uri")
        assert_rocks(stl_triangles(scene.files[uri]), world)


@settings(max_examples=5)
@given(worlds(steepest=10, props={"wreck": WRECK}))
def test_a_worlds_glb_holds_its_ground_rocks_and_props(world):
    nodes = glb_triangles(glb(world))
    ground, (prop,) = nodes.pop("ground"), world.props
    x, y, z = ground.mean(axis=1).T  # the middles, which also tell how the cells were split
    assert z == pytest.approx(world.height_at(x, y), abs=1e-5)
    upward = np.cross(ground[:, 1] - ground[:, 0], ground[:, 2] - ground[:, 0])[:, 2]
    assert upward.sum() / 2 == pytest.approx(world.size**2)
    if len(world.rocks):
        assert_rocks(nodes.pop("rocks"), world)
    turned = Rotation.from_quat(prop.pose.orientation).apply(prop.visual.shape.vertices)
    assert_same_points(np.concatenate(list(nodes.values())), turned + prop.pose.position, 1e-5)


def test_a_props_vertex_colours_and_finish_reach_the_worlds_glb(tmp_path):
    ball = trimesh.creation.icosphere(1, 0.3)
    ball.visual.vertex_colors = np.where(ball.vertices > 0, 200, 50).astype(np.uint8)
    ball.export(tmp_path / "ball.ply")
    vary = {"texture": {"size": 32}, "material": {"clearcoat": 0.5}}
    group = {"path": str(tmp_path / "ball.ply"), "count": 1, "vary": vary}
    tree = glb_json(glb(moonyard.generate("flat", 0, {"terrain.size": 4, "props.ball": group})))
    (primitive,) = tree["meshes"][-1]["primitives"]
    assert "COLOR_0" in primitive["attributes"]
    assert len({tree["accessors"][k]["count"] for k in primitive["attributes"].values()}) == 1
    assert "KHR_materials_clearcoat" in tree["materials"][primitive["material"]]["extensions"]


@pytest.mark.parametrize("kind", ["glb", "obj", "stl", "ply", "dae"])
@settings(max_examples=6)
@given(seed=SEEDS, count=st.integers(6, 30), sides=st.tuples(*[st.floats(0.1, 3)] * 3))
def test_a_convex_mesh_is_the_same_in_its_models_glb_stl_and_sdf(
    tmp_path_factory, kind, seed, count, sides
):
    points = np.random.default_rng(seed).uniform(-0.3, 0.7, (count, 3)) * sides
    mesh, path = trimesh.convex.convex_hull(points), tmp_path_factory.mktemp("mesh") / f"a.{kind}"
    mesh.export(path)
    variant = Variants(path, STEADY | SMALL | {"up": "z", "material.density": 500})[0]
    files, true = model_files(variant), ConvexHull(points)
    model = ET.fromstring(files[ET.fromstring(files["model.config"]).findtext("sdf")])

    (visual,) = glb_triangles(files[model.findtext(".//visual//uri")]).values()
    collider = stl_triangles(files[model.findtext(".//collision//uri")])
    for triangles in visual, collider:
        assert_same_points(triangles, points[true.vertices], 1e-5)
        assert volume(triangles) == pytest.approx(true.volume, rel=1e-3)
    assert numbers(model, ".//mass") == pytest.approx(500 * true.volume, rel=1e-3)
    assert numbers(model, ".//inertial/pose")[:3] == pytest.approx(mesh.center_mass, abs=1e-4)
    inertia = [numbers(model, f".//i{axes}")[0] for axes in ("xx", "xy", "xz", "yy", "yz", "zz")]
    expected = 500 * mesh.moment_inertia[np.triu_indices(3)]
    assert inertia == pytest.approx(expected, abs=1e-3 * expected.max())
