"""Descriptions as people really have them load as the clean ones do, and say what was changed."""

import math
import re

import mujoco
import numpy as np
import pytest
import trimesh

import moonyard
from moonyard.robots import load_robot
from moonyard.robots.description.urdf import write_urdf
from moonyard.state import Pose
from support import rigs

pytestmark = pytest.mark.filterwarnings("ignore:rig")
CART = "".join(rigs.cart_parts())


def load(folder, text=CART, settings=rigs.SKID):
    return load_robot(rigs.write(folder, [text], settings))


def load_file(folder, name, text, settings=rigs.SKID):
    (folder / name).write_text(text)
    (folder / "rig.yaml").write_text(f"model: {name}\n{settings}")
    return load_robot(folder / "rig.yaml")


def assert_is_the_cart(robot):
    corners = [(0.3 * x, 0.3 * y, 0) for x, y in rigs.CORNERS.values()]
    assert robot.drive.centres == pytest.approx(np.array(corners), abs=1e-4)
    assert robot.drive.motor_targets(0.3, 0) == pytest.approx([2] * 4, abs=1e-3)
    assert robot.drive.soil_wheel(robot.drive.wheels[0]).width == pytest.approx(0.06, abs=1e-4)
    assert robot.model.mass == pytest.approx(20)


def changed(robot, pattern):
    return any(re.search(pattern, change) for change in robot.changes)


def test_a_clean_description_has_no_changes(tmp_path):
    assert_is_the_cart(robot := load(tmp_path))
    assert robot.changes == ()


def test_a_floating_root_joint_is_the_free_base(tmp_path):
    root = '<link name="odom"/>' + rigs.joint("root", "floating", "odom", "base_link")
    assert_is_the_cart(load(tmp_path, root + CART))


@pytest.mark.parametrize("most", ["1e16", "1000", "3.14159"])
def test_wheels_may_be_revolute_with_huge_limits(tmp_path, most):
    text = "".join(rigs.cart_parts(rigs.limit(f"-{most}", most))).replace("continuous", "revolute")
    assert_is_the_cart(robot := load(tmp_path, text))
    assert {joint.kind for joint in robot.model.movable} == {"continuous"}


def test_a_base_may_face_along_another_axis(tmp_path):
    turn = rigs.joint("turn", "fixed", "drawn", "body").replace(
        "<origin", '<origin rpy="0 0 1.5707963"'
    )
    text = '<link name="drawn"/>' + turn + CART.replace("base_link", "body")
    with pytest.raises(moonyard.MoonyardError, match=r"base\.forward"):
        load(tmp_path, text)
    assert_is_the_cart(load(tmp_path, text, rigs.SKID + "base: {forward: y}"))


def test_an_invalid_inertia_is_corrected_with_its_moments_named(tmp_path):
    robot = load(tmp_path, CART.replace('izz="0.5"', 'izz="1.2"'))
    least, middle, most = np.linalg.eigvalsh(robot.model.link("base_link").tensor)
    assert least + middle >= most == pytest.approx(1.2)
    assert changed(robot, "'base_link'.*0.5, 0.5 and 1.2")


def with_mesh(uri):
    return CART.replace('box size=".5 .4 .1"', f'mesh filename="{uri}"')


def test_a_mesh_path_from_another_machine_is_found_in_its_package(tmp_path):
    (tmp_path / "cart/meshes").mkdir(parents=True)
    trimesh.creation.box((0.5, 0.4, 0.1)).export(tmp_path / "cart/meshes/body.stl")
    text = with_mesh("file:///opt/other/share/cart/meshes/body.stl")
    robot = load(tmp_path, text, rigs.SKID + "packages: {cart: cart}")
    assert changed(robot, "found elsewhere") and changed(robot, "convex hulls.*base_link")


def test_decomposed_pieces_leave_a_hollow_open(tmp_path):
    pytest.importorskip("coacd")
    walls = (
        trimesh.creation.box((0.1, 0.4, 0.2)).apply_translation((x, 0, 0.1)) for x in (-0.2, 0.2)
    )
    trimesh.util.concatenate([*walls, trimesh.creation.box((0.5, 0.4, 0.02))]).export(
        tmp_path / "u.stl"
    )
    volumes = []
    for settings in "", "decompose: [base_link]":
        link = load(tmp_path, with_mesh("u.stl"), rigs.SKID + settings).model.link("base_link")
        volumes.append(
            sum(trimesh.convex.convex_hull(one.outline()).volume for one in link.collisions)
        )
    assert volumes == pytest.approx([0.042, 0.0192], rel=0.2)


