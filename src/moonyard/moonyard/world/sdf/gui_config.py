"""The layout and first view of Gazebo's GUI."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from moonyard.pose import Pose
from moonyard.storage.xmltree import add

if TYPE_CHECKING:
    from moonyard.world.world import World

VIEW = "3D View"
# On Harmonic, a world that lists one GUI plugin gets none of the default ones.
HIDDEN_PLUGINS = (
    "GzSceneManager",
    "InteractiveViewControl",
    "CameraTracking",
    "MarkerManager",
    "SelectEntities",
    "EntityContextMenuPlugin",
    "VisualizationCapabilities",
    "Spawn",
)


def add_gui(parent: ET.Element, world: "World", eye: Pose | None = None) -> None:
    """Add the GUI configuration to an SDF world.

    With `eye`, the camera's initial pose, the GUI only displays a simulation that runs elsewhere,
    and has no controls.
    """
    gui = add(parent, "gui", fullscreen="0")
    appearance = world.settings.appearance
    view = {
        "engine": "ogre2",
        "scene": "scene",
        "ambient_light": [appearance.ambient] * 3,
        "background_color": appearance.sky,
        "camera_pose": (*eye.position, *eye.angles) if eye else first_view(world),
        "camera_clip": {"near": 0.1, "far": max(1000, 4 * world.size)},
    }
    _add_plugin(gui, "MinimalScene", view, showTitleBar=False, state="docked")
    for name in HIDDEN_PLUGINS:
        _add_plugin(gui, name, {}, showTitleBar=False, state="floating", width=5.0, height=5.0)
    if eye:
        return
    control = {"play_pause": True, "step": True, "start_paused": True, "use_event": True}
    statistics = {"sim_time": True, "real_time_factor": True}
    for name, side, width, options in (
        ("WorldControl", "left", 121.0, control),
        ("WorldStats", "right", 290.0, statistics),
    ):
        card = {
            "showTitleBar": False,
            "state": "floating",
            "width": width,
            "height": 72.0,
            "z": 1.0,
        }
        anchors = add(_add_plugin(gui, name, options, **card), "anchors", target=VIEW)
        for line in (side, "bottom"):
            add(anchors, "line", own=line, target=line)
    _add_plugin(gui, "EntityTree", {}, state="docked_collapsed")


def first_view(world: "World") -> tuple[float, ...]:
    """Return the initial camera pose as (x, y, z, roll, pitch, yaw).

    The camera looks across the direction of the sunlight, which shows the relief best.
    """
    yaw = math.radians(world.settings.sun.azimuth + 70)
    back = 0.3 * world.size
    x, y = -back * math.cos(yaw), -back * math.sin(yaw)
    middle = float(world.height_at(0, 0))
    z = max(float(world.height_at(x, y)), middle) + 0.14 * world.size
    return x, y, z, 0.0, math.atan2(z - middle, 0.8 * back), yaw


def _add_plugin(
    gui: ET.Element, name: str, options: Mapping[str, object], **card: Any
) -> ET.Element:
    """Add a GUI plugin, and return the <gz-gui> element that describes its panel."""
    title = VIEW if name == "MinimalScene" else name
    element = add(add(gui, "plugin", options, filename=name, name=title), "gz-gui")
    for key, value in card.items():
        kind = {bool: "bool", float: "double", str: "string"}[type(value)]
        add(element, "property", value, type=kind, key=key)
    return element
