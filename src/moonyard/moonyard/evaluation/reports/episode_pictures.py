"""Pictures of a finished episode: a map of its track, and a clip of its end."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.evaluation.worker import EpisodeScore
from moonyard.rendering.exposure import Exposure, automatic, to_image
from moonyard.rendering.maps import shaded_map
from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import obstacle_circles
from moonyard.world import World

PIXELS = 384
CLIP_SECONDS, CLIP_RATE, LAST_FRAME_MS = 4.0, 5.0, 1500
DARK = 20
"""A frame with three quarters of its values below this is exposed again, so that it shows the ground."""
TRACK, GOAL, HAZARD = "#ffb52e", "#45e08b", "#ff4530"
LEGEND = (
    "The track runs from the dot to the robot's circle. The goal is green, and what is too tall "
    "to drive over is red. "
)


def track_map(world: World, robot: Robot, episode: EpisodeScore) -> bytes:
    """Return a JPEG map of the part of the world around an episode's track and goal."""
    points = np.array([*episode.track, episode.goal])
    low, high = points.min(axis=0), points.max(axis=0)
    side, centre = (high - low).max() + 8 * robot.radius, (low + high) / 2
    near, *origin = world.region(centre[0], centre[1], side / 2)
    size, side = near.size, min(side, near.size)
    middle = (centre - origin).clip((side - size) / 2, (size - side) / 2)
    centre = middle + origin
    whole = Image.fromarray(shaded_map(near, int(min(PIXELS * size / side, 2048))))
    corner = (middle * (1, -1) + (size - side) / 2) * whole.width / size
    box = np.clip([*corner, *(corner + side * whole.width / size)], 0, whole.width)
    # Drawn at twice the size, since Pillow's lines are jagged.
    image, scale = whole.resize((2 * PIXELS,) * 2, box=tuple(box)), 2 * PIXELS / side
    draw = ImageDraw.Draw(image)

    def pixels(places: Any) -> np.ndarray:
        return PIXELS + (np.asarray(places) - centre) * (scale, -scale)

    def circle(place: Any, radius: float, **style: Any) -> None:
        draw.ellipse([*(pixels(place) - radius), *(pixels(place) + radius)], **style)

    for x, y, diameter in obstacle_circles(world, robot, centre, side) if robot.is_mobile else ():
        circle((x, y), max(diameter / 2 * scale, 3), outline=HAZARD, width=3)
    draw.line(pixels(episode.track).ravel().tolist(), TRACK, 5, "curve")
    circle(episode.track[0], 9, fill=TRACK)
    circle(episode.track[-1], robot.radius * scale, outline=TRACK, width=4)
    if episode.goal != episode.track[0]:  # A task without a goal has its start for one.
        circle(episode.goal, 11, fill=GOAL, outline="black", width=2)
    font = ImageFont.load_default(26)
    draw.text(
        (12, 2 * PIXELS - 12),
        f"{side:.0f} m across",
        "white",
        font,
        "ls",
        stroke_width=3,
        stroke_fill="black",
    )
    image.reduce(2).save(file := io.BytesIO(), "jpeg", quality=85, subsampling=0)
    return file.getvalue()


def clip(episode: RobotEpisode) -> bytes:
    """Return the end of an episode as an animated WebP. The ruts are those of its last moment."""
    now, frames = episode.now, []
    stride = math.ceil(1 / (CLIP_RATE * now.period) - 1e-9)
    for moment in episode.history[: -now.steps(CLIP_SECONDS) - 2 : -stride][::-1]:
        camera = episode.task.view(moment)
        camera = replace(camera, lens=replace(camera.lens, width=PIXELS, height=PIXELS))
        frame = episode.sensors.cameras.scene(moment).render(camera)
        pixels = frame.rgb
        if np.percentile(pixels, 75) < DARK:
            pixels = to_image(frame.light, Exposure(automatic(frame.light)))
        frames.append(Image.fromarray(pixels))
    durations = [round(1000 * stride * now.period)] * (len(frames) - 1) + [LAST_FRAME_MS]
    options = {"save_all": True, "append_images": frames[1:], "duration": durations, "quality": 70}
    frames[0].save(file := io.BytesIO(), "webp", **options)
    return file.getvalue()
