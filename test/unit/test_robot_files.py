import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pytest

from moonyard import MoonyardError
from moonyard.config import Document
from moonyard.robots import load_robot
from moonyard.robots.description.report import Report
from moonyard.robots.description.sdf import read_sdf
from moonyard.robots.description.urdf import read_urdf, write_urdf
from support.robot_fixtures import DRIVE

pytestmark = pytest.mark.filterwarnings("ignore:.*(colliders|meshes)")


@pytest.mark.parametrize("name", ["cart.urdf", "cart.sdf"])
def test_the_geometry_is_measured_and_the_base_put_between_the_wheels(cart, name):
    robot = load_robot(cart(name))
    assert robot.model.links[0].name == "base_link"
    assert robot.drive.centres == pytest.approx(np.array([[0, 0.25, 0], [0, -0.25, 0]]), abs=1e-5)
    assert robot.drive.ride_height == pytest.approx(0.1, abs=1e-5)
    assert robot.hull.min(axis=0) == pytest.approx([-0.45, -0.27, -0.1], abs=1e-5)
    assert {shape.kind for link in robot.model.links for shape in link.collisions} == {
        "cylinder",
        "hull" if name == "cart.urdf" else "box",
        "sphere",
    }


def test_a_missing_visual_and_replaced_colliders_warn(cart):
    with pytest.warns(UserWarning) as caught:
        load_robot(cart("cart.urdf"))
    missing, *_, replaced = (str(warning.message) for warning in caught)
    assert "package://cart_description/meshes/missing.dae" in missing
    assert "convex hulls" in replaced and replaced.endswith("a & b")


@pytest.mark.parametrize("way", ["packages", "AMENT_PREFIX_PATH", "GZ_SIM_RESOURCE_PATH"])
def test_a_package_is_found_where_it_is_named_or_installed(cart, tmp_path, monkeypatch, way):
    folder = tmp_path / "install/share/parts"
    path = cart("cart.urdf", "cart_description", "parts")
    shutil.copytree(tmp_path / "checkout of it/meshes", folder / "meshes")
    with pytest.raises(MoonyardError, match=r"would fall through the ground.*package://parts"):
        load_robot(path)
    if way == "packages":
        path.write_text(path.read_text() + "packages: {parts: install/share/parts}")
    monkeypatch.setenv(way, str(folder.parent if way.startswith("GZ") else folder.parent.parent))
    assert load_robot(path).drive.wheel_radius == pytest.approx(0.1, abs=1e-5)


def test_xacro_takes_arguments_and_finds_a_package_that_is_not_installed(cart, tmp_path):
    cart("body.urdf", 'value="5"', 'value="$(arg mass)"')
    path = cart("cart.xacro", settings=DRIVE + "xacro: {mass: 8}")
    (tmp_path / "checkout of it/urdf/cart.xacro").write_text(
        '<robot name="cart" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        '<xacro:include filename="$(find cart_description)/urdf/body.urdf"/></robot>'
    )
    assert load_robot(path).model.mass == 10


@pytest.mark.parametrize("name", ["cart.urdf", "cart.sdf"])
def test_the_published_description_reads_back_as_the_same_robot(cart, name):
    model = load_robot(cart(name, settings=DRIVE + "sensors: {camera: {pitch: 90, yaw: 30}}")).model
    again = read_urdf(ET.fromstring(write_urdf(model, "<cart>")), None, Report(Document(""))).model
    before, after = (each.link_poses(positions=[0.3, -1]) for each in (model, again))
    assert list(before) == list(after)
    for link, pose in before.items():
        assert after[link].transform(np.eye(3)) == pytest.approx(
            pose.transform(np.eye(3)), abs=1e-7
        )


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        (
            "",
            "",
            DRIVE.replace("[left_j", "[lef_j"),
            "robot.yaml:2: drive.left: .*Did you mean 'left_joint'",
        ),
        ("", "", "drive: {type: skid, left: [right_joint], right: [left_joint]}", "Swap"),
        ("", "", DRIVE.replace("differential", "ackermann"), "drive.steering: is needed"),
        (
            "",
            "",
            DRIVE + "sensors: {scan: {link: mast}}",
            "sensors.scan.link: the model has no 'mast'",
        ),
        ("", "", DRIVE + "sensors: {lidar: {}}", "sensors.lidar: unknown key"),
        ("", "", "", "drive: is missing"),
        ("<mu1>0<", "<mu1>1<", DRIVE, "sphere of 'caster' reaches the ground.*`casters`"),
        ('radius="0.05"', 'radius="inf"', DRIVE, "link 'caster': 'inf' should be a finite"),
        ("", "", DRIVE + "locked: [left_joint]", "also in drive.left"),
        ("", "", DRIVE + "sensors: {scan: {min_range: 40}}", "under max_range"),
        ('"caster"', '"odom"', DRIVE, "like a frame outside"),
        ("</robot>", "", DRIVE, "cart.urdf: is not valid XML"),
        ('ixx=".02"', 'ixx="-5"', DRIVE, "inertia that no body can have"),
        ('xyz="-0.2 0', 'xyz="-0,2 0', DRIVE, "decimal points"),
        ('type="fixed"', 'type="floating"', DRIVE, "joint 'caster' is floating"),
        ('<child link="caster"/>', '<child link="left"/>', DRIVE, "close a loop"),
        ("</robot>", '<link name="loose"/></robot>', DRIVE, "one tree"),
        (
            'type="fixed"',
            'type="revolute"',
            DRIVE,
            "joint 'caster': is revolute and has no <limit>",
        ),
        ('type="fixed">', 'type="prismatic"><limit lower="1"/>', DRIVE, "reversed range"),
        ('type="continuous">', 'type="revolute"><limit/>', DRIVE, "drive.left: .*equal limits"),
        ('sphere radius="0.05"', "box", DRIVE, "collides as a box of size"),
        ('<axis xyz="0 0 1"/>', "", DRIVE, "about the y axis"),
        ("../meshes/hull.stl", "../package.xml", DRIVE, "cannot be read as a mesh"),
    ],
)
def test_a_mistake_is_named_with_its_file(cart, old, new, settings, message):
    with pytest.raises(MoonyardError, match=message):
        load_robot(cart("cart.urdf", old, new, settings))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('type="continuous">', 'type="revolute"><limit lower="-1e16" upper="1e16"/>'),
        ("</robot>", '<gazebo reference="left"><mu1>0.05</mu1></gazebo></robot>'),
        (
            "<visual>",
            '<visual><geometry><capsule radius="1" length="1"/></geometry></visual><visual>',
        ),
        (
            "</robot>",
            '<link name="world"/><joint name="w" type="fixed"><origin xyz="3 0 0"/>'
            '<parent link="world"/><child link="a &amp; b"/></joint></robot>',
        ),
        ('name="cart"', 'name="cart" xmlns="http://www.ros.org"'),
        ("</robot>", "<gazebo><sensor:camera/></gazebo></robot>"),
        ('rpy="1.5707963 0 0"', 'quat_xyzw="0.7071067717131209 0 0 0.7071067906599741"'),
    ],
    ids=["limitless", "slippery", "capsule", "world link", "namespace", "prefix", "quaternion"],
)
@pytest.mark.filterwarnings("ignore:.*a visual of")
def test_common_quirks_give_the_same_robot(cart, old, new):
    def summary(path):
        robot = load_robot(path)
        links = [
            (link.name, [shape.slippery for shape in link.collisions]) for link in robot.model.links
        ]
        return links, robot.hull.round(9).tolist(), robot.drive.kinematics.rolling.tolist()

    assert summary(cart("cart.urdf", old, new)) == summary(cart("cart.urdf"))


