"""The directions in which lidars and altimeters look."""

from functools import cache

import numpy as np

from moonyard.robots.sensors import Laser, Lidar, Sweeping


def azimuths(scanner: Sweeping) -> np.ndarray:
    """Return each beam's azimuth, in radians anticlockwise from the sensor's x axis.

    A full circle does not repeat its first beam.
    """
    return np.radians(
        np.linspace(-0.5, 0.5, scanner.beams, endpoint=scanner.fov < 360) * scanner.fov
    )


@cache
def beams(sensor: Laser) -> np.ndarray:
    """Return the ray directions in the sensor's frame.

    The array is indexed [beam] or [ring, beam], with x, y and z on the last axis.
    """
    if not isinstance(sensor, Sweeping):
        return np.array([[1.0, 0, 0]])
    around, up = azimuths(sensor), np.zeros(())
    if isinstance(sensor, Lidar):
        up = np.radians(np.linspace(sensor.lowest, sensor.highest, sensor.rings))[:, None]
    parts = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    return np.stack(np.broadcast_arrays(*parts), -1)


def beam_times(sensor: Sweeping) -> np.ndarray:
    """Return the seconds from the start of a sweep to each azimuth.

    The sensor turns once in each period, and its field of view comes first. Without motion
    distortion, all the beams are measured at once.
    """
    around = azimuths(sensor)
    return (around - around[0]) / (2 * np.pi * sensor.rate) * sensor.motion_distortion
