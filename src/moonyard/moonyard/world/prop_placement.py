"""Generating a world's props, and finding a stable place for each."""

import math
from collections.abc import Mapping

import numpy as np

from moonyard.assets import Variant
from moonyard.assets.geometry.solid import Solid
from moonyard.config import Document
from moonyard.errors import DrawError, MoonyardError
from moonyard.pose import Pose
from moonyard.seed import Seed
from moonyard.terrain import Ground
from moonyard.world.props import Prop, PropGroup

ATTEMPTS = 300
GAP = 0.001
"""The initial clearance between a prop and the ground, in m."""
PEBBLE = 0.1
"""The tallest rock that a prop may lie on, as a fraction of the prop's radius."""
MAX_LOAD = {"faces": 5_000_000, "texels": 4096**2 * 16}
"""The limits on the total faces and texels of all the props in a world."""


def place_props(
    groups: Mapping[str, PropGroup | None],
    ground: Ground,
    surface: bool,
    scenario: Document,
    seed: Seed,
) -> tuple[Prop, ...]:
    """Generate and place the props of every group.

    Groups are placed in the order written, so adding one at the end does not move the others.
    """
    props: list[Prop] = []
    taken = np.zeros((0, 5))  # each prop's centre of mass, its radius and its spacing
    load = dict.fromkeys(MAX_LOAD, 0)
    for name, group in groups.items():
        if group is None:
            continue
        variants = group.variants(name, scenario, seed.child(name))
        for index in range(round(group.count)):
            try:
                draft = variants.draft(index)
                _add_load(load, draft)
                rng = seed.child(name, "place", index).rng()
                pose = _find_place(draft.solid, group, ground, surface, taken, rng)
            except MoonyardError as error:
                placed = scenario.error(f"props.{name}", f"with seed {seed.root}, {error}")
                raise type(error)(str(placed)) from None
            solid = draft.solid
            taken = np.vstack([taken, [*pose.transform(solid.centre), solid.radius, group.spacing]])
            if index not in group.omit:
                props.append(Prop.of(draft, f"{name}_{index}", pose, group.fixed))
    return tuple(props)


def _add_load(load: dict[str, int], draft: Variant) -> None:
    """Add a prop's faces and texels to the totals. Raise MoonyardError if they exceed MAX_LOAD."""
    load["faces"] += len(draft.mesh.faces)
    load["texels"] += draft.settings.texture.size**2
    for what, key in (("faces", "geometry.max_faces"), ("texels", "texture.size")):
        if load[what] > MAX_LOAD[what]:
            raise MoonyardError(
                f"the props have over {MAX_LOAD[what]:,} {what} in all. Lower count or vary.{key}."
            )


def _find_place(
    solid: Solid,
    group: PropGroup,
    ground: Ground,
    surface: bool,
    taken: np.ndarray,
    rng: np.random.Generator,
) -> Pose:
    half, axes = ground.grid.size / 2 - solid.radius, 2 if surface else 3
    middle, reach = (
        np.array([*group.centre, 0][:axes]),
        math.inf if group.radius is None else group.radius,
    )
    low, high = np.maximum(middle - reach, -half), np.minimum(middle + reach, half)
    stance = Pose() if group.stance == "upright" else _stance(solid, surface, rng)
    for _ in range(ATTEMPTS if (low <= high).all() else 0):
        place, turned = (
            rng.uniform(low, high),
            Pose.from_angles((0, 0, 0), yaw=rng.uniform(0, math.tau)) @ stance,
        )
        gaps = np.linalg.norm(taken[:, :axes] - place, axis=1) - taken[:, 3] - solid.radius
        if (
            math.dist(place, middle) > reach
            or (gaps < np.maximum(taken[:, 4], group.spacing)).any()
        ):
            continue
        if not surface:
            return _rounded(place - turned.transform(solid.centre), turned)
        if pose := _pose_on_ground(solid, turned, place, ground, group):
            return pose
    raise DrawError(
        f"{ATTEMPTS} tries found no free, level place for a prop {2 * solid.radius:.3g} m "
        "across. Lower count, spacing or vary.geometry.size, or raise radius, max_slope or "
        "terrain.size."
    )


