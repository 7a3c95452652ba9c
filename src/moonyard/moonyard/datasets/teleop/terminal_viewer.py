"""The task's view of the robot, drawn in a terminal with two pixels for each character."""

import math
from dataclasses import replace

import numpy as np
from rich.console import Console

from moonyard.envs.robot_episode import RobotEpisode

MAX_COLUMNS, TEXT_ROWS = 120, 6
CELL = "\x1b[38;2;{};{};{};48;2;{};{};{}m▀"
"""The escape code for one character. Rich would take over a control step to style a full screen."""
HOME, END_OF_ROW, END_OF_SCREEN = "\x1b[H", "\x1b[0m\x1b[K\n", "\x1b[J"


class TerminalViewer:
    """Draws an episode on standard error.

    If that is not a terminal, it only reports when an episode is waiting to start and how it ended.
    """

    def __init__(self, instructions: str) -> None:
        self._console, self._help, self._news = Console(stderr=True), instructions, ""
        self._live = self._console.set_alt_screen(True)

    def announce(self, news: str) -> None:
        self._news = news
        if not self._live:
            self._console.out(news, highlight=False)

    def show(self, robot_episode: RobotEpisode, action: np.ndarray | None) -> None:
        """Draw the current state. `action` is None while the episode is waiting to start."""
        doing = "Waiting for a command." if action is None else f"Action {action.round(2)}"
        lines = [
            f"Seed {robot_episode.sensors.world.seed}, {robot_episode.now.time:.1f} s. "
            f"{_job(robot_episode)}",
            f"{doing} {self._news}",
            self._help,
        ]
        if self._live:
            rows = [*self._picture(robot_episode), *lines]
            self._console.file.write(HOME + END_OF_ROW.join(rows) + END_OF_SCREEN)
            self._console.file.flush()
        elif action is None:
            self._console.out(lines[0], doing, self._help, highlight=False)

    def close(self) -> None:
        self._console.set_alt_screen(False)

    def _picture(self, robot_episode: RobotEpisode) -> list[str]:
        columns, rows = self._console.size
        width = max(8, min(columns, MAX_COLUMNS, (rows - TEXT_ROWS) * 4))
        camera, now = robot_episode.task.view(robot_episode.now), robot_episode.now
        camera = replace(camera, lens=replace(camera.lens, width=width, height=width // 4 * 2))
        rgb = robot_episode.sensors.cameras.scene(now).render(camera).rgb
        cells = np.dstack([rgb[::2], rgb[1::2]]).tolist()
        return ["".join(CELL.format(*cell) for cell in row) for row in cells]


def _job(robot_episode: RobotEpisode) -> str:
    """Describe the goal. If there is an instruction, the operator gets only that, as agents do."""
    if robot_episode.task.instruction:
        return robot_episode.task.instruction
    x, y, z = robot_episode.body.pose.inverse().transform(robot_episode.task.goal)
    bearing = f"{abs(math.degrees(math.atan2(y, x))):.0f}° {'left' if y > 0 else 'right'}"
    return f"Goal: {math.hypot(x, y):.2f} m away, {bearing}, {z:+.2f} m up."
