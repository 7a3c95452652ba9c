"""Valid files of each format that we parse, and what must hold for any edit of one.

An edited file is refused with a `MoonyardError`, or else it gives finite values and can be used.
Files are written to the working directory.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import trimesh

import moonyard
from moonyard.assets import Variants
from moonyard.engines import make_engine
from moonyard.robots import load_robot
from moonyard.robots.detection.draft import draft_robot_file
from moonyard.state import Pose
from support import elevation_files, meshes, mutations, rigs
from support.scenes import flat

SAMPLES = Path(__file__).with_name("samples")
PROJECTION = """OBJECT = IMAGE_MAP_PROJECTION
  MAP_PROJECTION_TYPE = "POLAR STEREOGRAPHIC"
  A_AXIS_RADIUS = 1737.4 <KM>
  C_AXIS_RADIUS = 1737.4 <KM>
  CENTER_LATITUDE = -90 <DEG>
  CENTER_LONGITUDE = 0 <DEG>
  MAP_SCALE = 0.002 <KM/PIXEL>
  LINE_PROJECTION_OFFSET = 2500.5
  SAMPLE_PROJECTION_OFFSET = -500.5
END_OBJECT = IMAGE_MAP_PROJECTION
END
"""


def description(name):
    trimesh.creation.box((0.1, 0.1, 0.1)).export("box.stl")
    Path("wheel").mkdir(exist_ok=True)
    Path("wheel/model.sdf").write_bytes((SAMPLES / "wheel.sdf").read_bytes())
    return (SAMPLES / name).read_bytes()


def pds3(_):
    elevation_files.pds("site.lbl", more="MISSING_CONSTANT = -32768\nLINE_PREFIX_BYTES = 0")
    return Path("site.lbl").read_bytes().removesuffix(b"END\r\n") + PROJECTION.encode()


def pds4(_):
    elevation_files.pds4("site.xml", constants="<missing_constant>0x8000</missing_constant>")
    return Path("site.xml").read_bytes()


def mesh(name):
    if name.endswith(".glb"):
        return meshes.two_parts().export(file_type="glb")
    return trimesh.exchange.gltf.export_gltf(meshes.two_parts(), embed_buffers=True)["model.gltf"]


def use_robot(path):
    """Do as `robot init` does, and then drop the robot for a step."""
    text, has_parts = draft_robot_file(path, path.parent, {}, {})
    (file := path.with_suffix(".yaml")).write_text(
        text if has_parts else f"model: {path.name}\n{rigs.SKID}"
    )
    robot = load_robot(file)
    assert 0 < robot.model.mass < np.inf
    with make_engine("mujoco") as engine:
        engine.reset(flat(), [robot.body("robot", Pose((0, 0, 0.3)))])
        assert np.isfinite(engine.step({}).bodies["robot"].to_array()).all()


def use_dem(path):
    dem = {"path": str(path), **({"pixel_size": 2} if path.suffix == ".xml" else {})}
    world = moonyard.generate("flat", 0, {"terrain.dem": dem, "terrain.size": 8})
    assert np.isfinite(world.heights).all()


def use_mesh(path):
    variant = Variants(path, meshes.SMALL, cache=None)[0]
    assert 0 < variant.solid.mass < np.inf and np.isfinite(variant.solid.inertia).all()
    assert variant.glb().startswith(b"glTF")


class Format(NamedTuple):
    file: str
    sample: Callable
    mutate: Callable
    use: Callable


FORMATS = {
    "urdf": Format("rover.urdf", description, mutations.text, use_robot),
    "xacro": Format("rover.urdf.xacro", description, mutations.text, use_robot),
    "sdf": Format("rover.sdf", description, mutations.text, use_robot),
    "mjcf": Format("rover.xml", description, mutations.text, use_robot),
    "pds3": Format("site.lbl", pds3, mutations.text, use_dem),
    "pds4": Format("site.xml", pds4, mutations.text, use_dem),
    "gltf": Format("part.gltf", mesh, mutations.gltf, use_mesh),
    "glb": Format("part.glb", mesh, mutations.glb, use_mesh),
}


class Fuzzer:
    def __init__(self, name):
        self._format = FORMATS[name]
        self._sample = self._format.sample(self._format.file)
        self._use(self._sample, "valid")

    def is_accepted(self, seed):
        """Try one edit. Any exception but a refusal is a fault."""
        try:
            self._use(self._format.mutate(self._sample, Random(seed)), seed)
        except moonyard.MoonyardError:
            return False
        return True

    def _use(self, content, seed):
        # Each edit has its own name, since files are cached by their path and time.
        (path := Path.cwd() / f"{seed}_{self._format.file}").write_bytes(content)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._format.use(path)
