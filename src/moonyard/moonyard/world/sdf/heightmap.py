"""A world's heights as an image."""

import numpy as np

from moonyard.assets.materials.images import png


def heightmap(heights: np.ndarray) -> tuple[bytes, float, float]:
    """Encode heights as a 16-bit PNG with north at the top.

    Returns:
        The PNG, the height of black in m, and the height difference from black to white in m.
    """
    low = float(heights.min())
    rise = float(heights.max()) - low
    # Gazebo scales the brightest pixel, whatever its value, to the full rise.
    shares = (heights[::-1].astype(float) - low) / rise if rise else np.ones(heights.shape)
    rise = rise or 0.01
    low = float(heights.max()) - rise
    return png(np.round(shares * 65535).astype(np.uint16), compression=1), low, rise
