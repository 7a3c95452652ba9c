"""Props that drift and turn in free fall."""

import numpy as np

from moonyard.assets import Variant
from moonyard.pose import Pose, cross
from moonyard.world.props import Prop


def any_direction(rng: np.random.Generator) -> np.ndarray:
    return _unit(rng.normal(size=3))


def any_attitude(rng: np.random.Generator) -> Pose:
    return Pose(orientation=_unit(rng.normal(size=4)))


def tumbling(
    draft: Variant,
    name: str,
    centre: np.ndarray,
    attitude: Pose,
    drift: np.ndarray,
    spin: np.ndarray,
) -> Prop:
    """Return a prop whose centre of mass starts at `centre` with the velocity `drift`."""
    arm = attitude.rotation @ draft.solid.centre
    pose = Pose(tuple((centre - arm).tolist()), tuple(map(float, attitude.orientation)))
    return Prop.of(
        draft, name, pose, velocity=(*(drift - cross(spin, arm)).tolist(), *spin.tolist())
    )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.sqrt((vector**2).sum())