def xacro(text):
    return f'<robot name="rig" xmlns:xacro="http://www.ros.org/wiki/xacro">{text}</robot>'


def test_a_missing_package_matters_only_if_a_file_in_it_is_needed(tmp_path):
    plugin = (
        '<gazebo><plugin filename="control"><file>$(find absent)/a.yaml</file></plugin></gazebo>'
    )
    assert changed(load_file(tmp_path, "rig.xacro", xacro(CART + plugin)), "plugins.*control")
    includes = "".join(f'<xacro:include filename="$(find {name})/a.xacro"/>' for name in "ab")
    with pytest.raises(moonyard.MoonyardError, match="packages 'a', 'b' were not found"):
        load_file(tmp_path, "rig.xacro", xacro(includes + CART))


def sdf_link(name, mass, shape, pose="0 0 0 0 0 0", turn="0"):
    collider = (
        f'<collision name="c"><pose>0 0 0 {turn} 0 0</pose><geometry>{shape}</geometry></collision>'
    )
    return f'<link name="{name}"><pose>{pose}</pose><inertial><mass>{mass}</mass></inertial>{collider}</link>'


def test_an_sdf_world_with_local_includes_gives_its_one_robot(tmp_path):
    (tmp_path / "wheel").mkdir()
    tyre = "<cylinder><radius>0.15</radius><length>0.06</length></cylinder>"
    wheel = sdf_link("tyre", 1, tyre, turn="1.5707963")
    (tmp_path / "wheel/model.sdf").write_text(f'<sdf><model name="wheel">{wheel}</model></sdf>')
    parts = sdf_link("base_link", 16, "<box><size>.5 .4 .1</size></box>")
    for name, (x, y) in rigs.CORNERS.items():
        place = f"<name>{name}_wheel</name><pose>{0.3 * x} {0.3 * y} 0 0 0 0</pose>"
        parts += f"""<include><uri>model://wheel</uri>{place}</include>
<joint name="{name}" type="revolute"><parent>base_link</parent><child>{name}_wheel::tyre</child>
<axis><xyz>0 1 0</xyz><dynamics><spring_stiffness>2</spring_stiffness></dynamics></axis></joint>"""
    floor = '<model name="floor"><static>true</static><link name="link"/></model>'
    sun = "<include><uri>https://example.org/sun</uri></include>"
    cart = f'<model name="cart"><pose>5 5 1 0 0 1</pose>{parts}</model>'
    world = f'<sdf><world name="w">{floor}{sun}{cart}</world></sdf>'
    assert_is_the_cart(robot := load_file(tmp_path, "rig.sdf", world))
    assert changed(robot, "only 'cart'.*floor")
    assert robot.model.joint("fl").stiffness == 2


MJCF = """<mujoco><default><geom density="500"/><joint damping="0.3"/></default>
<worldbody><geom name="floor" type="plane" size="5 5 1"/>
  <body name="base" pos="1 2 3"><freejoint/><geom type="box" size=".2 .1 .05"/>
    <body name="arm" pos=".2 0 .1" euler="10 20 30">
      <joint name="yaw" pos="0 .05 0" axis="0 0 1" range="-90 90" ref="20"/>
      <joint name="pitch" pos=".03 0 0" axis="0 1 0" frictionloss="0.4"/>
      <geom type="capsule" fromto="0 0 0 .3 0 0" size=".02"/>
      <body name="tip" pos=".3 0 0"><joint name="slide" type="slide" axis="1 0 0" range="-1 1"/>
        <geom type="ellipsoid" size=".03 .02 .01"/><site name="point" pos=".1 .02 0" euler="0 40 0"/>
      </body></body></body></worldbody>
<equality><joint joint1="slide" joint2="yaw" polycoef="0 0.1 0 0 0"/></equality>
<actuator><motor joint="pitch" gear="3" ctrlrange="-2 2"/><position joint="yaw" kp="9"/></actuator>
</mujoco>"""


