"""Renders and publishes RGB images in a background thread, so real-time stepping is not delayed."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from std_msgs.msg import Header

from moonyard.engines.gazebo.renderer import GazeboRenderer
from moonyard.envs import EpisodeLoop
from moonyard.errors import MoonyardError
from moonyard.state import State
from moonyard.world.camera import Camera
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.lazy_publisher import LazyPublisher


class ImageRequest(NamedTuple):
    camera: Camera
    header: Header
    publisher: LazyPublisher


class AsyncImagePublisher:
    def __init__(self, log_error: Callable[[str], object]) -> None:
        self._log_error, self._renderer = log_error, GazeboRenderer()
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._lock = threading.Lock()
        self._episode: EpisodeLoop | None = None

    def begin(self, episode: EpisodeLoop | None) -> None:
        """Switch to `episode`. Pending images of any other episode are discarded."""
        with self._lock:
            self._episode = episode

    def submit(self, requests: Sequence[ImageRequest], wait: bool) -> None:
        """Render and publish the requested images.

        With `wait`, block until they are published. Otherwise, drop them if the previous images are
        still being rendered.
        """
        if self._episode and requests and (wait or self._job is None or self._job.done()):
            self._job = self._thread.submit(
                self._render, self._episode, self._episode.state, requests
            )
            if wait:
                self._job.result()

    def close(self) -> None:
        self.begin(None)
        self._renderer.abort()
        self._thread.shutdown(cancel_futures=True)
        self._renderer.close()

    def _render(self, episode: EpisodeLoop, state: State, requests: Sequence[ImageRequest]) -> None:
        try:
            for camera, header, publisher in requests:
                if episode is self._episode:
                    pixels = self._renderer.render(episode.world, episode.bodies, state, camera)
                with self._lock:
                    if episode is self._episode:
                        publisher.publish(ros.image(header, pixels))
        except MoonyardError as error:
            if self._episode:
                self._log_error(f"no RGB picture: {error}")
