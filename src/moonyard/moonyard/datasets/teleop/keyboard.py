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
from moonyard.robots import Robot
from moonyard.robots.parts import Locomotion, Part

NOTCH = 0.25
SHIFTS, TURNS = {"x": "ws", "y": "ad", "z": "rf"}, {"x": "lj", "y": "ik", "z": "qe"}
"""For each axis, the key that raises a control and the key that lowers it."""
JOINTS = ("12", "34", "56", "78", "90", "cv", "bn", "ty")
NEXT_PART = "\t"
ARROWS = {"A": "w", "B": "s", "C": "d", "D": "a"}
FINISH, DISCARD = "\n", "x"


def keys(part: Part, control: str, index: int) -> str:
    """Return the key that raises a part's control and the key that lowers it."""
    if part.name == "lights":
        return "hm"
    if part.message == "JointState":
        return JOINTS[index] if index < len(JOINTS) else ""
    kind, _, axis = control.partition(".")
    if kind == "grip":
        return "go"
    if isinstance(part, Locomotion):
        return {"x": SHIFTS["x"], "y": TURNS["z"], "z": SHIFTS["y"]}[axis]
    return SHIFTS[axis] if kind in ("linear", "force") else TURNS[axis]


class KeyboardInput(TeleopInput):
    """The keys drive one part at a time, with its gripper. Tab selects the next part."""

    def __init__(self, robot: Robot, step_duration: float) -> None:
        self._layouts: list[dict[str, np.ndarray]] = []
        """For each selectable part, the change that each key makes to the action."""
        moves, units = [], np.eye(len(robot.controls))
        for part, span in robot.spans.items():
            if part.message != "Bool" or not self._layouts:
                moves += ["Tab:"] * bool(self._layouts)
                self._layouts.append({})
            for index, (control, unit) in enumerate(zip(part.controls, units[span], strict=True)):
                if pair := keys(part, control.name, index):
                    notch = (2 if part.message == "Bool" else NOTCH) * unit
                    self._layouts[-1] |= {pair[0]: notch, pair[1]: -notch}
                    moves.append(f"{'/'.join(pair)} {control.name}")
        self.help = f"{'  '.join(moves)}  space: all to 0  Enter: end here  x: retake  Ctrl-C: quit"
        self._action, self._typed, self._selected = np.zeros(len(units)), "", 0
        self._terminal = sys.stdin.fileno()
        self._modes = termios.tcgetattr(self._terminal)
        tty.setcbreak(self._terminal)

    def forget(self) -> None:
        termios.tcflush(self._terminal, termios.TCIFLUSH)
        self._action[:], self._typed, self._selected = 0, "", 0

    def wait(self) -> None:
        known = {" ", NEXT_PART, *(key for layout in self._layouts for key in layout)}
        while not self._typed:
            self._typed = "".join(key for key in self._read(None) if key in known)

    def action(self) -> np.ndarray:
        typed, self._typed = self._typed or self._read(0), ""
        for key in typed:
            if key == FINISH:
                raise StopIteration
            if key == DISCARD:
                raise DiscardEpisode
            self._selected = (self._selected + (key == NEXT_PART)) % len(self._layouts)
            notch = -self._action if key == " " else self._layouts[self._selected].get(key, 0)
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
