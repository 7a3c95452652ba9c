"""Poses the models of a static world and renders them. This module runs in the child process."""

import queue
import time
from collections.abc import Mapping, Sequence
from typing import Any

from moonyard.engines.gazebo import bindings
from moonyard.engines.gazebo.server import Server, find_model, gzmath
from moonyard.errors import EngineError

FRAME_TIMEOUT = 120.0
"""Seconds to wait for a frame. The first takes several, while shaders compile."""


class RenderServer:
    def __init__(self) -> None:
        self._server: Server | None = None
        self._updates = 0
        self._warm = False
        """Whether a frame has arrived. Until then the renderer is starting and misses updates."""
        self._node = bindings.load("transport").Node()
        self._image = bindings.load("msgs", ".image_pb2").Image

    def load(self, path: str) -> None:
        self._server, self._updates, self._warm = None, 0, False
        self._server = Server(path, ["ground"])

    def set_poses(self, poses: Mapping[str, Sequence[float]]) -> None:
        """Move models to poses (x, y, z, qx, qy, qz, qw) by running one update of 0.01 s."""

        def move(ecm: Any) -> None:
            for name, (x, y, z, qx, qy, qz, qw) in poses.items():
                pose = gzmath.Pose3d(x, y, z, qw, qx, qy, qz)
                find_model(ecm, name).set_world_pose_cmd(ecm, pose)

        assert self._server is not None
        self._server.run(1, move)
        self._updates += 1

    def render(self, poses: Mapping[str, Sequence[float]], topic: str) -> bytes:
        """Move the models to `poses`, and return the pixels of the next image on `topic`.

        A camera renders only while it has a subscriber, so the other cameras cost nothing.
        """
        frames: queue.Queue[Any] = queue.Queue()
        self._node.subscribe(self._image, topic, frames.put)
        try:
            wanted, deadline = self._updates + 1, time.monotonic() + FRAME_TIMEOUT
            while time.monotonic() < deadline:
                self.set_poses(poses)
                try:
                    while True:
                        frame = frames.get(timeout=5.0 if self._warm else 1.0)
                        self._warm = True
                        stamp = frame.header.stamp
                        if round(stamp.sec * 100 + stamp.nsec / 1e7) >= wanted:
                            return bytes(frame.data)
                except queue.Empty:
                    continue
            raise EngineError(f"Gazebo rendered no frame. {bindings.INSTALL_MESA}")
        finally:
            self._node.unsubscribe(topic)
