"""One input past each limit. Run as a program, it tries them all with little memory to spare."""

import json
import resource
import struct
import time
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import rasterio
import trimesh
from PIL import Image

import moonyard
from moonyard.cli.options import overrides
from moonyard.robots import load_robot
from moonyard_ros.launch import plan
from moonyard_ros.nodes.request_limits import check_request
from support.processes import ROOT
from support.robot_fixtures import write_cart

SPARE_BYTES = 400_000_000
HERE = Path()
NAVIGATE = "moonyard/Navigate-v0"
XACRO = '<robot name="cart" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'


def file(name, content=b"", size=None):
    """Past its content the file is a hole, which takes no disk."""
    with open(name, "wb") as opened:
        opened.write(content if isinstance(content, bytes) else content.encode())
        opened.truncate(size)
    return name


def scenario(text="", size=None):
    moonyard.generate(file("site.yaml", text, size))


def flat(**values):
    moonyard.generate("flat", 0, {key.replace("__", "."): value for key, value in values.items()})


def doubling(first, step):
    """Sixty anchors, each of which holds the one before twice."""
    steps = (f"a{k + 1}: &a{k + 1} {step.replace('$', f'*a{k}')}" for k in range(60))
    return "{" + ", ".join([f"a0: &a0 {first}", *steps]) + "}"


def shared_lists():
    value = [0] * 10
    for _ in range(15):
        value = [value] * 10
    return value


def chain():
    for k in range(40):
        file(f"{k}.yaml", f"extends: {k + 1}.yaml")
    scenario("extends: 0.yaml")


def robot(old="", new="", name="cart.urdf"):
    load_robot(write_cart(HERE, name, old, new))


def description(content="", size=None):
    path = write_cart(HERE, "cart.urdf")
    file("checkout of it/urdf/cart.urdf", content, size)
    load_robot(path)


def macros():
    calls = "".join(
        f'<xacro:macro name="m{k + 1}"><a><xacro:m{k}/><xacro:m{k}/></a></xacro:macro>'
        for k in range(30)
    )
    leaf = f'<xacro:macro name="m0">{"<a/>" * 200}</xacro:macro>'
    description(XACRO.format(f"{leaf}{calls}<xacro:m30/>"))


def stl(faces=2_000_001):
    return str(
        Path(file("big.stl", bytes(80) + struct.pack("<I", faces), 84 + 50 * faces)).resolve()
    )


def instanced():
    """20,480 faces, placed a hundred times."""
    ball = trimesh.creation.icosphere(5)
    tree = json.loads(trimesh.exchange.gltf.export_gltf(ball, embed_buffers=True)["model.gltf"])
    tree["nodes"] = [{"mesh": 0, "translation": [k, 0, 0]} for k in range(100)]
    tree["scenes"] = [{"nodes": list(range(100))}]
    return file("many.gltf", json.dumps(tree))


def prop(**keys):
    flat(props__a=keys)


def image():
    Image.new("1", (9000, 9000)).save("big.png")
    prop(base="debris", vary={"texture": {"atlas": {"path": "big.png"}}})


def dem(size, **layout):
    shape = {"width": 20_000, "height": 20_000, "count": 1, "dtype": "float32", "sparse_ok": True}
    with rasterio.open(
        "big.tif", "w", transform=rasterio.Affine(1, 0, 500, 0, -1, 0), **shape, **layout
    ):
        pass
    flat(terrain={"size": size, "resolution": 10, "dem": {"path": "big.tif"}})


def launch(*assignments):
    plan.plan(plan.values_of(assignments, ROOT / "config"), ROOT / "config")


def request(**fields):
    from moonyard_interfaces.srv import Reset

    check_request(Reset.Request(**fields))


