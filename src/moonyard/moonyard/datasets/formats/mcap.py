"""Export to ROS 2 bags in MCAP storage, one for each episode.

The bags hold only standard messages, and ROS is not needed to write them. A topic or frame that a
live instance also has keeps the same name and meaning.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Final

import numpy as np
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from moonyard.datasets.formats import Progress
from moonyard.datasets.recording.dataset import Dataset
from moonyard.datasets.recording.episode import Episode
from moonyard.datasets.recording.job import RecordJob
from moonyard.envs.camera_observer import ONBOARD, CameraObserver
from moonyard.pose import Pose
from moonyard.rendering.panorama import Panorama
from moonyard.robots import Robot
from moonyard.robots.sensors import (
    OPTICAL,
    ColourCamera,
    ImageSensor,
    MonoCamera,
    RgbdCamera,
    StereoCamera,
    optical_frame,
)
from moonyard.sensors.cameras import lens
from moonyard.sensors.ros_messages import MessageBuilder
from moonyard.sensors.ros_names import command_topics, image_topics
from moonyard.state import BodyState
from moonyard.world.camera import Lens
from moonyard.world.settings import Settings

BAG_VERSION: Final = 8
"""The older of the two bag versions that rosbags writes, so that older ROS releases can read it."""
START = 1.0
"""The timestamp of the reset, in seconds. It is not 0, which tf takes to mean the latest time."""
LATCHED = ("/episode", "/instruction")
NEVER = QosTime(2147483647, 4294967295)

Messages = Iterator[tuple[str, Any]]
ImageSensors = dict[str, ImageSensor]
TYPES = get_typestore(Stores.ROS2_JAZZY)


class BagMessages(MessageBuilder):
    """Builds messages from the types of rosbags, which need no ROS installation."""

    def make(self, kind: str, **fields: Any) -> Any:
        return TYPES.types[kind.replace("/", "/msg/")](**fields)

    def sequence(self, values: np.ndarray) -> Any:
        return values


ros = BagMessages()


def write(folder: Path, dataset: Dataset, recording: RecordJob, progress: Progress) -> None:
    for episode in progress(dataset):
        with open_bag(folder / episode.split / f"{episode.seed:06d}") as bag:
            _fill(bag, episode, recording)


@cache
def register_types(package: Path) -> None:
    """Add the messages in a package's share folder to TYPES. A bag then holds their definitions."""
    for path in package.glob("msg/*.msg"):
        name = f"{package.name}/msg/{path.stem}"
        TYPES.register(get_types_from_msg(path.read_text(encoding="utf-8"), name))


