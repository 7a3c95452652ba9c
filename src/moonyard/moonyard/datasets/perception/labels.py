"""Per-pixel labels, computed from what each pixel's ray hit and where."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from moonyard.pose import Vector
from moonyard.rendering.raycast import DISTANT_ROCK, GROUND, NOTHING
from moonyard.rendering.renderer import Frame
from moonyard.robots import Model
from moonyard.state import BodyState
from moonyard.terrain.catalogues.craters import MAX_LOBE
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.world import World
from moonyard.world.camera import Camera

SCENERY = ("sky", "ground", "crater", "rock", "module")
"""The first semantic classes. One class for each group of props follows them."""
TASK_CLASSES = ("robot", "task_prop")
"""The last classes, in a set that shows a task."""
FIRST_THING = SCENERY.index("crater")
"""The first class whose pixels also have instance ids. All later classes have them too."""
RIM = np.linspace(0, 2 * np.pi, 16, endpoint=False)


class CraterRule(NamedTuple):
    """The limits within which a crater is labelled as one. Other craters are labelled as ground."""

    max_diameter: float = 12.0
    """The largest diameter, in metres."""
    min_depth: float = 0.04
    """The least depth over diameter, measured on the final ground, after wear and later craters."""


class Labels(NamedTuple):
    semantic: np.ndarray
    """The class of each pixel, as uint8 [row, column]."""
    instance: np.ndarray
    """For each pixel, 1 plus its object's index in `things`, or 0 if it shows no object."""
    things: list[dict[str, Any]]


class Labeller:
    """Labels the views of one world.

    Objects keep the renderer's numbers: rocks, robots and then props. Craters come after them.
    """

    def __init__(
        self,
        world: World,
        groups: Sequence[str],
        rule: CraterRule,
        robots: Sequence[tuple[Model, BodyState]] = (),
        origin: Vector = (0.0, 0.0, 0.0),
    ) -> None:
        """`origin` is where the world lies in a streamed one, in whose frame positions are given."""
        self._origin = origin
        self._world, self._robots, craters = world, robots, world.craters
        names = [*SCENERY, *(f"prop:{group}" for group in groups), *TASK_CLASSES]
        sizes = craters["diameter"]
        plain = (sizes <= rule.max_diameter) & (_depths(world) >= rule.min_depth * sizes)
        self._craters = np.flatnonzero(plain)[np.argsort(-sizes[plain], kind="stable")]
        self._first_crater = len(world.rocks) + len(robots) + len(world.props)
        modules = world.rocks["shape"] == MODULE
        self._classes = np.concatenate(
            [
                np.where(modules, SCENERY.index("module"), SCENERY.index("rock")),
                [names.index("robot")] * len(robots),
                [
                    names.index(f"prop:{one.group}" if one.group in groups else "task_prop")
                    for one in world.props
                ],
                np.full(len(craters), SCENERY.index("crater")),
            ]
        ).astype(np.uint8)

    def label(self, frame: Frame, camera: Camera) -> Labels:
        hit_ids, ground = frame.hit_ids.copy(), frame.hit_ids == GROUND
        points = camera.pose.transform(camera.lens.rays()[ground] * frame.depth[ground, None])
        hit_ids[ground] = self._craters_at(points[:, :2])
        semantic = np.where(hit_ids == NOTHING, SCENERY.index("sky"), SCENERY.index("ground"))
        semantic[hit_ids >= 0] = self._classes[hit_ids[hit_ids >= 0]]
        semantic[hit_ids == DISTANT_ROCK] = SCENERY.index("rock")
        seen = np.unique(hit_ids[hit_ids >= 0])
        instance = np.where(hit_ids >= 0, seen.searchsorted(hit_ids) + 1, 0)
        return Labels(semantic.astype(np.uint8), instance, list(map(self._describe, seen.tolist())))

    def _craters_at(self, points: np.ndarray) -> np.ndarray:
        """Return the number of the smallest crater that contains each ground point, or GROUND."""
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
        """Return an object's class, name, position and size. Its name is the same in all views."""
        world, rocks = self._world, len(self._world.rocks)
        first_prop = rocks + len(self._robots)
        centre: Vector
        if number < rocks:
            rock = world.rocks[number]
            name, size = f"rocks[{number}]", rock["diameter"]
            centre = rock["x"], rock["y"], rock["top"] - rock["height"] / 2
        elif number < first_prop:
            model, body = self._robots[number - rocks]
            points = model.outline((link.name for link in model.links), body.joint_positions)
            name, size, centre = "robot", np.ptp(points, axis=0).max(), body.pose.position
        elif number < self._first_crater:
            prop = world.props[number - first_prop]
            name, size = f"props[{number - first_prop}]", prop.visual.shape.extents.max()
            centre = prop.pose.transform(prop.solid.centre)
        else:
            crater = world.craters[number - self._first_crater]
            name, size = f"craters[{number - self._first_crater}]", crater["diameter"]
            centre = crater["x"], crater["y"], world.height_at(crater["x"], crater["y"])
        return {
            "category_id": int(self._classes[number]),
            "object": name,
            "position": [round(float(value), 4) for value in np.add(centre, self._origin)],
            "size": round(float(size), 4),
        }


def _outline(lobes: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Return the distance from a crater's centre to its rim at each angle, in crater radii."""
    waves = [wave(order * angles) for order in (2, 3) for wave in (np.cos, np.sin)]
    return 1 / (1 + lobes @ np.array(waves))


def _depths(world: World) -> np.ndarray:
    """Return the depth of each crater's centre below the mean height of its rim, in metres."""
    x, y = world.craters["x"], world.craters["y"]
    radii = world.craters["diameter"][:, None] / 2 * _outline(world.craters["lobes"], RIM)
    rim = world.height_at(x[:, None] + radii * np.cos(RIM), y[:, None] + radii * np.sin(RIM))
    return rim.mean(axis=1) - world.height_at(x, y)
