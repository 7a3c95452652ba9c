"""`moonyard perceive`: its labels against the world's own shapes, projected by its calibration."""

import shutil

import gymnasium
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from scipy import ndimage
from scipy.spatial import ConvexHull

import moonyard
from moonyard import MoonyardError
from support.recordings import run, sets

SCENE = {
    "terrain.size": 10,
    "terrain.rocks": {"density": 4, "min_diameter": 0.2},
    "props.wreck": {"base": "debris", "count": 2, "fixed": True, "max_slope": 30},
    "props.wreck.vary": {"geometry": {"size": 1.0}, "texture": {"size": 32}},
}
COMMAND = ["perceive", "moon_crater_field", *sets(SCENE), "--width", 200, "--height", 150]
MORE = ["--worlds", 3, "--views", 3, "--altitude", 1.5, 4, "--test", 0.4, "--workers", 1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("perceive")
    assert run(*COMMAND, *MORE, "--out", folder)["images"] == 9
    return folder


@pytest.fixture(scope="module")
def frames(folder):
    """Each image's split, world, record, and annotations with their masks."""
    worlds, found = [moonyard.generate("moon_crater_field", seed, SCENE) for seed in range(3)], []
    for path in folder.glob("annotations/*.json"):
        coco = COCO(path)
        for image in coco.loadImgs(coco.getImgIds()):
            things = coco.loadAnns(coco.getAnnIds(image["id"]))
            for thing in things:
                thing["mask"] = coco.annToMask(thing).astype(bool)
                thing["class"] = coco.cats[thing["category_id"]]["name"]
                thing["row"] = int(thing["object"].partition("[")[2][:-1])
            found.append((path.stem, worlds[image["seed"]], image, things))
    return found


def project(image, points):
    """Columns, rows and depths."""
    pose = np.array(image["camera_to_world"])
    u, v, depth = np.array(image["intrinsics"]) @ ((points - pose[:3, 3]) @ pose[:3, :3]).T
    return np.column_stack([u / depth, v / depth]), depth


def unproject(folder, image, mask):
    v, u = mask.nonzero()
    rays = np.linalg.solve(image["intrinsics"], [u, v, np.ones(len(u))])
    pose = np.array(image["camera_to_world"])
    return (rays * np.load(folder / image["depth_file"])[mask]).T @ pose[:3, :3].T + pose[:3, 3]


def corners(world, thing):
    if thing["class"] != "rock":
        prop = world.props[thing["row"]]
        return prop.pose.transform(prop.visual.shape.vertices)
    rock = world.rocks[thing["row"]]
    halves = np.array([rock["diameter"], rock["width"], rock["height"]]) / 2
    x, y, z = (world.ground.rock_shapes[rock["shape"]].reshape(-1, 3) * halves).T
    flat = (x + 1j * y) * np.exp(1j * rock["yaw"]) + rock["x"] + 1j * rock["y"]
    return np.column_stack([flat.real, flat.imag, z + rock["top"] - halves[2]])


def test_a_mask_is_its_solids_projected_outline_less_what_hides_it(folder, frames):
    checked = []
    for _, world, image, things in frames:
        depth = np.load(folder / image["depth_file"])
        pixels = np.dstack([*np.indices(depth.shape)[::-1], np.ones(depth.shape)])
        for thing in (thing for thing in things if thing["class"] != "crater"):
            outline, depths = project(image, corners(world, thing))
            if depths.min() > 0:
                outside = (pixels @ ConvexHull(outline).equations.T).max(axis=-1)
                assert outside[thing["mask"]].max() < 0.01
                assert depths.min() - 1e-3 < depth[thing["mask"]].min() < depths.max()
                if thing["class"] == "rock":  # convex, so nothing shows through it
                    assert depth[outside < -0.01].max() < depths.max() + 1e-3
                checked.append(thing["class"])
    assert checked.count("rock") > 20 and checked.count("prop:wreck") > 2


def test_depth_is_metric_and_craters_are_bowls_within_their_rims(folder, frames):
    bowls = 0
    for _, world, image, things in frames:
        semantic = np.asarray(Image.open(folder / image["semantic_file"]))
        x, y, z = unproject(folder, image, np.isin(semantic, (1, 2))).T
        is_inside = np.maximum(abs(x), abs(y)) < world.size / 2  # The ground goes on beyond.
        errors = abs(z - world.height_at(x, y))[is_inside]
        assert np.percentile(errors, 99) < 1e-3 and np.percentile(errors, 99.9) < 5e-3
        plain = unproject(folder, image, semantic == 1)
        for thing in (thing for thing in things if thing["class"] == "crater"):
            crater, bowls = world.craters[thing["row"]], bowls + 1
            centre, radius = (crater["x"], crater["y"]), crater["diameter"] / 2
            inside = unproject(folder, image, thing["mask"])
            assert np.linalg.norm(inside[:, :2] - centre, axis=1).max() < 1.12 * radius
            assert np.linalg.norm(plain[:, :2] - centre, axis=1).min() > 0.9 * radius
    assert bowls > 20


def test_the_files_of_a_frame_agree(folder, frames):
    for _, world, image, things in frames:
        rgb, semantic, instance = (
            np.asarray(Image.open(folder / image[key]))
            for key in ("file_name", "semantic_file", "instance_file")
        )
        sky = np.isinf(np.load(folder / image["depth_file"]))
        assert (sky == (semantic == 0)).all()
        assert not rgb[ndimage.minimum_filter(sky, 3)].any()  # Colours blend at an outline.
        assert rgb[~sky].any(axis=-1).mean() > 0.98  # Only the deepest shadows are as black.
        assert (semantic[instance > 0] > 1).all()
        beyond = (instance == 0) & (semantic > 1)  # Rocks outside the world have no instances.
        assert (semantic[beyond] == 3).all()
        assert (abs(unproject(folder, image, beyond)[:, :2]).max(axis=1) > 0.48 * world.size).all()
        for thing in things:
            rows, columns = thing["mask"].nonzero()
            assert (thing["mask"] == (instance == thing["instance"])).all()
            assert set(semantic[rows, columns]) == {thing["category_id"]}
            assert thing["area"] == len(rows) >= 16
            assert thing["bbox"] == [
                columns.min(),
                rows.min(),
                np.ptp(columns) + 1,
                np.ptp(rows) + 1,
            ]
    assert Image.open(folder / "preview.png").height > 1000


def test_each_view_has_its_own_sun_and_each_world_one_split(frames):
    assert len({image["id"] for *_, image, _ in frames}) == 9
    assert len({image["sun"]["azimuth"] for *_, image, _ in frames}) == 9
    placed = {(world.seed, split) for split, world, *_ in frames}
    assert len(placed) == 3 and len({split for _, split in placed}) > 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["orbit"], "nothing to see"),
        (["flat", "--altitude", 3, 1], "--altitude"),
        (["flat", "--fov", 180], "--fov"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, complaint):
    with pytest.raises(MoonyardError, match=complaint):
        run("perceive", *arguments, "--out", tmp_path / "set")
    assert not list(tmp_path.iterdir())


