"""A simple controller for each task, from the observation alone. None looks at a map or a scan.

./run moonyard evaluate Landing-v1 --agent bench.hand_controllers:landing_v1 --engine mujoco
"""

import math
from typing import Any

import numpy as np

from moonyard.pose import clip_norm
from moonyard.tasks.built_in.push.instructions import COLOURS, KINDS, NOUNS

DOWN = np.array([0.0, 0.0, -1.0])


def _steer(ahead: float, left: float, speed: float = 1.0) -> list[float]:
    bearing = math.atan2(left, ahead)
    return [speed * max(1 - (bearing / 0.7) ** 2, 0), 2 * bearing]


def navigate(observation: np.ndarray) -> Any:
    return _steer(*observation[:2])


navigate_v1 = navigate


def traverse(observation: np.ndarray) -> Any:
    """Follow the map's cheapest way, and never stop to charge."""
    return [*_steer(*observation[3:5]), -1]


def _descend(observation: np.ndarray, site: np.ndarray) -> Any:
    velocity, spin, up, height = *observation[:9].reshape(3, 3), observation[9]
    aside = site - up * (site @ up)
    sink = min(0.3 * height + 0.4, 3) if np.linalg.norm(aside) < 0.3 + 0.3 * height else 0
    drift = clip_norm(0.3 * aside, 1.5) - (velocity - up * (velocity @ up))
    lean = up + clip_norm(0.4 * drift, 0.2 * min(0.2 + height / 4, 1))
    thrust = (0.2 - 0.25 * (sink + velocity @ up)) * (height > 0.03)
    return [0, 0, max(thrust, 0), *(4 * np.cross(-DOWN, lean) - 4 * spin)]


def landing(observation: np.ndarray) -> Any:
    return _descend(observation, observation[11:14])


def landing_v1(observation: np.ndarray) -> Any:
    """A blind, vertical descent."""
    return _descend(observation, np.zeros(3))


def _fly(observation: np.ndarray, site: np.ndarray) -> Any:
    height, is_landing = observation[9], observation[14] < 0.5
    x, y, z = site if is_landing else observation[11:14]
    if is_landing:
        z = -min(0.2 + 0.3 * height, 0.8) if math.hypot(x, y) < 0.3 + 0.3 * height else 0
    level = clip_norm(0.3 * np.array([x, y]), 0.8) - 0.1 * observation[:2]
    return [*(level * (is_landing or height > 1)), z, 0]


def fly(observation: np.ndarray) -> Any:
    return _fly(observation, observation[15:18])


def fly_v1(observation: np.ndarray) -> Any:
    """A blind descent under the last waypoint."""
    return _fly(observation, observation[11:14])


def rendezvous(observation: np.ndarray) -> Any:
    (place, x, z), (velocity, spin) = (
        observation[7:16].reshape(3, 3),
        observation[16:22].reshape(2, 3),
    )
    centre = observation[22:25]
    # It keeps further from the satellite than the berth is, until it is on the berth's side.
    distance, room = np.linalg.norm(centre), np.linalg.norm(place - centre)
    place = place - 3 * centre / distance * max(room + 0.4 * np.linalg.norm(place) - distance, 0)
    turn = np.cross((1, 0, 0), x) + np.cross((0, 0, 1), z)
    return [*(6 * (clip_norm(0.3 * place, 0.35) + velocity)), *(6 * (0.25 * turn + spin))]


def _reach(observation: np.ndarray, offset: np.ndarray, axis: np.ndarray, grip: float) -> Any:
    """Move the tool by an offset, and point it along an axis."""
    return [*clip_norm(10 * offset, 1), *(2 * np.cross(observation[20:23], axis)), grip]


def _from_above(offset: np.ndarray) -> np.ndarray:
    return offset - min(3 * math.hypot(*offset[:2]), 0.12) * DOWN


def sample_collection(observation: np.ndarray) -> Any:
    sample, mouth = observation[26:29], observation[38:41]
    if observation[24] > 0.5:
        way = mouth - sample - 0.06 * DOWN if np.hypot(*mouth[:2]) > 0.04 else mouth - sample
        return _reach(observation, _from_above(way), DOWN, np.linalg.norm(way) - 0.02)
    return _reach(observation, _from_above(sample), DOWN, 0.015 - np.linalg.norm(sample))


def peg_in_hole(observation: np.ndarray) -> Any:
    (peg, side, along), (hole, rim, opening) = observation[25:43].reshape(2, 3, 3)

    def twist(own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        angle = math.atan2(np.cross(own, wanted) @ along, own @ wanted)
        return 3 * along * math.remainder(angle, math.tau / round(observation[45]))

    if observation[24] < 0.5:
        grip = peg + (observation[44] - 0.03) * along
        action = _reach(observation, _from_above(grip), -along, 0.005 - np.linalg.norm(grip))
        return action + np.pad(twist(observation[17:20], side), (3, 1))
    aside = np.linalg.norm(np.cross(hole - peg, opening))
    way = hole - peg + opening * (0.045 + min(aside, 0.05)) * (aside > 0.001)
    way[:2] *= way[2] < 0.02  # It lifts the peg out of its stand first.
    return [*clip_norm(10 * way, 1), *(2 * np.cross(along, opening) + twist(side, rim)), 1]


def debris_capture(observation: np.ndarray) -> Any:
    (handle, _, axis), velocity = observation[25:34].reshape(3, 3), observation[34:37]
    if observation[24] > 0.5:
        return [0, 0, 0, 0, 0, 0, 1]
    return _reach(observation, 0.3 * handle + 0.2 * velocity, axis, 0.1 - np.linalg.norm(handle))


def push(observation: dict[str, Any]) -> Any:
    """Push towards the landmark whose colour and noun are words of the instruction."""
    state, words = observation["state"], observation["instruction"]
    matches = [
        colour
        and 2 * (COLOURS[colour - 1] in words) + any(k in words for k in NOUNS[KINDS[kind - 1]])
        for colour, kind in state[25:35].reshape(5, 2).round().astype(int)
    ]
    crate, goal = state[11:13], state[15:25].reshape(5, 2)[np.argmax(matches)]
    line = (goal - crate) / np.linalg.norm(goal - crate)
    is_behind = line @ crate > 0.85 * np.linalg.norm(crate)
    if is_behind:
        return _steer(*(crate + 0.8 * (crate - (crate @ line) * line) - 0.1 * line), 0.7)
    way, distance = crate - 1.2 * line, np.linalg.norm(crate)
    if distance < 1.2 and way @ crate > 0:  # The crate is in the way, so it drives around it.
        way = np.sign(crate[0] * way[1] - crate[1] * way[0]) * np.array([-crate[1], crate[0]])
    return _steer(*way, 0.7)


def excavate(observation: np.ndarray) -> Any:
    """Cut across the dig zone, and dump at the berm."""
    dig, berm, load = observation[9:11], observation[11:13], observation[16]
    is_at_berm = np.linalg.norm(berm) < observation[13] + 0.2
    if load > 0.02 and is_at_berm:
        return [0, 0, 0.3, 1]
    if load > 0.6 or (load > 0.02 and dig[0] < 0):
        return [*_steer(*berm), 0, 0]
    is_cutting = np.linalg.norm(dig) < observation[13] + 0.4 and dig[0] > 0
    return [0.4, 0, 0.8, -0.34] if is_cutting else [*_steer(*dig), 0, 0]
