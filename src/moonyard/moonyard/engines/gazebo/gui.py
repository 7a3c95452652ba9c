"""Gazebo's GUI, showing worlds that are simulated elsewhere."""

import os
import xml.etree.ElementTree as ET
from collections.abc import Sequence

from moonyard.engines.gazebo import bindings, sdf
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.engines.gazebo.renderer import flattened, static_scene, visual_poses
from moonyard.errors import MoonyardError
from moonyard.pose import Pose, Vector
from moonyard.robots.model import Body, Link, Shape
from moonyard.state import State
from moonyard.storage import xmltree
from moonyard.storage.folders import write_files
from moonyard.world import World
from moonyard.world.sdf.gui_config import add_gui
from moonyard.world.sdf.scene import Scene, prop_model

FLAG = Link(
    "flag",
    visuals=(
        Shape("cylinder", (0.015, 1.4), Pose((0, 0, 0.7)), (0.9, 0.9, 0.9, 1)),
        Shape("box", (0.45, 0.01, 0.3), Pose((0.23, 0, 1.24)), (0.1, 0.8, 0.3, 1)),
    ),
)
SCENERY = ("ground", "rocks", "sun")


class GazeboGui:
    """A Gazebo window.

    The GUI cannot outlive its server, so one server keeps running and its scenery is replaced for
    each new world.
    """

    def __init__(self) -> None:
        bindings.release()
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise MoonyardError("the GUI needs a display, and DISPLAY is not set.")
        self._process: GazeboProcess | None = None
        self._bodies: Sequence[Body] = ()
        self._flags: dict[str, list[float]] = {}
        self._files: set[str] = set()
        self._shown = 0

    @property
    def opened(self) -> bool:
        return self._process is not None

    def show(
        self, world: World, bodies: Sequence[Body], goals: Sequence[Vector], eye: Pose
    ) -> None:
        """Show a world from the camera pose `eye`, with a flag at each goal.

        The first call opens the window. Every later call must pass the same robots.
        """
        self._bodies, self._shown = bodies, self._shown + 1
        self._flags = {f"goal{index}": flattened(Pose(goal)) for index, goal in enumerate(goals)}
        scene = static_scene(world, bodies)
        props = [prop_model(prop.name) for prop in world.props]
        scenery = [part for part in scene.element if part.get("name") in (*SCENERY, *props)]
        if self._process is None:
            for name in self._flags:
                sdf.add_visual_model(scene, name, FLAG)
            add_gui(scene.element, world, eye)
            self._process = GazeboProcess("gui_server:GuiServer")
            self._process.load(
                sdf.finish(scene, Physics={}, SceneBroadcaster={}, UserCommands={}), props
            )
        else:
            self._exchange(self._process, scene, scenery, eye)
        self._files = set(scene.files)

    def update(self, state: State) -> bool:
        """Move the robots and props to `state`, and return whether the window is still open."""
        assert self._process is not None
        poses = visual_poses(self._bodies, state, f"-{self._shown}" if self._shown > 1 else "")
        return bool(self._process.call("refresh", {**self._flags, **poses}))

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _exchange(
        self, child: GazeboProcess, scene: Scene, scenery: list[ET.Element], eye: Pose
    ) -> None:
        """Replace the scenery in the running server with that of a new world."""
        write_files(child.scene, scene.files)
        documents = {}
        for part in scenery:
            part.set("name", f"{part.get('name')}-{self._shown}")
            for reference in part.iter():
                if reference.text in scene.files:
                    reference.text = str(child.scene / reference.text)
            root = ET.Element("sdf", version="1.9")
            root.append(part)
            documents[part.attrib["name"]] = part.tag, xmltree.serialize(root).decode()
        child.call("exchange", documents, flattened(eye))
        # Keep the previous world's files, because the GUI may not have read them yet.
        for path in child.scene.glob("assets/*"):
            if f"assets/{path.name}" not in self._files | scene.files.keys():
                path.unlink()
