"""The baseline: Gazebo used as its tutorials teach.

A `gz sim -s` server with the default systems, DiffDrive, a model for each rock, stepped by the
world's control service, and restarted for a new world. It computes no observation. Its physics
step is the world's, so that it is compared with moonyard at an equal step.
"""

import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import trimesh

from moonyard.engines.gazebo import bindings, masks, sdf
from moonyard.robots import Robot
from moonyard.state import DEFAULT_RATE, Pose
from moonyard.storage import xmltree
from moonyard.storage.folders import write_files
from moonyard.storage.xmltree import add
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.world import World
from moonyard.world.sdf.scene import Scene

CONTROL_MS = round(1000 / DEFAULT_RATE)
CONTROL = "/world/moonyard/control"


def write_world(folder: Path, world: World, robot: Robot, start: Pose) -> None:
    scene = Scene(world, visuals=False)
    scene.element.findall("physics/real_time_factor")[0].text = "0"
    (ground,) = scene.element.findall("model[@name='ground']")
    ground.remove(ground.findall("link[@name='rocks']")[0])
    for index, corners in enumerate(rock_triangles(world.rocks, world.ground.rock_shapes)):
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
        uri = scene.store(f"rock{index}.stl", mesh.export(file_type="stl"))
        model = add(scene.element, "model", {"static": True}, name=f"rock{index}")
        add(
            add(model, "link", name="link"),
            "collision",
            {"geometry": {"mesh": {"uri": uri}}},
            name="rock",
        )
    sdf.add_body(scene, "rover", robot.body("rover", start))
    masks.complete(scene)
    joints, drive = sdf.joint_names(robot.model), robot.drive
    options = {
        "wheel_separation": 2 * drive.centres[0, 1],
        "wheel_radius": drive.wheel_radius,
        "topic": "/cmd_vel",
    }
    names = {"filename": "gz-sim-diff-drive-system", "name": "gz::sim::systems::DiffDrive"}
    plugin = add(scene.element.findall("model")[-1], "plugin", options, **names)
    for wheel, centre in zip(drive.wheels, drive.centres, strict=True):
        add(plugin, "left_joint" if centre[1] > 0 else "right_joint", joints[wheel])
    write_files(folder, {**scene.files, "world.sdf": xmltree.serialize(scene.root)})


def message(module: str, name: str) -> Any:
    return getattr(bindings.load("msgs", f".{module}_pb2"), name)


class Tutorial:
    """Run it in a worker, which gives it a partition and ends the server with it."""

    def measure(
        self, world: World, robot: Robot, start: Pose, commands: list[tuple[float, float]]
    ) -> tuple[float, float]:
        """Seconds from starting the server to the end of its first step, and then steps a second."""
        control, reply = message("world_control", "WorldControl"), message("boolean", "Boolean")
        twist, node = message("twist", "Twist"), bindings.load("transport").Node()
        cmd_vel, folder = node.advertise("/cmd_vel", twist), Path(tempfile.mkdtemp())
        write_world(folder, world, robot, start)
        reached, goal = threading.Event(), [CONTROL_MS]
        updates = world.settings.updates

        def on_clock(clock: Any) -> None:
            if round(clock.sim.sec * 1e3 + clock.sim.nsec / 1e6) == goal[0]:
                reached.set()

        started = time.perf_counter()
        # Without the flag, Jetty takes its first steps in a world that is still empty.
        subprocess.Popen(["gz", "sim", "-s", "--wait-for-assets", folder / "world.sdf"])
        while CONTROL not in node.service_list():
            time.sleep(0.02)
        step = control(pause=True, multi_step=updates)
        node.request(CONTROL, step, control, reply, 60_000)
        node.subscribe(message("clock", "Clock"), "/world/moonyard/clock", on_clock)
        reached.wait()
        running = time.perf_counter()
        for speed, turn_rate in commands:
            goal[0] += CONTROL_MS
            reached.clear()
            cmd_vel.publish(twist(linear={"x": speed}, angular={"z": turn_rate}))
            # Beside a subscriber a request waits out its whole timeout, so the clock is the answer.
            node.request(CONTROL, step, control, reply, 1)
            reached.wait()
        return running - started, len(commands) / (time.perf_counter() - running)