VALUES = "over 20,000 values, 20 levels or 1,000,000 characters"
ELEMENTS = "over 50,000 elements or 100 levels"
FACES = "faces; the limit is 2,000,000"
CASES = {
    "YAML size": (lambda: scenario(size=10**10), "over 1,000,000 bytes"),
    "robot YAML size": (lambda: load_robot(file("r.yaml", size=10**10)), "over 1,000,000 bytes"),
    "values": (lambda: scenario("a: [" + "0, " * 300_000 + "]"), VALUES),
    "nesting": (lambda: scenario("[" * 900_000), VALUES),
    "aliases": (lambda: scenario(doubling("[0]", "[$, $]")), VALUES),
    "an alias of itself": (lambda: scenario("a: &a [*a]"), VALUES),
    "aliases of long text": (lambda: scenario(doubling("x" * 50_000, "[$, $]")), VALUES),
    "merge keys": (lambda: scenario(doubling("{}", "{<<: [$, $]}")), VALUES),
    "a merge of itself": (lambda: scenario("a: &a {<<: *a}"), VALUES),
    "a long key": (lambda: scenario("? " + "k" * 9000 + "\n: [0]"), "key is over 1,000"),
    "--set": (lambda: overrides(["task=" + doubling("[0]", "[$, $]")]), VALUES),
    "an override's shared lists": (lambda: flat(task__a=shared_lists()), VALUES),
    "an override's array": (lambda: flat(task__a=np.broadcast_to(0.0, (10**6,) * 2)), VALUES),
    "an override's key": (lambda: flat(**{"a__" * 5000: 1}), VALUES),
    "extends": (chain, "too long"),
    "XML size": (lambda: description(size=10**10), "over 10,000,000 bytes"),
    "XML elements": (lambda: description("<robot>" + "<a/>" * 2_000_000), ELEMENTS),
    "XML depth": (lambda: description("<a>" * 1_000_000), ELEMENTS),
    "XML entities": (lambda: description('<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "entities"),
    "an include's size": (
        lambda: description(
            XACRO.format(f'<xacro:include filename="../../{file("big.xacro", size=10**10)}"/>')
        ),
        "big.xacro: is over 10,000,000 bytes",
    ),
    "macros": (macros, "expands to over 20,000 elements"),
    "links": (lambda: robot("</robot>", "<link/>" * 300 + "</robot>"), "1 to 300"),
    "shapes": (
        lambda: robot(
            "<visual>", "<visual><geometry><box/></geometry></visual>" * 3000 + "<visual>"
        ),
        "the limit is 3,000",
    ),
    "SDF frames": (
        lambda: robot(
            '<frame name="axle">',
            "".join(f'<frame name="{k}" attached_to="{k + 1}"/>' for k in range(5000))
            + '<frame name="5000"/><frame name="axle" attached_to="0">',
            "cart.sdf",
        ),
        "over 300 frames",
    ),
    "a collider's faces": (lambda: robot("../meshes/hull.stl", stl()), FACES),
    "a visual's faces": (
        lambda: robot("package://cart_description/meshes/missing.dae", stl()),
        FACES,
    ),
    "beams": (
        lambda: load_robot(file("r.yaml", "extends: rover\nsensors: {scan: {beams: 1e9}}")),
        "less than or equal to 8192",
    ),
    "a camera's pixels": (
        lambda: load_robot(file("r.yaml", "extends: rover\nsensors: {camera: {width: 1e6}}")),
        "less than or equal to 4096",
    ),
    "mesh size": (lambda: prop(path=file("big.obj", size=10**10)), "over 200,000,000 bytes"),
    "a prop's faces": (lambda: prop(path=stl()), FACES),
    "instanced faces": (lambda: prop(path=instanced()), FACES),
    "an image's pixels": (image, "67,108,864 pixels"),
    "props": (lambda: prop(base="debris", count=10**9), "less than or equal to 200"),
    "the props' texels": (
        lambda: prop(base="lunar_rock", count=17, vary={"texture": {"size": 4096}}),
        "texels in all",
    ),
    "samples": (
        lambda: flat(terrain__size=1e5, terrain__streamed=False),
        "the limits are 3 and 8,193",
    ),
    "a streamed world": (lambda: flat(terrain__size=1e6), "the limit is 200,000"),
    "craters": (lambda: flat(terrain__craters={"min_diameter": 0.001}), "the limit is 1,000,000"),
    "rocks": (lambda: flat(terrain__rocks={"min_diameter": 0.001}), "the limit is 200,000"),
    "a narrow range of rocks": (
        lambda: flat(
            terrain__size=500, terrain__rocks={"min_diameter": 0.001, "max_diameter": 0.001 + 1e-9}
        ),
        "the limit is 5,000,000",
    ),
    "a DEM's window": (lambda: dem(19_000, tiled=True), "the limit is 25,000,000"),
    "a DEM's block": (
        lambda: dem(100, blockysize=20_000, compress="deflate"),
        "the limit is 100,000,000",
    ),
    "robots": (lambda: moonyard.parallel_env(NAVIGATE, robots=10**9), "1 to 16"),
    "environments": (lambda: gymnasium.make_vec(NAVIGATE, 10**9, engine="mujoco"), "1 to 4096"),
    "instances": (lambda: launch("instances:=1000"), "instances: .*8"),
    "a ROS request": (lambda: request(scenario="a" * 10**7), "100,000"),
}


def main():
    cap = psutil.Process().memory_info().vms + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    results = {}
    for name, (case, _) in CASES.items():
        started = time.process_time()
        try:
            results[name] = ["accepted", repr(case())]
        except Exception as error:
            results[name] = [type(error).__name__, str(error)]
        results[name].append(time.process_time() - started)
    print(json.dumps(results))
