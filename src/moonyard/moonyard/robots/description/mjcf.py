"""Reading MJCF, through MuJoCo's own parser and compiler."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from moonyard.errors import describe
from moonyard.pose import Pose
from moonyard.robots.description.colliders import convex_hull
from moonyard.robots.description.description import DescribedSensor, Description
from moonyard.robots.description.elements import SLIPPERY
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.report import Report
from moonyard.robots.model import IDENTITY, Joint, Link, Mimic, Model, Shape
from moonyard.state import Mode
from moonyard.storage.xmltree import add

JOINTS: dict[int, Any] = {1: "ball", 2: "prismatic", 3: "revolute"}
"""The kind of joint for each value of `mjtJoint`, except the free joint."""
GEOMS: dict[int, Any] = {2: "sphere", 3: "capsule", 4: "ellipsoid", 5: "cylinder", 6: "box"}
"""The kind of shape for each primitive in `mjtGeom`."""
FORWARD = Pose(orientation=(-0.5, 0.5, 0.5, 0.5))
"""The frame with x forward and z up, in that of a MuJoCo camera, which looks along -z with y up."""
NUMBERS = (
    *(f"{one}_{key}" for one in ("body", "geom", "site", "cam") for key in ("pos", "quat")),
    *("body_ipos", "body_iquat", "body_mass", "body_inertia", "geom_size", "geom_rgba", "mat_rgba"),
    *("jnt_pos", "jnt_axis", "jnt_stiffness", "qpos0", "qpos_spring", "eq_data", "cam_fovy"),
    *("dof_armature", "dof_damping", "dof_frictionloss", "actuator_gear", "actuator_gainprm"),
)
"""The arrays that must be finite. MuJoCo compiles a NaN with a mere warning, and may then crash."""


def read_mjcf(_: ET.Element, resolver: FileResolver, report: Report) -> Description:
    """Read the one tree of bodies in an MJCF file that has joints."""
    # MuJoCo chooses its parser by the suffix, and does not know .mjcf or .XML.
    alias = f"{resolver.description}.xml"
    try:
        spec = mujoco.MjSpec.from_file(alias, include={alias: resolver.description.read_bytes()})
        compiled = spec.compile()
    except ValueError as error:
        raise ValueError(f"MuJoCo cannot load it: {describe(error):.500}.") from None
    for name in NUMBERS:
        if not (np.abs(getattr(compiled, name)) <= 1e30).all():
            what = name.replace("_", " ")
            raise ValueError(f"has a value that is not finite, in MuJoCo's {what}. Correct it.")
    folder = resolver.description.parent / spec.meshdir
    files = [folder / mesh.file if mesh.file else None for mesh in spec.meshes]
    return _Reader(compiled, files, report).description()


def _pose(position: np.ndarray, quaternion: np.ndarray) -> Pose:
    return Pose(tuple(position.tolist()), tuple(np.roll(quaternion, -1).tolist()))


class _Reader:
    def __init__(self, compiled: Any, files: list[Path | None], report: Report) -> None:
        self._m, self._files, self._report = compiled, files, report
        self._bodies = self._robot_bodies()
        self._origins: dict[int, Pose] = {}
        """The frame of each body's link, in the body's frame. A link's frame is at its joint."""

    def description(self) -> Description:
        m = self._m
        links: list[Link] = []
        joints: list[Joint] = []
        for body in self._bodies:
            added = self._joints(body) if links else []
            self._origins.setdefault(body, IDENTITY)
            links += [*(Link(joint.child) for joint in added[:-1]), self._link(body)]
            joints += added
        taken = {link.name for link in links}
        for site in np.flatnonzero(np.isin(m.site_bodyid, self._bodies)):
            if (name := m.site(site).name) and name not in taken:
                link, pose = self._placed(m.site_bodyid[site], m.site_pos[site], m.site_quat[site])
                links.append(Link(name))
                joints.append(Joint(f"{name}_site", "fixed", link, name, pose))
        model, modes = self._with_actuators(
            self._with_couplings(Model(tuple(links), tuple(joints)))
        )
        self._note_ignored()
        return Description(model, tuple(self._sensors()), modes)

    def _robot_bodies(self) -> list[int]:
        """Return the robot's bodies, parents first."""
        m = self._m
        roots = np.flatnonzero(m.body_parentid == 0)[1:].tolist()
        jointed = set(m.body_rootid[m.jnt_bodyid[m.jnt_type != 0]].tolist())
        robots = [root for root in roots if root in jointed] or roots
        if len(robots) != 1:
            names = ", ".join(self._name("body", root) for root in robots) or "none"
            raise ValueError(f"should hold one robot under <worldbody>, and holds these: {names}.")
        (root,) = robots
        others = [self._name("body", other) for other in roots if other != root]
        others += [self._name("geom", geom) for geom in np.flatnonzero(m.geom_bodyid == 0)]
        self._report.change("what else is under <worldbody> is left out", others)
        # A robot whose first body is hinged or slides is mounted on the world body.
        is_mounted = (m.jnt_type[m.jnt_bodyid == root] != 0).any()
        return [0] * bool(is_mounted) + np.flatnonzero(m.body_rootid == root).tolist()

    def _name(self, kind: str, index: Any) -> str:
        if kind == "body" and not index:
            return "mount"
        return getattr(self._m, kind)(index).name or f"{kind}{index}"

    def _placed(self, body: int, position: np.ndarray, quaternion: np.ndarray) -> tuple[str, Pose]:
        """Return a body's link, and a pose in the body's frame converted to that link's."""
        return self._name("body", body), self._origins[body].inverse() @ _pose(position, quaternion)

    def _joints(self, body: int) -> list[Joint]:
        """Return the joints to a body from its parent, with a link between each and the next."""
        m, name = self._m, self._name("body", body)
        parent, origin = self._placed(m.body_parentid[body], m.body_pos[body], m.body_quat[body])
        own, joints, anchor = np.flatnonzero(m.jnt_bodyid == body), [], np.zeros(3)
        for index in own:
            joint = self._joint(index)
            child = name if index == own[-1] else f"{joint.name}_link"
            # MuJoCo's position `ref` is the pose as drawn, and a Model's position 0 is.
            shift = replace(joint, origin=origin @ Pose(m.jnt_pos[index] - anchor))
            origin = shift.pose(0 if joint.kind == "ball" else -m.qpos0[m.jnt_qposadr[index]])
            joints.append(replace(joint, parent=parent, child=child, origin=origin))
            parent, origin, anchor = child, IDENTITY, m.jnt_pos[index]
        self._origins[body] = Pose(tuple(anchor.tolist()))
        return joints or [Joint(f"{name}_joint", "fixed", parent, name, origin)]

    def _joint(self, index: Any) -> Joint:
        m, kind = self._m, JOINTS[self._m.jnt_type[index]]
        dof, is_limited = m.jnt_dofadr[index], m.jnt_limited[index] and kind != "ball"
        effort = abs(m.jnt_actfrcrange[index]).max() if m.jnt_actfrclimited[index] else math.inf
        return Joint(
            self._name("joint", index),
            "continuous" if kind == "revolute" and not is_limited else kind,
            "",
            "",
            axis=tuple(m.jnt_axis[index].tolist()),
            limits=tuple(m.jnt_range[index].tolist()) if is_limited else Joint.limits,
            effort=float(effort),
            damping=float(m.dof_damping[dof]),
            friction=float(m.dof_frictionloss[dof]),
            stiffness=float(m.jnt_stiffness[index]),
            rest=float(m.qpos_spring[m.jnt_qposadr[index]]) if m.jnt_stiffness[index] else 0.0,
        )

    def _link(self, body: int) -> Link:
        m = self._m
        if not body:
            return Link(self._name("body", body), 1.0, inertia=(0.01, 0, 0, 0.01, 0, 0.01))
        name, centre = self._placed(body, m.body_ipos[body], m.body_iquat[body])
        ixx, iyy, izz = m.body_inertia[body].tolist()
        geoms = np.flatnonzero(m.geom_bodyid == body).tolist()
        solid = [geom for geom in geoms if m.geom_contype[geom] or m.geom_conaffinity[geom]]
        drawn = [geom for geom in geoms if m.geom_group[geom] < 3]  # as MuJoCo's viewer does
        return Link(
            name,
            float(m.body_mass[body]),
            centre,
            (ixx, 0.0, 0.0, iyy, 0.0, izz),
            tuple(self._shape(geom, collides=True) for geom in solid),
            tuple(self._shape(geom, collides=False) for geom in drawn),
        )

    def _shape(self, geom: int, collides: bool) -> Shape:
        m = self._m
        _, pose = self._placed(m.geom_bodyid[geom], m.geom_pos[geom], m.geom_quat[geom])
        rgba = m.geom_rgba[geom] if m.geom_matid[geom] < 0 else m.mat_rgba[m.geom_matid[geom]]
        kind, (a, b, c) = GEOMS.get(m.geom_type[geom], "geom"), m.geom_size[geom].tolist()
        sizes = {"sphere": (a,), "ellipsoid": (a, b, c), "box": (2 * a, 2 * b, 2 * c), "geom": ()}
        slippery = m.geom_condim[geom] == 1 and m.geom_priority[geom] > 0
        slippery = collides and bool(slippery or m.geom_friction[geom, 0] < SLIPPERY)
        colour = tuple(rgba.astype(float).round(4).tolist())
        shape = Shape(kind, sizes.get(kind, (a, 2 * b)), pose, colour, slippery=slippery)
        if m.geom_type[geom] != mujoco.mjtGeom.mjGEOM_MESH:
            return shape
        mesh = m.geom_dataid[geom]
        if file := self._files[mesh]:
            # The compiler moves a mesh to its centre of mass, and the file has it where it was.
            pose = pose @ _pose(m.mesh_pos[mesh], m.mesh_quat[mesh]).inverse()
            scale = tuple(m.mesh_scale[mesh].tolist())
            return replace(shape, kind="mesh", size=scale, pose=pose, file=str(file))
        points = m.mesh_vert[m.mesh_vertadr[mesh] :][: m.mesh_vertnum[mesh]]
        return convex_hull(pose.transform(points), shape)

    def _with_couplings(self, model: Model) -> Model:
        """Return the model with each linear equality between two joints as a mimic joint."""
        m, known, ignored = self._m, {joint.name for joint in model.movable}, []
        for index in np.flatnonzero(m.eq_active0):
            first, second, factors = m.eq_obj1id[index], m.eq_obj2id[index], m.eq_data[index]
            is_pair = m.eq_type[index] == mujoco.mjtEq.mjEQ_JOINT and second >= 0
            names = [self._name("joint", one) for one in (first, second) if is_pair]
            if not is_pair or factors[2:5].any() or not known.issuperset(names):
                ignored.append(self._name("equality", index))
                continue
            drawn = m.qpos0[m.jnt_qposadr[[first, second]]]
            offset = float(drawn[0] + factors[0] - factors[1] * drawn[1])
            mimic = Mimic(names[1], float(factors[1]), offset)
            model = model.with_joints([replace(model.joint(names[0]), mimic=mimic)])
        self._report.change("only linear equalities of two joints are kept, and not", ignored)
        return model

    def _with_actuators(self, model: Model) -> tuple[Model, dict[str, Mode]]:
        """Return the model with the actuators' force limits, and the mode of each one's joint."""
        m, known = self._m, {joint.name for joint in model.movable}
        modes: dict[str, Mode] = {}
        ignored = []
        for index in range(m.nu):
            on_joint = m.actuator_trntype[index] == mujoco.mjtTrn.mjTRN_JOINT
            if (
                not on_joint
                or (name := self._name("joint", m.actuator_trnid[index, 0])) not in known
            ):
                ignored.append(self._name("actuator", index))
                continue
            _, stiffness, damping = m.actuator_biasprm[index, :3]
            modes[name] = "position" if stiffness else "velocity" if damping else "effort"
            force = float(abs(m.actuator_forcerange[index]).max()) or math.inf
            if modes[name] == "effort" and m.actuator_ctrllimited[index]:
                most = float(abs(m.actuator_ctrlrange[index]).max())
                force = min(force, most * abs(float(m.actuator_gainprm[index, 0])))
            joint = model.joint(name)
            effort = min(joint.effort, force * abs(float(m.actuator_gear[index, 0])))
            model = model.with_joints([replace(joint, effort=effort)])
        self._report.change("actuators that do not drive one of the joints are ignored", ignored)
        servos = (name for name, mode in modes.items() if mode != "effort")
        self._report.change("servo gains are replaced by ideal servos within the limits", servos)
        return model, modes

    def _note_ignored(self) -> None:
        m, change = self._m, self._report.change
        change("tendons are ignored", (self._name("tendon", k) for k in range(m.ntendon)))
        geared = m.dof_jntid[m.dof_armature > 0]
        change("the armature of these joints is ignored", (self._name("joint", k) for k in geared))
        lifted = np.flatnonzero(m.body_gravcomp)
        change("the gravcomp of these bodies is ignored", (self._name("body", k) for k in lifted))
        self._report.change(
            "the scenario's physics replaces <option> and the contact settings, and links "
            "collide with each other only with `legs`"
        )

    def _sensors(self) -> Iterator[DescribedSensor]:
        """Yield the cameras, an IMU for each gyroscope, and the other sensors' names, as SDF."""
        m = self._m
        for index in np.flatnonzero(np.isin(m.cam_bodyid, self._bodies) & (m.cam_mode == 0)):
            link, pose = self._placed(m.cam_bodyid[index], m.cam_pos[index], m.cam_quat[index])
            width, height = (
                m.cam_resolution[index] if m.cam_resolution[index].min() > 1 else (160, 120)
            )
            fov = 2 * math.atan(math.tan(math.radians(m.cam_fovy[index]) / 2) * width / height)
            element = ET.Element("sensor", name=self._name("camera", index), type="camera")
            image = {"width": int(width), "height": int(height)}
            add(element, "update_rate", 10)
            add(element, "camera", {"horizontal_fov": fov, "image": image})
            yield DescribedSensor(link, pose @ FORWARD, element)
        inertial = [int(mujoco.mjtSensor.mjSENS_GYRO), int(mujoco.mjtSensor.mjSENS_ACCELEROMETER)]
        for index in np.flatnonzero(~np.isin(m.sensor_type, inertial)):
            kind = mujoco.mjtSensor(m.sensor_type[index]).name.removeprefix("mjSENS_").lower()
            element = ET.Element("sensor", name=self._name("sensor", index), type=kind)
            yield DescribedSensor("", IDENTITY, element)
        for index in np.flatnonzero(m.sensor_type == inertial[0]):
            site = m.sensor_objid[index]
            if m.site_bodyid[site] in self._bodies:
                link, pose = self._placed(m.site_bodyid[site], m.site_pos[site], m.site_quat[site])
                element = ET.Element("sensor", name=self._name("sensor", index), type="imu")
                yield DescribedSensor(link, pose, element)
