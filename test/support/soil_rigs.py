"""Rovers and a blade on a slide, for testing the soil against measurements and closed forms."""

import json
import math
from dataclasses import replace

import numpy as np

from moonyard.robots import load_robot
from moonyard.state import Command, Pose
from support.scenes import flat, rover

MGRU3_2021 = {0: 3.2, 5: 5.2, 10: 13.5, 15: 43.4, 20: 75.6, 25: 88.5}
MGRU3_2022 = {0: 2.5, 5: 5.1, 10: 10.4, 15: 35.5, 20: 73.8, 25: 83.8, 30: 89.7}
"""NASA's percent slip by degrees of slope. docs/reference/soil.md gives the source."""
RIM_SPEED = 0.2


def write_mgru3(folder, grousers=True):
    """Return an 88 kg rover with the wheels of NASA's MGRU3. Its frame is our own guess."""
    wheels = "".join(
        f"""<link name="{name}"><inertial><mass value="4"/>
        <inertia ixx="0.1" iyy="0.18" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><origin rpy="1.5707963 0 0"/>
        <geometry><cylinder radius="0.25" length="0.2"/></geometry></collision></link>
        <joint name="{name}" type="continuous"><parent link="base"/><child link="{name}"/>
        <origin xyz="{x} {y} 0"/><axis xyz="0 1 0"/><limit effort="150" velocity="10"/></joint>"""
        for name, x, y in (
            ("fl", 0.64, 0.6),
            ("rl", -0.64, 0.6),
            ("fr", 0.64, -0.6),
            ("rr", -0.64, -0.6),
        )
    )
    (folder / "mgru3.urdf").write_text(
        f"""<robot name="mgru3"><link name="base"><inertial><origin xyz="0 0 0.2"/><mass value="72"/>
        <inertia ixx="6" iyy="9" izz="13" ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><origin xyz="0 0 0.3"/><geometry><box size="1.2 0.9 0.3"/></geometry></collision>
        </link>{wheels}</robot>"""
    )
    ribs = ", grousers: {height: 0.025, count: 24}" if grousers else ""
    (folder / "mgru3.yaml").write_text(
        f"model: mgru3.urdf\ndrive: {{type: skid, left: [fl, rl], right: [fr, rr]{ribs}}}\n"
    )
    return load_robot(folder / "mgru3.yaml")


def slope(angle, **overrides):
    return flat(terrain__size=16, terrain__slope={"angle": angle, "azimuth": 0}, **overrides)


def climbing_slip(engine, robot, angle, seconds=20, **overrides):
    """Drive up a slope of GRC-1 on Earth, and return the percent slip in the second half."""
    world = slope(angle, **{"soil": "grc1", "physics__gravity": 9.81, **overrides})
    engine.reset(world, [rover(world, x=-3, robot=robot)])
    ahead, places = Command(robot.drive.motor_targets(RIM_SPEED, 0)), []
    for step in range(10 * (1 + seconds)):
        places.append(
            engine.step({"robot": ahead} if step >= 10 else {}).bodies["robot"].pose.position
        )
    uphill = math.cos(math.radians(angle)), 0, math.sin(math.radians(angle))
    travel = np.dot(places[-1] - places[-1 - 5 * seconds], uphill)
    return 100 * (1 - travel / (RIM_SPEED * seconds / 2))


def gantry(folder, height, **bucket):
    """Return an anchored body that moves a 0.5 m tool by its joints slide, lift and tilt.

    The edge starts at the given height, above the origin.
    """
    joints = (
        ("slide", "prismatic", "1 0 0"),
        ("lift", "prismatic", "0 0 1"),
        ("tilt", "revolute", "0 1 0"),
    )
    inertia = '<inertia ixx="2" iyy="2" izz="2" ixy="0" ixz="0" iyz="0"/>'
    inertial = f'<inertial><mass value="20"/>{inertia}</inertial>'
    marker = (
        '<collision><origin xyz="0 0 3"/><geometry><sphere radius="0.1"/></geometry></collision>'
    )
    parts, parent = [f'<link name="base">{inertial}{marker}</link>'], "base"
    for name, kind, axis in joints:
        parts.append(
            f"""<link name="{name}">{inertial}</link><joint name="{name}" type="{kind}">
            <parent link="{parent}"/><child link="{name}"/><axis xyz="{axis}"/>
            <limit lower="-3" upper="3" effort="5000" velocity="2"/></joint>"""
        )
        parent = name
    (folder / "gantry.urdf").write_text(f'<robot name="gantry">{"".join(parts)}</robot>')
    keys = {
        "model": "gantry.urdf",
        "joints": {name: {"control": "velocity"} for name, *_ in joints},
        "bucket": {"link": "tilt", "width": 0.5, **bucket},
    }
    (folder / "gantry.yaml").write_text(json.dumps(keys))
    return replace(
        load_robot(folder / "gantry.yaml").body("robot", Pose((0, 0, height))), anchored=True
    )


def write_walker(folder, sprung):
    """Return a 30 kg body on four feet, of 0.1 kg on servos or of 0.6 kg on shock absorbers."""
    inertia = '<inertia ixx="{0}" iyy="{0}" izz="{0}" ixy="0" ixz="0" iyz="0"/>'.format
    feet = "".join(
        f"""<link name="foot{k}"><inertial><mass value="{0.6 if sprung else 0.1}"/>{inertia(2e-4)}</inertial>
        <collision><geometry><sphere radius="0.05"/></geometry></collision></link>
        <joint name="leg{k}" type="prismatic"><parent link="base"/><child link="foot{k}"/>
        <origin xyz="{x} {y} -0.35"/><axis xyz="0 0 1"/><dynamics damping="{40 * sprung}"/>
        <limit lower="-0.02" upper="0.02" effort="1000" velocity="1"/></joint>"""
        for k, (x, y) in enumerate(((0.4, 0.4), (0.4, -0.4), (-0.4, 0.4), (-0.4, -0.4)))
    )
    base = f'<link name="base"><inertial><mass value="30"/>{inertia(2)}</inertial></link>'
    (folder / "walker.urdf").write_text(f'<robot name="walker">{base}{feet}</robot>')
    keys = {"model": "walker.urdf", "lights": {"lamp": {}}}
    keys |= {} if sprung else {"joints": {f"leg{k}": {"control": "position"} for k in range(4)}}
    (folder / "walker.yaml").write_text(json.dumps(keys))
    return load_robot(folder / "walker.yaml")
