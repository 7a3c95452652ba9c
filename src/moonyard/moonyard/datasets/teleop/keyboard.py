"""Teleoperation from a terminal's keyboard.

A terminal does not report key releases, so each press changes a control by a fixed increment.
"""

import os
import select
import sys
import termios
import tty

import numpy as np

from moonyard.datasets.teleop.input import DiscardEpisode, TeleopInput
from moonyard.errors import MoonyardError
from moonyard.robots import Robot, Rover

NOTCH = 0.25
SHIFTS, TURNS = {"x": "ws", "y": "ad", "z": "rf"}, {"x": "lj", "y": "ik", "z": "qe"}
"""For each axis, the key that raises a control and the key that lowers it."""
ARROWS = {"A": "w", "B": "s", "C": "d", "D": "a"}
FINISH, DISCARD = "\n", "x"


def keys(robot: Robot, control: str) -> str:
    """Return the key that raises a control and the key that lowers it."""
    kind, _, axis = control.partition(".")
    if kind == "grip":
        return "go"
    if kind in ("linear", "force"):
        return SHIFTS[axis]
    return SHIFTS["y"] if isinstance(robot, Rover) else TURNS[axis]


class KeyboardInput(TeleopInput):
    def __init__(self, robot: Robot, action_repeat: int) -> None:
        pairs = {control: keys(robot, control) for control in robot.controls}
        self._notches = {
            key: sign * (2 if control == "grip" else NOTCH) * np.eye(len(pairs))[index]
            for index, (control, pair) in enumerate(pairs.items())
            for key, sign in zip(pair, (1, -1), strict=True)
        }
        moves = "  ".join(f"{'/'.join(pair)} {control}" for control, pair in pairs.items())
        self.help = f"{moves}  space: all to 0  Enter: end here  x: retake  Ctrl-C: quit"
        self._action, self._typed = np.zeros(len(pairs)), ""
        self._terminal = sys.stdin.fileno()
        self._modes = termios.tcgetattr(self._terminal)
        tty.setcbreak(self._terminal)

    def forget(self) -> None:
        termios.tcflush(self._terminal, termios.TCIFLUSH)
        self._action[:], self._typed = 0, ""

    def wait(self) -> None:
        while not self._typed:
            self._typed = "".join(key for key in self._read(None) if key in (*self._notches, " "))

    def action(self) -> np.ndarray:
        typed, self._typed = self._typed or self._read(0), ""
        for key in typed:
            if key == FINISH:
                raise StopIteration
            if key == DISCARD:
                raise DiscardEpisode
            notch = -self._action if key == " " else self._notches.get(key, 0)
            self._action = (self._action + notch).clip(-1, 1)
        return self._action.astype(np.float32)

    def close(self) -> None:
        termios.tcsetattr(self._terminal, termios.TCSAFLUSH, self._modes)

    def _read(self, timeout: float | None) -> str:
        if not select.select([self._terminal], [], [], timeout)[0]:
            return ""
        if not (typed := os.read(self._terminal, 1024).decode(errors="ignore")):
            raise MoonyardError("the terminal has closed. Repeat the command to resume.")
        for letter, key in ARROWS.items():
            typed = typed.replace(f"\x1b[{letter}", key).replace(f"\x1bO{letter}", key)
        return typed.lower().replace("\r", FINISH)