def open_bag(path: Path) -> Writer:
    bag = Writer(path, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
    bag.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    return bag


def _fill(bag: Writer, episode: Episode, recording: RecordJob) -> None:
    robot, camera_observer = recording.core.robot, recording.core.observe.camera_observer
    connections = {}
    settings, _ = recording.core.scenario.resolve(episode.seed)
    sensors = _image_sensors(episode, robot, camera_observer)
    for step, times in enumerate(zip(episode.times, episode.capture_times, strict=True)):
        stamp, taken = map(_stamp, times)
        messages = (
            *_progress(episode, step, recording.env),
            _transforms(episode, step, robot, sensors, stamp, taken),
            *_state(episode, step, robot, stamp),
            *_observation(episode, step, sensors),
            *(
                _pictures(episode, step, camera_observer, settings, taken)
                if camera_observer
                else ()
            ),
            *_sensor_pictures(episode, step, sensors, settings, taken),
            *(_action(episode.actions[step], robot, stamp) if step < len(episode) else ()),
        )
        for topic, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = add_topic(bag, topic, kind, topic in LATCHED)
            bag.write(connections[topic], stamp, TYPES.serialize_cdr(message, kind))


def _stamp(seconds: float) -> int:
    return round((START + seconds) * 10**6) * 1000


def _image_sensors(episode: Episode, robot: Robot, observer: CameraObserver | None) -> ImageSensors:
    """Return the cameras that `--sensors` recorded, less any whose topics `--cameras` has taken."""
    taken = (
        {observer.mounts[k][0] for k in observer.cameras if k in observer.mounts}
        if observer
        else ()
    )
    return {
        name: sensor
        for name, sensor in robot.settings.sensors.mounted().items()
        if isinstance(sensor, ImageSensor) and name in episode.channels and name not in taken
    }


def add_topic(bag: Writer, topic: str, kind: str, is_latched: bool) -> Any:
    durability = QosDurability.TRANSIENT_LOCAL if is_latched else QosDurability.VOLATILE
    delivery = QosHistory.KEEP_LAST, 10, QosReliability.RELIABLE, durability
    qos = Qos(*delivery, NEVER, NEVER, QosLiveliness.AUTOMATIC, NEVER, False)
    return bag.add_connection(topic, kind, typestore=TYPES, offered_qos_profiles=[qos])


def _progress(episode: Episode, step: int, env: str) -> Messages:
    """Yield the episode's description at step 0, and the reward and end flags at later steps."""
    if step:
        yield "/reward", ros.make("std_msgs/Float64", data=episode.rewards[step - 1])
        yield "/terminated", ros.make("std_msgs/Bool", data=bool(episode.terminations[step - 1]))
        yield "/truncated", ros.make("std_msgs/Bool", data=bool(episode.truncations[step - 1]))
    else:
        description = json.dumps({"env": env, **episode.notes()})
        yield "/episode", ros.make("std_msgs/String", data=description)
        yield "/instruction", ros.make("std_msgs/String", data=episode.instruction)


def _transforms(
    episode: Episode, step: int, robot: Robot, sensors: ImageSensors, stamp: int, taken: int
) -> tuple[str, Any]:
    """Return the poses of the base and of every camera. `taken` is the stamp of the step's images."""
    body, base = BodyState.from_array(episode.body[step]), robot.model.links[0].name
    transforms = [ros.transform(ros.header(ros.time(stamp), "map"), base, body.pose)]
    for name, poses in episode.cameras.items():
        header, pose = ros.header(ros.time(taken), "map"), Pose(poses[step, :3], poses[step, 3:])
        transforms.append(ros.transform(header, optical_frame(_sensor(name)), pose @ OPTICAL))
    for name in (optical_frame(key, eye) for key, one in sensors.items() for eye in one.eyes):
        pose = robot.model.link_pose(name, Pose(), body.joint_positions)
        transforms.append(ros.transform(ros.header(ros.time(stamp), base), name, pose))
    return "/tf", ros.make("tf2_msgs/TFMessage", transforms=transforms)


def _state(episode: Episode, step: int, robot: Robot, stamp: int) -> Messages:
    body, header = BodyState.from_array(episode.body[step]), ros.header(ros.time(stamp), "map")
    base = robot.model.links[0].name
    yield "/ground_truth", ros.ground_truth(header, base, body)
    yield "/truth", ros.array(episode.truth[step])
    for name, rows in episode.soil.items():
        yield f"/soil/{name}", ros.array(rows[step])
    if names := robot.joint_names:
        yield "/joint_states", ros.joint_state(ros.header(ros.time(stamp), ""), names, body)


def _observation(episode: Episode, step: int, sensors: ImageSensors) -> Messages:
    """Yield the numeric channels of an observation, except the images."""
    for name, rows in episode.channels.items():
        is_image = name in sensors or name.rpartition("_")[0] in episode.cameras
        if not is_image and rows.dtype.kind != "U":
            yield f"/observation/{name}", ros.array(rows[step])


def _pictures(
    episode: Episode, step: int, camera_observer: CameraObserver, settings: Settings, stamp: int
) -> Messages:
    for name, sensor in camera_observer.cameras.items():
        header = ros.header(ros.time(stamp), optical_frame(_sensor(name)))
        own_lens = camera_observer.lens(name, settings)
        keys = f"{name}_rgb", f"{name}_depth"
        rgb, depth = (episode.channels[k][step] if k in episode.channels else None for k in keys)
        if rgb is not None and isinstance(sensor, ColourCamera | MonoCamera | StereoCamera):
            key, eye = camera_observer.mounts[name]
            yield from _eye_image(key, sensor, eye, rgb, own_lens, stamp)
        elif rgb is not None:
            yield from _image(_sensor(name), "color", rgb, own_lens, header)
        if depth is not None:
            depth = _unclipped(depth, camera_observer.max_range(name))
            yield from _image(_sensor(name), "depth", depth, own_lens, header)


def _sensor_pictures(
    episode: Episode, step: int, sensors: ImageSensors, settings: Settings, stamp: int
) -> Messages:
    for name, sensor in sensors.items():
        pixels, eyes, own_lens = episode.channels[name][step], sensor.eyes, lens(sensor, settings)
        if isinstance(sensor, RgbdCamera):
            header = ros.header(ros.time(stamp), optical_frame(name))
            yield from _image(name, "depth", _unclipped(pixels, sensor.max_range), own_lens, header)
        else:
            for eye, own in zip(eyes, pixels if len(eyes) > 1 else [pixels], strict=True):
                yield from _eye_image(name, sensor, eye, own, own_lens, stamp)


def _eye_image(
    name: str, sensor: ImageSensor, eye: str, pixels: np.ndarray, own_lens: Lens, stamp: int
) -> Messages:
    """As stereo_image_proc expects, both images of a pair are in the left camera's frame."""
    eyes = sensor.eyes
    header = ros.header(ros.time(stamp), optical_frame(name, next(iter(eyes))))
    return _image(name, eye, pixels, own_lens, header, max(eyes.values()) - eyes[eye])


def _image(
    name: str, stream: str, pixels: np.ndarray, own_lens: Lens, header: Any, baseline: float = 0.0
) -> Messages:
    image, calibration = image_topics(name, stream)
    yield f"/{image}", ros.image(header, pixels)
    if not isinstance(own_lens, Panorama):  # A panorama has no pinhole calibration.
        yield f"/{calibration}", ros.camera_info(header, own_lens, baseline)


def _unclipped(depth: np.ndarray, max_range: float) -> np.ndarray:
    """Depth is clipped at a camera's range, which ROS would read as an obstacle (REP 117)."""
    return np.where(depth < np.float32(max_range), depth, np.float32(np.inf))


def _sensor(camera: str) -> str:
    """Return the name that a robot file uses for an observation's camera."""
    return f"{camera}_camera" if camera in ("scene", "surround") else ONBOARD.get(camera, camera)


def _action(action: np.ndarray, robot: Robot, stamp: int) -> Messages:
    """Yield the action, both normalized and as the SI command that a live instance accepts."""
    yield "/action", ros.array(action)
    values, header = robot.scaled(action.tolist()), ros.header(ros.time(stamp), "")
    for part, topic in command_topics(robot).items():
        if message := ros.command(header, part, values[robot.spans[part]]):
            yield f"/{topic}", message
