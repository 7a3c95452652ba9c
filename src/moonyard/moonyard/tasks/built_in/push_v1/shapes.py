"""The shapes of an outpost's objects. Each stands on its frame's origin, and has random proportions.

Blocks of the material MAIN are given the object's finish.
"""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from moonyard.assets.geometry.blocks import Block, box, lathe, rod, upright
from moonyard.pose import Pose
from moonyard.tasks.built_in.push.landmarks import BUILDERS, FOOT, PAINTED

MAIN, TRIM = PAINTED, "aluminium"
CORNERS = (1, 1), (1, -1), (-1, 1), (-1, -1)
Shape = Callable[[Generator], list[Block]]


def _blocks(main: list[np.ndarray], trim: list[np.ndarray] | None = None) -> list[Block]:
    return [*(("main", MAIN, k) for k in main), *(("trim", TRIM, k) for k in trim or ())]


def _standing(x: float, y: float, halves: tuple[float, float], top: float) -> np.ndarray:
    """Return a box from under the ground up to a height."""
    return box((x, y, (top + FOOT) / 2), (*halves, (top - FOOT) / 2))


def _wheel(x: float, y: float, z: float, radius: float, half: float) -> np.ndarray:
    """Return a disc whose axis lies along y."""
    return lathe([(-half, radius), (half, radius)], 12)[:, [1, 0, 2]] + (x, y, z)


def _smaller(kind: str, scale: float) -> Shape:
    """Return one of Push-v0's landmarks, at another size."""
    return lambda rng: [(name, stuff, scale * k) for name, stuff, k in BUILDERS[kind](rng)]


def _barrel(rng: Generator) -> list[Block]:
    radius, height = rng.uniform((0.3, 0.8), (0.36, 0.95))
    hoops = [upright([(z, radius + 0.02), (z + 0.05, radius + 0.02)], 12) for z in (0.2, 0.55)]
    return _blocks([upright([(FOOT, radius), (height, radius)], 12)], hoops)


def _container(rng: Generator) -> list[Block]:
    length, width, height = rng.uniform((0.55, 0.35, 0.75), (0.65, 0.42, 0.9))
    ribs = [_standing(x, 0, (0.03, width + 0.025), height + 0.02) for x in (-length, 0, length)]
    return _blocks([_standing(0, 0, (length, width), height)], ribs)


def _cone(rng: Generator) -> list[Block]:
    radius, height = rng.uniform((0.33, 0.9), (0.4, 1.15))
    return _blocks(
        [upright([(0, radius), (height, 0.04)]), _standing(0, 0, (radius, radius), 0.07)]
    )


def _flag(rng: Generator) -> list[Block]:
    height, width, fold = rng.uniform((1.5, 0.75, 0.15), (1.8, 0.9, 0.3))
    corners = (-0.4, 0), (width / 2 - 0.4, fold), (width - 0.4, -fold)
    edges = [box((x, y, height - 0.3), (0.01, 0.01, 0.28)) for x, y in corners]
    pole = [_standing(-0.4, 0, (0.03, 0.03), height + 0.05), _standing(-0.3, 0, (0.2, 0.2), 0.1)]
    return _blocks([np.vstack(edges[:2]), np.vstack(edges[1:])], pole)


def _lamp(rng: Generator) -> list[Block]:
    height, arm = rng.uniform((1.6, 0.3), (1.9, 0.42))
    shade = upright([(height - 0.25, 0.2), (height, 0.06)])
    shades = [np.add(shade, (x, 0, 0)) for x in (-arm, arm)]
    post = upright([(FOOT, 0.28), (0.25, 0.1)]), upright([(0, 0.07), (height, 0.06)], 6)
    return _blocks([*post, *shades, rod((-arm, 0, height), (arm, 0, height), 0.04)])


def _ladder(rng: Generator) -> list[Block]:
    height, spread = rng.uniform((1.3, 0.4), (1.6, 0.5))
    rails = [rod((x * spread, 0.3 * y, FOOT), (0, 0.25 * y, height), 0.04) for x, y in CORNERS]
    rungs = [
        box((x * spread * (1 - share), 0, FOOT + share * (height - FOOT)), (0.05, 0.28, 0.035))
        for x in (-1, 1)
        for share in (0.28, 0.48, 0.68, 0.88)
    ]
    return _blocks([*rails, *rungs])


def _table(rng: Generator) -> list[Block]:
    length, width, height = rng.uniform((0.52, 0.34, 0.75), (0.62, 0.42, 0.9))
    legs = [_standing(x * 0.88 * length, y * 0.8 * width, (0.05, 0.05), height) for x, y in CORNERS]
    return _blocks([box((0, 0, height), (length, width, 0.07)), *legs])


def _chair(rng: Generator) -> list[Block]:
    half, seat, back = rng.uniform((0.28, 0.45, 1.05), (0.34, 0.55, 1.25))
    legs = [
        _standing(x * half, y * half, (0.04, 0.04), seat if x > 0 else back) for x, y in CORNERS
    ]
    boards = box((0, 0, seat), (half, half, 0.05)), box((-half, 0, back - 0.2), (0.04, half, 0.2))
    return _blocks([*boards, *legs])


def _tent(rng: Generator) -> list[Block]:
    length, width, height = rng.uniform((0.5, 0.48, 0.85), (0.58, 0.55, 1.05))
    canvas = np.vstack([_standing(0, 0, (length, width), 0), box((0, 0, height), (length, 0, 0))])
    poles = [_standing(x, 0, (0.025, 0.025), height + 0.15) for x in (-length, length)]
    return _blocks([canvas], poles)


