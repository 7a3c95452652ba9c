"""What is written to disk, opened by Gazebo as a user's own world would open it."""

import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import trimesh

import moonyard
from moonyard.assets import BASES, Variants, write_variants
from moonyard.engines.gazebo.body_info import BodyInfo
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.state import Pose
from moonyard.storage.xmltree import add, serialize
from support.meshes import SMALL, box, contents


@pytest.fixture(scope="module")
def gazebo():
    child = GazeboProcess("physics_server:PhysicsServer")
    yield child
    child.close()


def settle(gazebo, files, models, updates):
    """Each model's state, half a second before the end and at it."""
    gazebo.load(files, [BodyInfo(name, "link", None, {}) for name in models], 0.002, 0, [])
    return [np.array(gazebo.call("step", [], count)[0]) for count in updates]


def test_exported_models_come_to_rest_on_a_stock_ground_plane(gazebo, tmp_path):
    root = ET.Element("sdf", version="1.9")
    world = add(root, "world", name="stock")
    add(world, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")
    add(world, "physics", {"max_step_size": 0.002, "real_time_factor": 0}, name="p", type="ignored")
    ground = add(add(world, "model", {"static": True}, name="ground"), "link", name="link")
    add(
        ground,
        "collision",
        {"geometry": {"plane": {"normal": (0, 0, 1), "size": (99, 99)}}},
        name="c",
    )
    meshes = {}
    for index, base in enumerate([*BASES, box(tmp_path, "box.glb", centre=(0.3, 0.2, 0))]):
        folder = tmp_path / str(index)
        (entry,) = write_variants(Variants(base, SMALL), 1, folder)["variants"]
        points = trimesh.load(folder / entry["file"], force="mesh").vertices[:, [0, 2, 1]] * (
            1,
            -1,
            1,
        )
        meshes[entry["name"]] = points
        pose = (4 * index, 0, 0.02 - points[:, 2].min(), 0, 0, 0)
        add(world, "include", {"uri": folder / entry["model"], "pose": pose})
    before, after = settle(gazebo, {"world.sdf": serialize(root)}, meshes, (1500, 250))
    for (name, points), then, now in zip(meshes.items(), before, after, strict=True):
        size = np.ptp(points, axis=0).max()
        lowest = Pose(now[:3], now[3:7]).transform(points)[:, 2].min()
        assert lowest == pytest.approx(0, abs=0.002 + 0.04 * size), name
        assert np.abs(now - then)[:3].max() < 0.002 + 0.01 * size, name


def test_a_bundles_props_are_in_its_world_sdf(gazebo, tmp_path):
    group = {"base": "martian_rock", "count": 2, "vary": {"texture": {"size": 32}}}
    world = moonyard.generate("mars_plains", 1, {"terrain.size": 6, "props.ground": group})
    files = {str(name): content for name, content in contents(world.save(tmp_path)).items()}
    root = ET.fromstring(files["world.sdf"])
    root.find("world/physics/real_time_factor").text = "0"
    add(root[0], "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")
    assert all(uri.text in files for uri in root.iter("uri"))
    assert len(root.findall("world/model/link/visual[@name='visual']")) == 2
    (states,) = settle(
        gazebo, files | {"world.sdf": serialize(root)}, ["prop_ground_0", "prop_ground_1"], [100]
    )
    assert states[:, :3] == pytest.approx(world.prop_starts.array[:, :3], abs=0.02)


def test_gazebos_checker_accepts_a_bundle_and_a_model(tmp_path):
    group = {"base": "cubesat", "count": 1, "vary": {"texture": {"size": 32}}}
    moonyard.generate("moon_mare", 1, {"terrain.size": 6, "props.a": group}).save(tmp_path / "w")
    write_variants(Variants("debris", SMALL), 1, tmp_path / "v")
    for file in tmp_path / "w/world.sdf", tmp_path / "v/debris_0000/model.sdf":
        check = subprocess.run(["gz", "sdf", "--check", file], capture_output=True, text=True)
        assert (check.returncode, check.stderr) == (0, "")