def test_a_joint_whose_limits_are_equal_is_held_there(cart):
    seized = 'type="prismatic"><limit lower="0.1" upper="0.1"/>'
    model = load_robot(cart("cart.urdf", 'type="fixed">', seized)).model
    assert [joint.name for joint in model.movable] == ["left_joint", "right_joint"]
    assert model.link_poses()["caster"].position[0] == pytest.approx(-0.3)


def test_the_base_of_an_sdf_model_may_be_fixed_to_the_world(cart):
    anchor = '<joint name="w" type="fixed"><parent>world</parent><child>body</child></joint>'
    anchored = load_robot(cart("cart.sdf", "<gz:undeclared/>", anchor))
    assert anchored.digest() == load_robot(cart("cart.sdf")).digest()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<inertial>", '<inertial auto="true">', "link 'body': has an automatic inertia"),
        ("</mesh>", "<submesh><name>a</name></submesh></mesh>", "collides as a submesh"),
        ("<pose>0.2", '<pose relative_to="left">0.2', "placed relative to itself"),
        ("</sdf>", '<model name="other"><joint/></model></sdf>', "should hold one <model>"),
    ],
)
def test_what_an_sdf_model_would_lose_is_refused(cart, old, new, message):
    with pytest.raises(MoonyardError, match=message):
        load_robot(cart("cart.sdf", old, new))


POSED = """<sdf version="{version}"><model name="m">{frames}
<link name="a"><pose>0 0 1 0 0 0</pose></link>
<link name="b"><pose {pose}>1 2 3 0.3 0.5 0.7</pose>
  <collision name="c"><pose>0 1 0 0 0 0</pose><geometry><sphere/></geometry></collision></link>
<joint name="j" type="revolute"><parent>{parent}</parent><child>{child}</child>
  <pose>0 0 0.5 0.2 0 0</pose><axis><xyz {xyz}>0 1 0</xyz>{axis}</axis></joint></model></sdf>"""
FRAMES = """<frame name="f" attached_to="a"><pose>1 0 0 0 1 0</pose></frame>
<frame name="g" attached_to="b"><pose>0 1 0 1 0 0</pose></frame>"""


@pytest.mark.parametrize(
    "written",
    [
        {"version": "1.4"},
        {"version": "1.6"},
        {"version": "1.6", "axis": "<use_parent_model_frame>True</use_parent_model_frame>"},
        {"version": "1.6", "pose": 'frame="a"'},
        {"pose": 'degrees="True" relative_to="f"', "frames": FRAMES},
        {"xyz": 'expressed_in="f"', "frames": FRAMES},
        {"parent": "f", "child": "g", "frames": FRAMES},
        {"parent": "__model__"},
    ],
    ids=lambda written: " ".join(written.values())[:40],
)
def test_an_sdf_model_is_placed_as_sdformat_places_it(written):
    sdformat = pytest.importorskip("sdformat")
    usual = dict.fromkeys(("frames", "pose", "xyz", "axis"), "")
    text = POSED.format(**usual | {"version": "1.9", "parent": "a", "child": "b"} | written)
    (root := sdformat.Root()).load_sdf_string(text)
    axis = root.model().joint_by_index(0).axis(0).resolve_xyz("a")
    ball = root.model().link_by_name("b").collision_by_index(0).semantic_pose().resolve("a")

    model = read_sdf(ET.fromstring(text), None, Report(Document(""))).model
    child, (joint,) = model.link_poses()["b"], model.joints
    assert child.rotation @ joint.axis == pytest.approx([axis.x(), axis.y(), axis.z()], abs=1e-6)
    placed = child @ model.links[1].collisions[0].pose
    assert placed.position == pytest.approx([ball.x(), ball.y(), ball.z()], abs=1e-6)