def test_a_resumed_set_shows_no_picture_from_outside_it(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "set")
    shutil.copy(copy / "rgb/000001_000.png", tmp_path / "private.png")
    frame = copy / "frames/000000_000.json"
    frame.write_text(frame.read_text().replace("rgb/000000_000", "../private"))
    with pytest.raises(MoonyardError, match="not a file of this folder"):
        run(*COMMAND, *MORE, "--out", copy)


def test_in_a_streamed_world_the_robot_is_shown_where_its_episode_starts(tmp_path):
    words = "moon_mare --env Navigate-v0 --worlds 1 --views 3 --altitude 1 1.5 --workers 1"
    small = "--width", 100, "--height", 75, "--validation", 0, "--test", 0
    run("perceive", *words.split(), *small, "--set", "terrain.size=2000", "--out", tmp_path)
    options = {"engine": "mujoco", "scenario": "moon_mare", "overrides": {"terrain.size": 2000}}
    with gymnasium.make("moonyard/Navigate-v0", **options) as env:
        start = env.reset(seed=0)[1]["position"]
    coco = COCO(tmp_path / "annotations/instances_train.json")
    robot, *_ = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["robot"])))
    points = unproject(tmp_path, coco.imgs[robot["image_id"]], coco.annToMask(robot).astype(bool))
    assert np.linalg.norm(start[:2]) > 100
    assert robot["position"] == pytest.approx(start, abs=0.01)
    assert np.linalg.norm(points - start, axis=1).max() < 1


def test_a_set_can_show_a_tasks_robot_and_props_in_stereo(tmp_path):
    words = (
        "moon_mare --env SampleCollection-v0 --baseline 0.2 --worlds 1 --views 6 --altitude 1 1.5"
    )
    small = "--width", 200, "--height", 150, "--validation", 0, "--test", 0, "--workers", 1
    run("perceive", *words.split(), *small, "--out", tmp_path)
    with gymnasium.make(
        "moonyard/SampleCollection-v0", engine="mujoco", scenario="moon_mare"
    ) as env:
        env.reset(seed=0)
        start = env.unwrapped.now.body.pose.position
    coco = COCO(tmp_path / "annotations/instances_train.json")
    assert coco.getAnnIds(catIds=coco.getCatIds(["task_prop"]))
    robot = max(
        coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["robot"]))), key=lambda one: one["area"]
    )
    image, mask = coco.imgs[robot["image_id"]], coco.annToMask(robot).astype(bool)
    assert np.linalg.norm(unproject(tmp_path, image, mask) - start, axis=1).max() < 1.3

    left, right = (
        np.asarray(Image.open(tmp_path / image[key]), float) for key in ("file_name", "right_file")
    )
    rows, columns = mask.nonzero()
    shift = (
        image["intrinsics"][0][0]
        * image["baseline"]
        / np.load(tmp_path / image["depth_file"])[mask]
    )
    errors = [
        abs(left[mask] - right[rows, (columns - k * shift).round().astype(int).clip(0, 199)]).mean()
        for k in (1, 0)
    ]
    assert errors[0] < errors[1] / 3
