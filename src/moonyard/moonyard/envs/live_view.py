"""A running episode in a web browser, served on loopback by viser.

The browser only steers the camera. Every picture comes from moonyard's own renderer.
"""

import logging
import math
import threading
import time
from typing import Any, cast

import gymnasium
import numpy as np

from moonyard.envs.env import MoonyardEnv
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.pose import Pose
from moonyard.rendering.renderer import RenderScene
from moonyard.robots.sensors import OPTICAL, ImageSensor
from moonyard.runtime.extras import require
from moonyard.world.camera import Camera, Lens

logger = logging.getLogger(__name__)

PIXELS = 800 * 500
"""The size of the main picture, whose shape is that of the browser's window."""
PANEL_WIDTH = 320
IDLE = 0.02
"""The interval in seconds at which the buttons are polled between steps."""


class LiveView:
    """Shows an environment, and paces it in real time. Call `show` after each reset and step."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env = cast(MoonyardEnv, env.unwrapped)
        viser = require("viser", "view", "--view")
        self._server = viser.ViserServer("127.0.0.1", label="moonyard", verbose=False)
        self.url = f"http://127.0.0.1:{self._server.get_port()}"
        gui = self._server.gui
        gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        self._server.scene.set_up_direction("+z")
        self._status, self._paused = gui.add_markdown(""), gui.add_checkbox("Pause", False)
        self._stepping, self._moved = threading.Event(), threading.Event()
        gui.add_button("Step").on_click(self._on_step)
        self._panels = {
            (name, eye): gui.add_image(np.zeros((3, 4, 3), np.uint8), label=f"{name} {eye}".strip())
            for name, sensor in self._env.robot.settings.sensors.mounted().items()
            if isinstance(sensor, ImageSensor)
            for eye in sensor.eyes
        }
        self._server.on_client_connect(self._on_connect)
        self._due, self._was_watched = 0.0, False
        logger.warning(f"moonyard: open {self.url} to start, or press Ctrl-C.")

    def show(self) -> None:
        """Draw the present state, and return when it is time for the next step."""
        episode: RobotEpisode = self._env.robot_episode
        while not self._was_watched:
            time.sleep(IDLE)
        is_late = time.monotonic() > self._due + self._env.core.step_duration
        # A late frame is skipped, unless so many have been that it would not catch up.
        if self._paused.value or not is_late or time.monotonic() > self._due + 0.3:
            self._due = max(self._due, time.monotonic()) if is_late else self._due
            self._draw(episode)
        self._due += self._env.core.step_duration
        while (self._paused.value and not self._stepping.is_set()) or time.monotonic() < self._due:
            if self._moved.wait(IDLE):
                self._draw(episode)
        self._stepping.clear()

    def close(self) -> None:
        self._server.stop()

    def _on_step(self, _: object) -> None:
        if self._paused.value:
            self._stepping.set()
        self._paused.value = True

    def _on_connect(self, client: Any) -> None:
        reach = float(np.linalg.norm(self._env.robot.hull, axis=1).max())
        client.camera.position, client.camera.look_at = (
            reach * np.array([-3.5, 2.5, 1.8]),
            (0, 0, 0),
        )
        client.camera.fov = math.radians(45)
        client.camera.on_update(lambda _: self._moved.set())
        self._was_watched = True

    def _draw(self, episode: RobotEpisode) -> None:
        self._moved.clear()
        now, cameras = episode.now, episode.sensors.cameras
        self._status.content = (
            f"Seed {cameras.world.seed}, {now.time:.2f} s {episode.outcome or ''}"
        )
        if not (clients := self._server.get_clients()):
            return
        scene = cameras.scene(now)
        for client in clients.values():
            client.scene.set_background_image(
                _orbit(scene, client.camera, now.body.pose), "jpeg", jpeg_quality=88
            )
        for (name, eye), panel in self._panels.items():
            camera = cameras.camera(name, now.body, eye)
            lens = camera.lens
            height = min(max(PANEL_WIDTH * lens.height // lens.width, 1), 2 * PANEL_WIDTH)
            frame = scene.render(
                Camera(camera.pose, Lens(PANEL_WIDTH, height, lens.fov, lens.distortion))
            )
            panel.image = np.broadcast_to(
                cameras.image(name, frame, now.time, eye), frame.light.shape
            ).copy()


def _orbit(scene: RenderScene, browser: Any, robot: Pose) -> np.ndarray:
    """Render a browser's camera, whose origin moves with the robot."""
    aspect = min(max(browser.aspect, 0.2), 5)
    height = round(math.sqrt(PIXELS / aspect))
    fov = math.degrees(2 * math.atan(aspect * math.tan(browser.fov / 2)))
    eye, world = np.add(browser.position, robot.position), scene.world
    if world.settings.terrain.surface:
        eye[2] = max(eye[2], world.height_at(eye[0], eye[1]) + 0.05)
    pose = Pose(eye, tuple(np.roll(browser.wxyz, -1))) @ OPTICAL.inverse()
    return scene.render(Camera(pose, Lens(round(aspect * height), height, fov))).rgb
