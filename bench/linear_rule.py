"""A baseline for the trained rover: the same features, with weights that are set and not learned.

./run moonyard evaluate Navigate-v0 --agent bench.linear_rule:drive --suite test --engine mujoco
"""

from typing import Any

import numpy as np

from moonyard.agents.lane_features import ACTIONS, lanes

WEIGHTS = np.array(
    [
        *(0, -1, -0.1, 0, 0, 0.2, 0, 0, 0, 0),  # make for the goal, and keep turning the same way
        *(-0.5, -0.8, -0.3, -1.5, -0.8),  # rocks that are likely too tall
        *(-0.1, -0.2, -0.1, -0.3),  # rocks that may be
        *(0, 0),  # bumps
        *(-0.4, -0.4, -0.1),  # slopes
        *(-0.2, -0.2),  # drops and rises
    ]
)


def drive(observation: np.ndarray) -> Any:
    return ACTIONS[(lanes(observation[None])[0] @ WEIGHTS).argmax()]


drive.senses = {"action_repeat": 4}  # as the trained rover decides
