"""Small robots, each built to show one behaviour of a joint, a wheel or a hand."""

import numpy as np
import trimesh
from PIL import Image

from moonyard.robots import load_robot


def link(name, mass, shape='sphere radius="0.02"', centre="0 0 0", place=None, inertia=0.01):
    collider = (
        f'<collision><origin xyz="{place or centre}"/><geometry><{shape}/></geometry></collision>'
    )
    return f"""<link name="{name}"><inertial><origin xyz="{centre}"/><mass value="{mass}"/>
  <inertia ixx="{inertia}" iyy="{inertia}" izz="{inertia}"/></inertial>{collider if shape else ""}</link>"""


def joint(name, kind, parent, child, place="0 0 0", axis="0 1 0", more=""):
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
  <origin xyz="{place}"/><axis xyz="{axis}"/>{more}</joint>"""


def limit(lower, upper, effort=100, velocity=100):
    return f'<limit lower="{lower}" upper="{upper}" effort="{effort}" velocity="{velocity}"/>'


def write(folder, parts, settings=""):
    (folder / "rig.urdf").write_text(f'<robot name="rig">{"".join(parts)}</robot>')
    (folder / "rig.yaml").write_text(f"model: rig.urdf\n{settings}")
    return folder / "rig.yaml"


BOB_MASS, BOB_ARM, BOB_INERTIA = 2.0, 0.5, 0.01 + 2.0 * 0.5**2


def pendulum(folder, more, control=None, extra=()):
    """A bob on a level arm, which a positive angle lowers. `spare` gives the robot a control."""
    parts = [
        link("base_link", 100, 'box size="1 1 .2"', inertia=20),
        link("bob", BOB_MASS, centre=f"{BOB_ARM} 0 0"),
        joint("pivot", "revolute", "base_link", "bob", "0 0 1", more=more),
        link("spare", 0.1, None),
        joint("spare", "continuous", "base_link", "spare", axis="0 0 1"),
        *extra,
    ]
    own = f", pivot: {{control: {control}}}" if control else ""
    return load_robot(write(folder, parts, f"joints: {{spare: {{control: velocity}}{own}}}"))


def wheel(name, parent, place, shape='cylinder radius="0.15" length="0.06"', more=""):
    """A wheel whose collider is turned onto its axle, as descriptions have it."""
    body = link(f"{name}_link", 1, shape).replace(
        '<origin xyz="0 0 0"/><geo', '<origin rpy="1.5708 0 0"/><geo'
    )
    return body + joint(name, "continuous", parent, f"{name}_link", place, more=more)


CORNERS = {"fl": (1, 1), "rl": (-1, 1), "fr": (1, -1), "rr": (-1, -1)}
SKID = "drive: {type: skid, left: [fl, rl], right: [fr, rr]}\n"


def cart_parts(more=""):
    wheels = (
        wheel(k, "base_link", f"{0.3 * x} {0.3 * y} 0", more=more) for k, (x, y) in CORNERS.items()
    )
    return [link("base_link", 16, 'box size=".5 .4 .1"', inertia=0.5), *wheels]


def rocker_parts(coupling):
    """A body that hangs between two rockers, with its weight ahead of their pivots."""
    parts = [link("base_link", 16, 'box size=".4 .3 .1"', centre=".05 0 .1", inertia=0.5)]
    for side, y, more in ("l", 0.3, ""), ("r", -0.3, coupling):
        parts += [link(f"rocker_{side}", 1, None)]
        parts += [
            joint(
                side,
                "revolute",
                "base_link",
                f"rocker_{side}",
                f"0 {y} 0",
                more=limit(-0.4, 0.4) + more,
            )
        ]
        parts += [
            wheel(f"{end}{side}", f"rocker_{side}", f"{x} 0 -.1")
            for end, x in (("f", 0.3), ("r", -0.3))
        ]
    return parts


def hinged_hand(arm):
    """The URDF of the built-in arm, with two-jointed fingers that one hinge drives."""
    start, end = arm.index('<joint name="left_finger_slide"'), arm.index('<joint name="tool_mount"')
    parts = []
    for side, sign in ("left", 1), ("right", -1):
        follows = '<mimic joint="left_knuckle"/>' if sign < 0 else ""
        parts += [
            link(f"{side}_bone", 0.03, 'box size=".02 .008 .06"', "0 0 .03", inertia=1e-5),
            joint(
                f"{side}_knuckle",
                "revolute",
                "hand",
                f"{side}_bone",
                f"0 {sign * 0.005} .04",
                f"{-sign} 0 0",
                limit(0, 1, 1.5, 2) + follows,
            ),
            link(f"{side}_tip", 0.03, 'box size=".028 .01 .06"', "0 0 .03", inertia=1e-5),
            joint(
                f"{side}_tip_joint",
                "revolute",
                f"{side}_bone",
                f"{side}_tip",
                "0 0 .06",
                f"{-sign} 0 0",
                limit(-1, 0) + '<mimic joint="left_knuckle" multiplier="-1"/>',
            ),
        ]
    return arm[:start] + "".join(parts) + arm[end:]


def painted_cart(folder):
    """A cart whose body is a ring, textured red on its left and green on its right, with no collider."""
    ring = trimesh.creation.torus(0.25, 0.08)
    image = Image.fromarray(np.array([[(0, 200, 0)] * 8 + [(200, 0, 0)] * 8] * 16, np.uint8))
    ring.visual = trimesh.visual.TextureVisuals(0.5 + ring.vertices[:, 1::-1], image=image)
    (folder / "ring.obj").write_text(
        trimesh.exchange.obj.export_obj(ring, mtl_name="ring.mtl").replace("material_0", "paint")
    )
    (folder / "ring.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
    image.save(folder / "paint.png")
    visual = (
        '<visual><origin xyz="0 0 .2"/><geometry><mesh filename="ring.obj"/></geometry></visual>'
    )
    body = link("base_link", 16, None, inertia=0.5).replace("</link>", visual + "</link>")
    return write(folder, [body, *cart_parts()[1:]], SKID)
