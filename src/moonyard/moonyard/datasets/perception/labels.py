"""What each pixel shows, from what its ray met and where."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from moonyard.rendering.raycast import GROUND, NOTHING
from moonyard.rendering.raytracer import Frame
from moonyard.state import Vector
from moonyard.terrain.catalogues.craters import MAX_LOBE
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.world import World
from moonyard.world.camera import Camera

SCENERY = ("sky", "ground", "crater", "rock", "module")
"""The first classes. One for each group of props follows."""
FIRST_THING = SCENERY.index("crater")
"""From this class on, pixels also belong to instances."""
RIM = np.linspace(0, 2 * np.pi, 16, endpoint=False)


class CraterRule(NamedTuple):
    """Which craters count. The rest are ground."""

    max_diameter: float = 12.0
    """In m."""
    min_depth: float = 0.04
    """Over the diameter, as the ground now has it: wear and later craters erase a bowl."""


class Labels(NamedTuple):
    semantic: np.ndarray
    """Classes, as uint8 [row, column]."""
    instance: np.ndarray
    """0 for none, else 1 more than a place in `things`."""
    things: list[dict[str, Any]]


class Labeller:
    """For one world. Things are numbered as rays meet them, with the craters after the props."""

    def __init__(self, world: World, groups: Sequence[str], rule: CraterRule) -> None:
        self._world, craters = world, world.craters
        sizes = craters["diameter"]
        plain = (sizes <= rule.max_diameter) & (_depths(world) >= rule.min_depth * sizes)
        self._craters = np.flatnonzero(plain)[np.argsort(-sizes[plain], kind="stable")]
        self._first_crater = len(world.rocks) + len(world.props)
        modules = world.rocks["shape"] == MODULE
        self._classes = np.concatenate(
            [
                np.where(modules, SCENERY.index("module"), SCENERY.index("rock")),
                [len(SCENERY) + groups.index(prop.group) for prop in world.props],
                np.full(len(craters), SCENERY.index("crater")),
            ]
        ).astype(np.uint8)

    def label(self, photo: Frame, camera: Camera) -> Labels:
        met, ground = photo.met.copy(), photo.met == GROUND
        points = camera.pose.transform(camera.lens.rays()[ground] * photo.depth[ground, None])
        met[ground] = self._bowls(points[:, :2])
        semantic = np.where(met == NOTHING, SCENERY.index("sky"), SCENERY.index("ground"))
        semantic[met >= 0] = self._classes[met[met >= 0]]
        seen = np.unique(met[met >= 0])
        instance = np.where(met >= 0, seen.searchsorted(met) + 1, 0)
        return Labels(semantic.astype(np.uint8), instance, list(map(self._describe, seen.tolist())))

    def _bowls(self, points: np.ndarray) -> np.ndarray:
        """For each point of the ground, the smallest crater within whose rim it lies, or GROUND."""
        found, tree = np.full(len(points), GROUND), KDTree(points, balanced_tree=False)
        for index in self._craters:
            crater = self._world.craters[index]
            centre, radius = (crater["x"], crater["y"]), crater["diameter"] / 2
            near = np.array(tree.query_ball_point(centre, radius / (1 - 3 * MAX_LOBE)), int)
            x, y = (points[near] - centre).T
            inside = np.hypot(x, y) <= radius * _outline(crater["lobes"], np.arctan2(y, x))
            found[near[inside]] = self._first_crater + index
        return found

    def _describe(self, number: int) -> dict[str, Any]:
        """Its name is the same in every view of the world."""
        world, rocks = self._world, len(self._world.rocks)
        centre: Vector
        if number < rocks:
            rock = world.rocks[number]
            name, size = f"rocks[{number}]", rock["diameter"]
            centre = rock["x"], rock["y"], rock["top"] - rock["height"] / 2
        elif number < self._first_crater:
            prop = world.props[number - rocks]
            name, size = f"props[{number - rocks}]", prop.visual.shape.extents.max()
            centre = prop.pose.transform(prop.solid.centre)
        else:
            crater = world.craters[number - self._first_crater]
            name, size = f"craters[{number - self._first_crater}]", crater["diameter"]
            centre = crater["x"], crater["y"], world.height_at(crater["x"], crater["y"])
        return {
            "category_id": int(self._classes[number]),
            "object": name,
            "position": [round(float(value), 4) for value in centre],
            "size": round(float(size), 4),
        }


def _outline(lobes: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """A rim's distance from its crater's centre, in radii."""
    waves = [wave(order * angles) for order in (2, 3) for wave in (np.cos, np.sin)]
    return 1 / (1 + lobes @ np.array(waves))


def _depths(world: World) -> np.ndarray:
    """Of each crater's centre under the mean of its rim, in m."""
    x, y = world.craters["x"], world.craters["y"]
    radii = world.craters["diameter"][:, None] / 2 * _outline(world.craters["lobes"], RIM)
    rim = world.height_at(x[:, None] + radii * np.cos(RIM), y[:, None] + radii * np.sin(RIM))
    return rim.mean(axis=1) - world.height_at(x, y)
