"""Renders and publishes camera images in a thread, so that real-time stepping is never delayed."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from moonyard.engines.gazebo.renderer import gazebo_renderer
from moonyard.envs import EpisodeLoop
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError
from moonyard.rendering.exposure import LUMINANCE
from moonyard.robots import Robot
from moonyard.robots.sensors import ImageSensor, optical_frame
from moonyard.sensors.cameras import lens
from moonyard.sensors.ros_names import image_topics
from moonyard.state import Moment, State
from moonyard.world.camera import Camera
from moonyard.world.settings import Settings
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.publishers import LazyPublisher, Publishers

Messages = list[tuple[LazyPublisher, Any]]
Gazebo = Callable[[Camera], np.ndarray]


class CameraTopics:
    """The images and calibrations of one camera."""

    def __init__(self, publishers: Publishers, name: str, sensor: ImageSensor, depth: int) -> None:
        self.name, self.sensor = name, sensor
        self._streams = {
            stream: [
                publishers.onboard(kind, topic, depth)
                for kind, topic in zip((Image, CameraInfo), image_topics(name, stream), strict=True)
            ]
            for stream in (("color", "depth") if sensor.type == "camera" else sensor.eyes)
        }

    @property
    def has_subscribers(self) -> bool:
        return any(one.has_subscribers for pair in self._streams.values() for one in pair)

    def messages(
        self,
        episode: RobotEpisode,
        now: Moment,
        stamp: Time,
        gazebo: Gazebo | None,
        eye_threads: Executor,
    ) -> Messages:
        """Return one sample's message for each topic that has a subscriber."""
        name, eyes, sensors = self.name, self.sensor.eyes, episode.sensors
        scene = cache(partial(sensors.cameras.scene, now))
        frame = cache(lambda eye: scene().render(sensors.cameras.camera(name, now.body, eye)))
        # As stereo_image_proc expects, both images of a pair are in the left camera's frame.
        header = Header(stamp=stamp, frame_id=optical_frame(name, next(iter(eyes))))

        def of_stream(stream: str) -> Messages:
            (images, calibrations), eye = self._streams[stream], stream if stream in eyes else ""
            camera = sensors.cameras.camera(name, now.body, eye)
            messages: Messages = []
            if images.has_subscribers:
                if stream == "depth":
                    pixels = sensors.measured(name, frame(eye).depth, now.time, np.nan)
                elif gazebo:
                    pixels = gazebo(camera)
                    if self.sensor.is_mono:
                        pixels = (pixels @ np.array(LUMINANCE))[..., None].round().astype(np.uint8)
                else:
                    pixels = sensors.cameras.image(name, frame(eye), now.time, eye)
                messages.append((images, ros.image(header, pixels)))
            if calibrations.has_subscribers:
                baseline = max(eyes.values()) - eyes[eye]
                messages.append((calibrations, ros.camera_info(header, camera.lens, baseline)))
            return messages

        # The renderer releases the GIL, so a stereo pair can use two cores.
        each = eye_threads.map if len(eyes) > 1 and not gazebo else map
        return list(chain.from_iterable(each(of_stream, self._streams)))


class CameraSample(NamedTuple):
    """One sample that a camera is due to take."""

    topics: CameraTopics
    episode: RobotEpisode
    now: Moment
    stamp: Time


class ImageThread:
    def __init__(self, renderer: str, log_error: Callable[[str], object]) -> None:
        self._log_error, self._gazebo = log_error, gazebo_renderer(renderer)
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._eye_threads = ThreadPoolExecutor(2)
        self._jobs: dict[CameraTopics, Future[None]] = {}
        self._episode: EpisodeLoop | None = None

    def check(self, robot: Robot, settings: Settings) -> None:
        """Raise MoonyardError if a camera needs what the chosen renderer lacks."""
        sensors = robot.settings.sensors.mounted().values()
        lenses = (lens(one, settings) for one in sensors if isinstance(one, ImageSensor))
        if self._gazebo and any(one.distortion for one in lenses):
            raise MoonyardError("renderer: Gazebo's cameras have no distortion. Use moonyard's.")

    def begin(self, episode: EpisodeLoop | None) -> None:
        """Switch to `episode`. Pending images of any other episode are discarded."""
        with self._lock:
            self._episode = episode

    def submit(self, samples: Sequence[CameraSample], wait: bool) -> None:
        """Render and publish some samples.

        With `wait`, block until they are published. Otherwise, a camera that is still busy with its
        last sample drops this one.
        """
        for sample in samples:
            last = self._jobs.get(sample.topics)
            if self._episode and (wait or last is None or last.done()):
                job = self._thread.submit(self._take, self._episode, self._episode.state, sample)
                self._jobs[sample.topics] = job
                if wait:
                    job.result()
                elif last:
                    last.result()  # This raises any error of the last sample.

    def close(self) -> None:
        self.begin(None)
        if self._gazebo:
            self._gazebo.abort()
        self._thread.shutdown(cancel_futures=True)
        self._eye_threads.shutdown()
        if self._gazebo:
            self._gazebo.close()

    def _take(self, episode: EpisodeLoop, state: State, sample: CameraSample) -> None:
        own = self._gazebo
        gazebo = partial(own.render, episode.world, episode.bodies, state) if own else None
        if episode is not self._episode:
            return
        try:
            messages = sample.topics.messages(*sample[1:], gazebo, self._eye_threads)
        except MoonyardError as error:
            if self._episode:
                self._log_error(f"no image: {error}")
            return
        with self._lock:
            for publisher, message in messages if episode is self._episode else ():
                publisher.publish(message)
