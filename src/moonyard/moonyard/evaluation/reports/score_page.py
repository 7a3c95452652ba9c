"""An evaluation's score as an HTML page, with a map of each failure."""

import io
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.reports import traverse_plot
from moonyard.evaluation.reports.html import add_image, add_table, new_page, page_bytes
from moonyard.evaluation.summary import describe, headlines
from moonyard.evaluation.worker import ERROR, FAILURES, EpisodeScore
from moonyard.rendering.maps import shaded_map
from moonyard.robots import Robot
from moonyard.runtime.extras import EXTRAS, install_command
from moonyard.storage.xmltree import add
from moonyard.tasks.ground.hazard_map import obstacle_circles
from moonyard.world import World

PIXELS = 384
MAX_MAPS, MAX_TRAVERSES = 1000, 24
TRACK, GOAL, HAZARD = "#ffb52e", "#45e08b", "#ff4530"
LEGEND = (
    "The track runs from the dot to the robot's circle. The goal is green, and what is too tall "
    "to drive over is red. "
)
STYLE = """
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(21rem, 1fr)); gap: 1.5rem }
figure, figure img { margin: 0 }
caption { text-align: left; font-weight: 600 }
section th { width: 9rem; padding: 0; font-size: 14px }
td { font-size: inherit }
section td { white-space: nowrap }
pre { font-size: 11px; white-space: pre-wrap; overflow-wrap: anywhere }
code { display: block; font-size: 12px; overflow-wrap: anywhere; user-select: all }
"""


def score_page(
    job: EvaluationJob, summary: dict[str, Any], scores: Iterable[EpisodeScore]
) -> bytes:
    html, body = new_page(job.title, STYLE)
    add_table(body, headlines(summary))
    add(body, "h2", "Success by drawn parameter")
    add(body, "p", "Groups whose intervals overlap may differ by chance alone.")
    section = add(body, "section")
    for key, groups in summary["parameters"].items():
        table = add(section, "table", {"caption": key})
        for group in groups:
            row = add(table, "tr", {"th": group["values"]})
            add(add(row, "td"), "progress", value=str(group["success_rate"]), style="width: 4rem")
            add(row, "td", describe(group))
    scores = list(scores)
    failures = sorted(
        (r for r in scores if r.outcome != "success"), key=lambda r: (r.outcome, r.seed)
    )
    add(body, "h2", f"Failures and errors: {len(failures)}")
    roams = any(map(job.core.robot.has, ("drive", "legs", "rotor", "thrusters")))
    mapped = roams and job.core.scenario.resolve(0)[0].terrain.surface
    traverses = sorted((r for r in scores if r.journey), key=lambda r: r.seed)
    legend, limit = (traverse_plot.LEGEND, MAX_TRAVERSES) if traverses else (LEGEND, MAX_MAPS)
    if traverses and not find_spec("matplotlib"):
        mapped, traverses = False, []
        add(body, "p", f"For maps of the traverses, run: {install_command(*EXTRAS['plots'])}")
    add(body, "p", legend * mapped + "Add --video FILE to a command to record a video.")
    section = add(body, "section")
    for index, episode in enumerate(failures):
        _add_episode(section, job, episode, mapped and index < limit)
    if successes := [one for one in traverses if one.outcome == "success"][: MAX_TRAVERSES // 4]:
        add(body, "h2", f"The first successes: {len(successes)}")
        section = add(body, "section")
        for episode in successes:
            _add_episode(section, job, episode._replace(stack={}), True)
    return page_bytes(html)


def _add_episode(
    section: ET.Element, job: EvaluationJob, episode: EpisodeScore, mapped: bool
) -> None:
    figure = add(section, "figure")
    if mapped and episode.outcome != ERROR:
        world, robot = World.draw(job.core.scenario, episode.seed), job.core.robot
        if episode.journey:
            picture = traverse_plot.traverse_plot(world, robot, episode.journey)
        else:
            image = track_map(world, robot, episode)
            image.save(file := io.BytesIO(), "jpeg", quality=85, subsampling=0)
            picture = file.getvalue()
        add_image(figure, picture, "jpeg", f"The world and the track of seed {episode.seed}")
    ending = episode.error or f"{episode.outcome} after {episode.seconds:g} s"
    add(figure, "figcaption", {"b": ending, "code": job.replay_command(episode.seed)})
    if episode.stack:
        folder = f"{FAILURES}/{episode.seed}"
        drift = (
            f"Its estimate was {episode.stack['drift']:.2f} m off. "
            if "drift" in episode.stack
            else ""
        )
        reason = episode.stack.get("reason", "")
        links = add(figure, "p", drift + reason[:1].upper() + reason[1:] + " ")
        add(links, "a", "Log", href=f"{folder}/stack.log").tail = ", "
        add(links, "a", "bag", href=f"{folder}/bag/bag.mcap")
        if tail := episode.stack.get("log_tail"):
            add(figure, "pre", tail)


def track_map(world: World, robot: Robot, episode: EpisodeScore) -> Image.Image:
    """Draw a map of the part of the world around an episode's track and goal."""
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
    return image.reduce(2)