def _rocket(rng: Generator) -> list[Block]:
    radius, height, span = rng.uniform((0.17, 1.7, 0.45), (0.22, 2.0, 0.55))
    body = upright([(0.2, radius), (0.7 * height, radius), (0.87 * height, 0.13), (height, 0.01)])
    fins = [
        np.vstack([rod((0, 0, 0.3), (0, 0, 0.85), 0.02), _standing(x, y, (0.02, 0.02), 0.2)])
        for x, y in span / math.sqrt(2) * np.array(CORNERS)
    ]
    return _blocks([body, *fins])


def _turbine(rng: Generator) -> list[Block]:
    height, radius, turn = rng.uniform((1.3, 0.55, 0), (1.5, 0.65, math.tau))
    blade = np.vstack([box((0.2, 0, 0.15), (0.03, 0.1, 0.12)), box((0.2, 0, radius), (0.02,) * 3)])
    hubs = (Pose.from_angles((0, 0, height), turn + k * math.tau / 3) for k in range(3))
    tower = upright([(FOOT, 0.16), (height, 0.06)], 8), box((0, 0, height), (0.24, 0.09, 0.09))
    return _blocks([*tower, *(hub.transform(blade) for hub in hubs)])


def _drill(rng: Generator) -> list[Block]:
    height, half = rng.uniform((1.6, 0.36), (1.9, 0.44))
    legs = [rod((x * half, y * half, FOOT), (0.08 * x, 0.08 * y, height), 0.04) for x, y in CORNERS]
    decks = box((0, 0, 0.5 * height), (0.7 * half,) * 2 + (0.05,)), box((0, 0, height), (0.16,) * 3)
    return _blocks([*legs, *decks], [upright([(FOOT, 0.06), (height, 0.06)], 6)])


def _crane(rng: Generator) -> list[Block]:
    height, tip = rng.uniform((1.15, 1.6), (1.35, 1.85))
    frame = [_standing(-0.25, 0, (0.3, 0.3), 0.3), _standing(-0.3, 0, (0.09, 0.09), height)]
    frame.append(rod((-0.55, 0, height - 0.15), (0.6, 0, tip), 0.06))
    hook = rod((0.6, 0, tip), (0.6, 0, 0.9), 0.015), box((0.6, 0, 0.85), (0.08, 0.08, 0.1))
    return _blocks(frame, list(hook))


def _telescope(rng: Generator) -> list[Block]:
    height, radius, pitch = rng.uniform((0.9, 0.16, -0.8), (1.1, 0.21, -0.4))
    tube = Pose.from_angles((0, 0, height + 0.1), pitch=pitch)
    feet = 0.45 * np.exp(1j * math.tau * np.arange(3) / 3)
    legs = [rod((foot.real, foot.imag, FOOT), (0, 0, height), 0.035) for foot in feet]
    return _blocks([tube.transform(lathe([(-0.45, 0.7 * radius), (0.6, radius)], 10))], legs)


def _reel(rng: Generator) -> list[Block]:
    radius, half = rng.uniform((0.48, 0.28), (0.58, 0.36))
    flanges = [_wheel(0, y, radius - 0.05, radius, 0.035) for y in (-half, half)]
    return _blocks(flanges, [_wheel(0, 0, radius - 0.05, 0.45 * radius, half + 0.06)])


def _arch(rng: Generator) -> list[Block]:
    radius, height = rng.uniform((0.45, 0.9), (0.55, 1.1))
    bend = radius * np.exp(1j * np.linspace(0, math.pi, 6))
    points = [(0, radius, FOOT), *((0, k.real, height + k.imag) for k in bend), (0, -radius, FOOT)]
    return _blocks([rod(a, b, 0.11) for a, b in pairwise(points)])


def _sign(rng: Generator) -> list[Block]:
    height, length, turn = rng.uniform((1.3, 0.5, 1.0), (1.55, 0.6, 2.1))
    arrow = np.vstack([box((0.05, 0, 0), (0.3, 0.025, 0.14)), [(length, 0, 0)]])
    boards = Pose((0, 0, height - 0.15)), Pose.from_angles((0, 0, height - 0.55), yaw=turn)
    post = _standing(0, 0, (0.04, 0.04), height + 0.05), _standing(0, 0, (0.2, 0.2), 0.1)
    return _blocks([board.transform(arrow) for board in boards], list(post))


def _stairs(rng: Generator) -> list[Block]:
    width, rise = rng.uniform((0.34, 0.24), (0.42, 0.29))
    return _blocks([_standing(0.3 * k - 0.45, 0, (0.15, width), rise * (k + 1)) for k in range(4)])


def _truck(rng: Generator) -> list[Block]:
    width, cab = rng.uniform((0.28, 0.85), (0.34, 1.0))
    body = box((0, 0, 0.4), (0.62, width, 0.13)), box((0.38, 0, cab - 0.24), (0.22, width, 0.24))
    wheels = [_wheel(0.4 * x, y * (width + 0.04), 0.17, 0.21, 0.07) for x, y in CORNERS]
    return [*_blocks(list(body)), *(("wheel", "rubber", wheel) for wheel in wheels)]


SHAPES: dict[str, Shape] = {
    "habitat": _smaller("habitat", 0.8),
    "solar_array": _smaller("solar_array", 0.8),
    "antenna": _smaller("antenna", 0.85),
    "tank": _smaller("tank", 0.9),
    "lander": _smaller("lander", 0.8),
    "barrel": _barrel,
    "container": _container,
    "cone": _cone,
    "flag": _flag,
    "lamp": _lamp,
    "ladder": _ladder,
    "table": _table,
    "chair": _chair,
    "tent": _tent,
    "rocket": _rocket,
    "turbine": _turbine,
    "drill": _drill,
    "crane": _crane,
    "telescope": _telescope,
    "reel": _reel,
    "arch": _arch,
    "sign": _sign,
    "stairs": _stairs,
    "truck": _truck,
}
