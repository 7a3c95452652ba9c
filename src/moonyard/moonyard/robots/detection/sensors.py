"""Converting a description's Gazebo sensors to those of a robot file."""

import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.description.description import DescribedSensor
from moonyard.robots.description.elements import numbers
from moonyard.robots.detection.lines import Line, rounded
from moonyard.robots.sensors import is_free_name

MAX_RATE = 100.0
"""The physics rate of a scenario that sets none, in Hz."""
FIRST_NAMES = {"imu": "imu", "scan": "scan", "lidar": "points", "camera": "camera"}
FIRST_NAMES |= {"altimeter": "altimeter"}
"""The name that the first sensor of each type gets, under which tools look for it."""

Keys = dict[str, Any]


def sensor_lines(sensors: Iterable[DescribedSensor]) -> tuple[list[Line], list[str]]:
    """Return a line for each sensor that moonyard has, and the names of the others."""
    lines: dict[str, Line] = {}
    unknown = []
    for link, pose, element in sensors:
        own, read = element.get("name", ""), READERS.get(element.get("type", ""))
        if read is None:
            unknown.append(f"{own} ({element.get('type')})")
            continue
        kind, keys, heading = read(element)
        placed, rate = pose @ heading, _number(element, "update_rate", 0) or MAX_RATE
        angles = zip(("roll", "pitch", "yaw"), rounded(np.degrees(placed.angles), 2), strict=True)
        place: Keys = {"position": rounded(placed.position)} if any(placed.position) else {}
        place |= {key: one for key, one in angles if one or (key, kind) == ("pitch", "altimeter")}
        name = FIRST_NAMES[kind]
        head: Keys = {"link": link}
        if name in lines:
            name, head = _free_name(own, kind, lines), {"type": kind, **head}
        slowed = f", which asks for {rate:g} Hz and so for a shorter physics.step" * (
            rate > MAX_RATE
        )
        keys = {**head, **place, "rate": rounded(min(max(rate, 0.01), MAX_RATE)), **keys}
        lines[name] = Line(name, keys, f"From {own}{slowed}.")
    return list(lines.values()), unknown


def _free_name(wanted: str, kind: str, taken: Collection[str]) -> str:
    options = [re.sub(r"[\W_]+", "_", wanted).strip("_"), *(f"{kind}{k}" for k in range(2, 999))]
    return next(name for name in options if is_free_name(name) and name not in taken)


def _number(element: ET.Element, path: str, default: float) -> float:
    return numbers(element.findtext(path), default)[0]


def _imu(element: ET.Element) -> tuple[str, Keys, Pose]:
    keys = {}
    for name, tag in {
        "gyroscope": "angular_velocity",
        "accelerometer": "linear_acceleration",
    }.items():
        for key, part in {"noise": "stddev", "bias": "bias_stddev"}.items():
            if element.find(path := f"imu/{tag}/x/noise/{part}") is not None:
                keys[f"{name}_{key}"] = _number(element, path, 0)
    return "imu", keys, Pose()


def _lidar(element: ET.Element) -> tuple[str, Keys, Pose]:
    def degrees(path: str) -> float:
        return math.degrees(_number(element, f"*/scan/{path}", 0))

    first, last = degrees("horizontal/min_angle"), degrees("horizontal/max_angle")
    beams, rings = (
        int(_number(element, f"*/scan/{k}/samples", 1)) for k in ("horizontal", "vertical")
    )
    keys: Keys = {"min_range": _number(element, "*/range/min", 0.1)}
    keys |= {"max_range": _number(element, "*/range/max", 30)}
    keys |= {"noise": _number(element, "*/noise/stddev", 0)}
    heading = Pose.from_angles((0, 0, 0), yaw=math.radians(first + last) / 2)
    if beams < 2:
        return "altimeter", keys, heading
    fov = min(rounded(last - first, 1), 360.0)
    keys = {"beams": min(beams, 8192), "fov": 360.0 if fov > 359.5 else fov, **keys}
    if rings < 2:
        return "scan", keys, heading
    lowest, highest = (rounded(degrees(f"vertical/{end}_angle"), 2) for end in ("min", "max"))
    return (
        "lidar",
        {**keys, "rings": min(rings, 128), "lowest": lowest, "highest": highest},
        heading,
    )


def _camera(element: ET.Element) -> tuple[str, Keys, Pose]:
    width, height = (
        _number(element, f"camera/image/{k}", v) for k, v in (("width", 320), ("height", 240))
    )
    scale = min(1, 2048 / max(width, height, 1))
    keys: Keys = {"width": round(scale * width), "height": round(scale * height)}
    keys["fov"] = min(
        rounded(math.degrees(_number(element, "camera/horizontal_fov", 1.047)), 1), 150.0
    )
    return "camera", keys, Pose()


READERS: dict[str, Callable[[ET.Element], tuple[str, Keys, Pose]]] = {
    "imu": _imu,
    **dict.fromkeys(("ray", "gpu_ray", "lidar", "gpu_lidar"), _lidar),
    **dict.fromkeys(("camera", "depth", "depth_camera", "rgbd", "rgbd_camera"), _camera),
}
"""By Gazebo's type of sensor, the function that gives its type here, its keys and its direction."""
