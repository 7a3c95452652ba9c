"""The parts of an episode's scenario that shrinking can take away, and their descriptions."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from moonyard.config import Document
from moonyard.config.distributions import Distribution
from moonyard.evaluation.search.trials import DrawnScenario, Tree
from moonyard.terrain.catalogues.edits import MAX_LISTED, Crater, Rock
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.world import Scenario, World
from moonyard.world.settings import Settings

LANDFORMS = ("dem", "slope", "relief", "channels", "dunes", "ripples", "outpost")
FLAWS = ("fault", "sensing", "delay")
"""The sections whose plain values are their defaults, which are no fault, noise or delay."""
EDITED = re.compile(
    rf"(start|goal|terrain\.(add|remove)|props\.\w+\.(count|omit))(\..*)?|{'|'.join(FLAWS)}"
)
STRUCTURE = re.compile(r"(terrain|props|soil)\b")
KINDS: dict[str, Any] = {"rocks": Rock, "craters": Crater}
EVERYWHERE = {"x": 0, "y": 0, "radius": 1e6}
ABSENT = object()


def get(tree: Any, key: str) -> Any:
    """Return the value at a dotted key, whose parts may be indices, or ABSENT."""
    for name in key.split("."):
        if isinstance(tree, list) and name.isdigit() and int(name) < len(tree):
            tree = tree[int(name)]
        elif isinstance(tree, dict) and name in tree:
            tree = tree[name]
        else:
            return ABSENT
    return tree


def changed(tree: Tree, values: Mapping[str, Any]) -> Tree:
    """Return a copy with values set by dotted key. ABSENT removes a key."""
    tree = deepcopy(tree)
    for key, value in values.items():
        *parents, last = key.split(".")
        node: Any = tree
        for name in parents:
            if isinstance(node, dict) and node.get(name) is None:
                node[name] = {}
            node = node[int(name) if isinstance(node, list) else name]
        if value is ABSENT:
            node.pop(last, None)
        else:
            node[int(last) if isinstance(node, list) else last] = value
    return tree


def rounded(value: Any, digits: int) -> Any:
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


def value_at(distribution: Distribution, share: float) -> Any:
    """Return a quantile, with no more decimals than a hundred-thousandth of the range needs."""
    value = distribution.quantile(share)
    if distribution.kind == "choice" or not isinstance(value, float):
        return value
    low, high = distribution.ends()
    scale = value if distribution.kind == "log_uniform" else high - low
    return round(value, 5 - math.floor(math.log10(scale))) + 0.0 if scale else value


def usual_values(scenario: Scenario) -> dict[str, Any]:
    """Return the middle value of each parameter, and the default of each key in FLAWS.

    A distribution of what shrinking edits in other ways, such as a count of props, is left out.
    """

    def is_edited(key: str, distribution: Distribution) -> bool:
        has_groups = any(one is None or isinstance(one, dict) for one in distribution.values)
        return bool(EDITED.fullmatch(key) or (has_groups and STRUCTURE.match(key)))

    ranges = scenario.document.distributions().items()
    middles = {key: value_at(one, 0.5) for key, one in ranges if not is_edited(key, one)}
    defaults = Settings().conditions().items()
    return middles | {key: value for key, value in defaults if key.partition(".")[0] in FLAWS}


def unusual(tree: Tree, plain: Mapping[str, Any]) -> list[str]:
    """Return the keys that do not have their plain values."""
    return [key for key, value in plain.items() if get(tree, key) not in (ABSENT, value)]


def landforms(tree: Tree) -> list[str]:
    """Return the keys of the layers and the soil, and of any rocks or craters that are generated."""
    names = *LANDFORMS, *KINDS, *(f"layers.{name}" for name in _group(tree, "terrain.layers"))
    keys = *(f"terrain.{name}" for name in names), "soil"
    return [key for key in keys if get(tree, key) not in (ABSENT, None)]


def without_landforms(tree: Tree, keys: Iterable[str]) -> Tree:
    keys = list(keys)
    emptied = [f"terrain.remove.{kind}" for kind in KINDS if f"terrain.{kind}" in keys]
    return tidied(changed(tree, dict.fromkeys([*keys, *emptied], ABSENT)))


class Thing(NamedTuple):
    """A listed rock or crater, or a prop."""

    key: str
    """The key of its list, or of its group of props."""
    number: int


def things(tree: Tree) -> list[Thing]:
    lists = (f"terrain.add.{kind}" for kind in KINDS)
    found = [Thing(key, k) for key in lists for k in range(len(_group(tree, key)))]
    for name, group in _group(tree, "props").items():
        numbers = range(round(group.get("count", 1))) if group is not None else ()
        found += [Thing(f"props.{name}", k) for k in numbers if k not in group.get("omit", ())]
    return found


def without_things(tree: Tree, gone: Iterable[Thing]) -> Tree:
    gone, values = set(gone), dict[str, Any]()
    for key in {thing.key for thing in gone}:
        left = [one.number for one in things(tree) if one.key == key and one not in gone]
        if not left:
            values[key] = ABSENT
        elif key.startswith("props."):
            omitted = sorted(set(range(max(left))) - set(left))
            values |= {f"{key}.count": max(left) + 1, f"{key}.omit": omitted or ABSENT}
        else:
            values[key] = [get(tree, key)[number] for number in left]
    return tidied(changed(tree, values))


def world_of(episode: DrawnScenario) -> World:
    return World.draw(Scenario(Document("scenario", episode.tree), False), episode.seed)


def is_generated(tree: Tree, kind: str) -> bool:
    is_cleared = get(tree, f"terrain.remove.{kind}") == [EVERYWHERE]
    return get(tree, f"terrain.{kind}") not in (ABSENT, None) and not is_cleared


def listed(episode: DrawnScenario, kind: str, points: np.ndarray, reach: float) -> Tree | None:
    """Replace the generated rocks or craters by a list of those within `reach` of some points.

    Returns None if they are too many to list.
    """
    world, (x, y) = world_of(episode), points.T
    if kind == "rocks":
        rows = world.rocks_near(x, y, reach)
        rows, extent = rows[rows["shape"] != MODULE], 0.5
    else:
        field = world.settings.terrain.craters
        rows, extent = world.craters_near(x, y, reach + (field.max_diameter if field else 0)), 1.0
    gaps, _ = KDTree(points).query(np.column_stack([rows["x"], rows["y"]]))
    rows = rows[gaps < reach + extent * rows["diameter"]]
    if len(rows) > MAX_LISTED:
        return None
    values = {
        f"terrain.add.{kind}": list(map(KINDS[kind].keys_of, rows)),
        # The layer stays for now, since it affects where rocks lie and which site is chosen.
        f"terrain.remove.{kind}": [EVERYWHERE],
    }
    return tidied(changed(episode.tree, values))


def tidied(tree: Tree) -> Tree:
    """Return a tree without the groups that have become empty."""
    groups = [f"terrain.{edit}.{kind}" for edit in ("add", "remove") for kind in KINDS]
    for key in *groups, "terrain.add", "terrain.remove", "terrain.layers", "props":
        if get(tree, key) in ([], {}):
            tree = changed(tree, {key: ABSENT})
    return tree


def describe_things(episode: DrawnScenario, end: list[float]) -> Iterator[str]:
    """Describe each of the `things`, and where it is from the robot's last x, y and heading."""
    world = world_of(episode)
    add, props = world.settings.terrain.add, {prop.name: prop for prop in world.props}
    for key, number in things(episode.tree):
        if key.startswith("props."):
            name = f"{key.removeprefix('props.')}_{number}"
            text, (x, y, _) = f"The prop {name}", props[name].pose.position
        elif add and key.endswith("rocks"):
            x, y, diameter, _, _, exposed, *_ = add.rocks[number].row()
            text = f"A rock {_length(exposed)} tall and {_length(diameter)} long"
        elif add:
            x, y, diameter, depth, *_ = add.craters[number].row(0)
            text = f"A crater {_length(diameter)} across and {_length(depth)} deep"
        yield f"{text} at ({x:.2f}, {y:.2f}), {_relative(x, y, end)}"


def _relative(x: float, y: float, end: list[float]) -> str:
    offset = complex(x - end[0], y - end[1]) * np.exp(-1j * math.radians(end[2]))
    along = f"{_length(abs(offset.real))} {'ahead of' if offset.real > 0 else 'behind'}"
    across = f"{_length(abs(offset.imag))} to its {'left' if offset.imag > 0 else 'right'}"
    return f"which is {along} the robot's last place and {across}"


def _length(metres: float) -> str:
    return f"{100 * metres:.0f} cm" if metres < 0.995 else f"{metres:.1f} m"


def _group(tree: Tree, key: str) -> Any:
    return {} if (found := get(tree, key)) in (ABSENT, None) else found
