"""A robot and a site in a folder whose name has spaces and accents, in the engine."""

import numpy as np
import pytest
import trimesh

import moonyard
from moonyard.robots import load_robot
from support.robot_fixtures import write_cart
from support.scenes import driving, hold, rover

pytestmark = pytest.mark.filterwarnings("ignore:.*(colliders|meshes)")

SITE = """extends: flat
terrain: {resolution: 0.5, dem: {path: %s, pixel_size: 2}}
props: {crate: {path: %s}}
"""


def saved(folder, case):
    robot = write_cart(folder, "cart.urdf", ".stl", case(".stl"))
    for mesh in list(folder.rglob("*.stl")):
        mesh.rename(mesh.with_suffix(case(".stl")))
    with (folder / case("site.npy")).open("wb") as file:
        np.save(file, np.indices((20, 20))[0] / 20)
    trimesh.creation.box((0.3, 0.2, 0.1)).export(folder / case("crate.obj"), "obj")
    (folder / case("site.yaml")).write_text(SITE % (case("site.npy"), case("crate.obj")))
    return load_robot(robot), moonyard.generate(folder / case("site.yaml"))


def test_the_drive_is_that_from_a_plain_folder(tmp_path, engine):
    drives = []
    for name, case in (("plain", str.lower), ("mon été (1) & #2", str.upper)):
        robot, world = saved(tmp_path / name, case)
        engine.reset(world, [rover(world, robot=robot)])
        drives.append(hold(engine, 1, driving(robot, 0.5, 0.2)).pose.position)
    assert drives[0][0] > 0.2
    assert drives[1] == pytest.approx(drives[0], abs=1e-9)
