"""Converting a robot description to a model that an engine can simulate on rough ground.

Errors are raised as ValueError, and the caller adds the file name.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from moonyard.robots.description.checks import checked, is_unusable
from moonyard.robots.description.files import FileResolver
from moonyard.robots.meshes import check_mesh
from moonyard.robots.model import Joint, Link, Model, Shape
from moonyard.state import Pose

OUTER_FRAMES = {"world", "map", "odom"}
BASES = {"base_link", "base_footprint"}


def with_files(model: Model, resolver: FileResolver, notes: list[str]) -> Model:
    """Resolve every mesh. A link whose visual is missing is drawn as its colliders."""
    missing: dict[str, None] = {}

    def found(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        paths = {
            shape.file: resolver.resolve(shape.file) for shape in shapes if shape.kind == "mesh"
        }
        missing.update(dict.fromkeys(uri for uri, path in paths.items() if not path))
        kept = (shape for shape in shapes if paths.get(shape.file, True))
        return tuple(replace(shape, file=str(paths.get(shape.file, ""))) for shape in kept)

    links = []
    for link in model.links:
        collisions, visuals = found(link.collisions), found(link.visuals)
        if any(map(is_unusable, visuals)):
            notes.append(
                f"a visual of '{link.name}' has no size or an unknown shape, and is left out"
            )
            visuals = tuple(shape for shape in visuals if not is_unusable(shape))
        for uri in (shape.file for shape in link.collisions if shape.file in missing):
            raise ValueError(
                f"link '{link.name}' would fall through the ground, since its collision mesh is "
                f"missing: {resolver.explain_missing(uri)}"
            )
        visuals = collisions if link.visuals and not visuals else visuals
        links.append(replace(link, collisions=collisions, visuals=visuals))
    if missing:
        notes.append(f"visual meshes are missing, so colliders are drawn: {', '.join(missing)}")
    model = replace(model, links=tuple(links))
    for path in sorted(model.files):
        check_mesh(path)
    return model


def with_fixed_parts(model: Model, casters: Collection[str], locked: Collection[str]) -> Model:
    """Fix `locked` joints and ball joints, and make the balls and `casters` frictionless.

    A joint with equal limits is fixed too, because Gazebo would hold it but MuJoCo would let it
    spin.
    """
    balls = [joint for joint in model.joints if joint.kind == "ball"]
    fixed = {*locked, *(joint.name for joint in balls)}
    sliding = {*casters, *(joint.child for joint in balls)}
    links = (
        replace(link, collisions=tuple(replace(shape, slippery=True) for shape in link.collisions))
        if link.name in sliding
        else link
        for link in model.links
    )

    def held(joint: Joint) -> Joint:
        if joint.is_seized:
            return replace(joint, kind="fixed", origin=joint.pose(joint.limits[0]))
        return replace(joint, kind="fixed") if joint.name in fixed else joint

    return Model(tuple(links), tuple(map(held, model.joints)))


def without_anchors(model: Model) -> Model:
    """Remove massless root links such as `world`, and reject links named like REP 105 frames."""
    while model.links[0].name in OUTER_FRAMES and not model.links[0].mass:
        below = [joint for joint in model.joints if joint.parent == model.links[0].name]
        if len(below) != 1:
            break
        model = checked(Model(model.links[1:], tuple(j for j in model.joints if j is not below[0])))
    for name in OUTER_FRAMES & {link.name for link in model.links}:
        raise ValueError(f"a link is called '{name}', like a frame outside the robot. Rename it.")
    return model


def with_safe_colliders(
    model: Model, notes: list[str], driven: Collection[str] = (), radius: float | None = None
) -> Model:
    """Replace wheel colliders with spheres, and other mesh colliders with bounding boxes.

    Cylindrical wheels creep, and meshes fall through the ground. If no wheels are `driven`, no link
    is treated as a wheel.
    """
    axles = {joint.child: joint for joint in model.joints if driven and joint.kind == "continuous"}
    poses, links, changed = model.link_poses(), [], []
    for link in model.links:
        axle = axles.get(link.name)
        lies_flat = axle and abs((poses[link.name].rotation @ axle.axis)[2]) < 0.3
        if axle and (axle.name in driven or (lies_flat and link.collisions)):
            collisions: tuple[Shape, ...] = (_tyre(link, axle, axle.name in driven, radius),)
        else:
            collisions = tuple(
                _box(shape) if shape.kind == "mesh" else shape for shape in link.collisions
            )
        if [shape.kind for shape in collisions] != [shape.kind for shape in link.collisions]:
            changed.append(link.name)
        links.append(replace(link, collisions=collisions))
    if changed:
        notes.append(f"colliders became spheres (wheels) or boxes (meshes): {', '.join(changed)}")
    return replace(model, links=tuple(links))


def _tyre(link: Link, axle: Joint, driven: bool, radius: float | None) -> Shape:
    """Return the sphere that replaces a wheel's colliders."""
    radius = radius if driven else None
    if not link.collisions:
        if radius is None:
            raise ValueError(
                f"wheel '{link.name}' has no collider and would fall through the ground. "
                "Add one, or set drive.wheel_radius."
            )
        return Shape("sphere", (radius,))
    points = np.concatenate([shape.outline() for shape in link.collisions])
    along = points @ axle.axis
    reach = np.linalg.norm(points - np.outer(along, axle.axis), axis=1).max()
    centre = np.round(np.multiply(axle.axis, (along.min() + along.max()) / 2), 6)
    slippery = not driven and all(shape.slippery for shape in link.collisions)
    return Shape("sphere", (radius or round(float(reach), 6),), Pose(centre), slippery=slippery)


def _box(mesh: Shape) -> Shape:
    points = mesh.outline()
    low, high = points.min(axis=0), points.max(axis=0)
    sides = tuple(np.maximum(high - low, 1e-3).tolist())
    return Shape("box", sides, Pose((low + high) / 2), slippery=mesh.slippery)


def with_base_frame(model: Model, pivot: np.ndarray) -> Model:
    """Add a `base_link` at the pivot, unless the model has a `base_link` or `base_footprint`."""
    if BASES & {link.name for link in model.links}:
        return model
    joint = Joint("base_link_joint", "fixed", "base_link", model.links[0].name, Pose(-pivot))
    return Model((Link("base_link"), *model.links), (joint, *model.joints))