def test_mjcf_has_the_kinematics_and_masses_that_mujoco_gives_it(tmp_path):
    settings = "joints: {yaw: {control: position}, pitch: {control: effort}}"
    robot = load_file(tmp_path, "rig.xml", MJCF, settings)
    compiled = mujoco.MjModel.from_xml_string(MJCF)
    data, model = mujoco.MjData(compiled), robot.model
    data.qpos[:3], data.qpos[7:] = 0, (0.7, -0.5, 0.2)
    mujoco.mj_forward(compiled, data)
    point = model.link_pose("point", Pose(), data.qpos[7:])
    assert point.position == pytest.approx(data.site("point").xpos)
    assert point.rotation.ravel() == pytest.approx(data.site("point").xmat)
    assert model.inertial_at(data.qpos[7:]).centre == pytest.approx(data.subtree_com[1])
    assert model.mass == pytest.approx(compiled.body_mass.sum())
    pitch, slide = model.joint("pitch"), model.joint("slide")
    assert (pitch.effort, pitch.friction, pitch.damping) == pytest.approx((6, 0.4, 0.3))
    assert slide.mimic == ("yaw", pytest.approx(0.1), pytest.approx(-0.1 * math.radians(20)))
    assert changed(robot, "left out: floor") and changed(robot, "servo gains.*yaw")


@pytest.mark.parametrize("name", ["rig.xml", "rig.XML", "rig.mjcf"])
def test_mjcf_of_any_suffix_finds_its_includes_and_meshes(tmp_path, name):
    trimesh.creation.box((0.1, 0.2, 0.3)).export(tmp_path / "box.stl")
    body = '<body><joint name="pan"/><geom type="mesh" mesh="box" density="500"/></body>'
    (tmp_path / "body.xml").write_text(f"<mujoco><worldbody>{body}</worldbody></mujoco>")
    text = '<mujoco><asset><mesh file="box.stl"/></asset><include file="body.xml"/></mujoco>'
    robot = load_file(tmp_path, name, text, "joints: {pan: {control: position}}")
    assert robot.model.link("body1").mass == pytest.approx(3)


def test_one_run_names_the_problems_of_the_robot_file_and_of_the_description(tmp_path):
    text = with_mesh("absent.stl").replace('xyz="0.3 0.3 0"', 'xyz="0,3 0.3 0"')
    settings = rigs.SKID.replace("rr", "rx") + "limits: {speed: fast}\nlokced: []"
    with pytest.raises(moonyard.MoonyardError, match="5 problems") as caught:
        load(tmp_path, text, settings)
    for cause in "absent.stl", "0,3", "'rx'", "limits.speed", "lokced":
        assert cause in str(caught.value)


def test_the_published_description_has_the_true_limits_and_couplings(tmp_path):
    more = '<mimic joint="l" multiplier="-1"/><dynamics damping="2" friction="3"/>'
    model = load(tmp_path, "".join(rigs.rocker_parts(more))).model
    again = load_file(tmp_path, "again.urdf", write_urdf(model, "robot")).model
    joint = again.joint("r")
    assert (joint.limits, joint.effort, joint.velocity) == ((-0.4, 0.4), 100, 100)
    assert (joint.mimic, joint.damping, joint.friction) == (("l", -1, 0), 2, 3)


def test_a_tool_frame_outside_the_fingers_gets_the_offset_that_corrects_it(tmp_path):
    (tmp_path / "arm.yaml").write_text("extends: arm\narm: {tool: hand}")
    with pytest.warns(UserWarning, match="not between the fingers") as caught:
        load_robot(tmp_path / "arm.yaml")
    offset = str(caught[0].message).rpartition(" to ")[2]
    (tmp_path / "arm.yaml").write_text(
        f"extends: arm\narm: {{tool: hand, tool_offset: {{position: {offset}}}}}"
    )
    robot = load_robot(tmp_path / "arm.yaml")
    assert robot.changes == ()
    assert robot.arm.rest.position == pytest.approx(load_robot("arm").arm.rest.position, abs=0.002)


def test_a_loose_rock_is_not_taken_for_a_robot_that_was_not_found(tmp_path):
    rock = (
        f'<model name="rock">{sdf_link("rock", 1, "<sphere><radius>1</radius></sphere>")}</model>'
    )
    includes = "".join(f"<include><uri>model://{name}</uri></include>" for name in ("sun", "cart"))
    with pytest.raises(moonyard.MoonyardError, match="not found: model://cart"):
        load_file(tmp_path, "rig.sdf", f'<sdf><world name="w">{rock}{includes}</world></sdf>')