def _stance(solid: Solid, surface: bool, rng: np.random.Generator) -> Pose:
    """Sample a prop's orientation.

    In space it is uniformly random. On the ground the prop rests on a stable face, and faces that
    put its centre of mass lower are more likely.
    """
    if not surface:
        turn = rng.normal(size=4)
        return Pose(orientation=turn / np.linalg.norm(turn))
    planes = solid.envelope.planes()
    normals, heights = planes[:, :3], -(planes[:, :3] @ solid.centre + planes[:, 3])
    cosines = normals @ normals.T
    sines = np.sqrt(np.maximum(1 - cosines**2, 0))
    # With the prop resting on face i, this is the tangent of the tilt at which the vertical line
    # down from its centre of mass starts to leave through face j.
    tilts = (heights - heights[:, None] * cosines) / (heights[:, None] * np.maximum(sines, 1e-12))
    margins = np.where(sines > 1e-3, tilts, np.inf).min(axis=1)
    weights = np.maximum(margins, 0) ** 2 / heights**4 * (margins >= 0.6 * margins.max())
    x, y, z = normals[np.searchsorted(weights.cumsum(), rng.random() * weights.sum())]
    turn = np.array([-y, x, 0, 1 - z]) if z < 1 - 1e-9 else np.array([1.0, 0, 0, 0])
    return Pose(orientation=turn / np.linalg.norm(turn))


def _pose_on_ground(
    solid: Solid, turned: Pose, place: np.ndarray, ground: Ground, group: PropGroup
) -> Pose | None:
    """Return a pose along the slope, just above the ground; None if too steep or too rocky."""
    rocks, radius = ground.rocks, solid.radius
    apart = np.hypot(rocks["x"] - place[0], rocks["y"] - place[1])
    under = rocks[apart < radius + rocks["diameter"] / 2]
    if (under["exposed"] > PEBBLE * radius).any():
        return None
    x, y = place[:, None] + 0.6 * radius * np.array([[1, -1, 0, 0], [0, 0, 1, -1]])
    east, west, north, south = ground.grid.interpolate(ground.heights, x, y)
    ahead, left = (east - west) / (1.2 * radius), (north - south) / (1.2 * radius)
    steepest = math.tan(math.radians(group.max_slope))
    if math.hypot(ahead, left) > (
        steepest if group.fixed else min(steepest, max(solid.friction, 0.02))
    ):
        return None
    roll = math.atan2(left, math.hypot(1, ahead))
    turned = Pose.from_angles((0, 0, 0), roll, -math.atan(ahead)) @ turned
    shift = np.array([*place, 0]) - turned.transform(solid.centre)
    x, y, z = (turned.transform(_surface_points(solid, ground.grid.spacing)) + shift).T
    lift = (ground.grid.interpolate(ground.heights, x, y) - z).max()
    for rock in under:
        near = np.hypot(x - rock["x"], y - rock["y"]) < rock["diameter"] / 2 + ground.grid.spacing
        lift = max(lift, (rock["top"] - z[near]).max(initial=-np.inf))
    return _rounded(shift + np.array([0, 0, lift + GAP]), turned)


def _surface_points(solid: Solid, spacing: float) -> np.ndarray:
    """Return points on the convex hull, dense enough that no terrain bump fits between them."""
    steps = min(math.ceil(2 * solid.radius / spacing), 24)
    first, second = np.triu_indices(steps + 1)
    weights = np.column_stack([first, second - first, steps - second]) / steps
    triangles = solid.envelope.vertices[solid.envelope.faces]
    return np.einsum("wc,fcx->fwx", weights, triangles).reshape(-1, 3)


def _rounded(position: np.ndarray, turned: Pose) -> Pose:
    """Return the pose rounded, so that it does not depend on which BLAS kernel was used."""
    orientation = np.round(turned.orientation, 10)
    return Pose(tuple(position.round(7).tolist()), tuple(orientation.tolist()))
