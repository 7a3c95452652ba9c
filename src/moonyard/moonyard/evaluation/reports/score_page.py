"""An evaluation's score as an HTML page, with a map of each failure."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.reports import traverse_plot
from moonyard.evaluation.reports.episode_pictures import LEGEND, track_map
from moonyard.evaluation.reports.html import add_image, add_table, new_page, page_bytes
from moonyard.evaluation.site import travels
from moonyard.evaluation.summary import describe, headlines, terrain_table
from moonyard.evaluation.worker import ERROR, FAILURES, EpisodeScore
from moonyard.runtime.extras import EXTRAS, install_command
from moonyard.storage.xmltree import add
from moonyard.world import World

MAX_MAPS, MAX_TRAVERSES = 1000, 24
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
    if "terrain" in summary:
        add(body, "h2", "Success by slope and rock cover")
        table, (headings, *rows) = add(body, "table", id="terrain"), terrain_table(summary)
        for tag, texts in ("th", headings), *(("td", row) for row in rows):
            row = add(table, "tr")
            for text in texts:
                add(row, tag, text)
    parameters = summary["parameters"] if 0 < summary["success_rate"] < 1 else {}
    if parameters:
        add(body, "h2", "Success by drawn parameter")
        add(body, "p", "Groups whose intervals overlap may differ by chance alone.")
    section = add(body, "section")
    for key, groups in parameters.items():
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
    mapped = travels(job.core.robot) and job.core.scenario.resolve(0)[0].terrain.surface
    traverses = sorted((r for r in scores if r.journey), key=lambda r: r.seed)
    legend, limit = (traverse_plot.LEGEND, MAX_TRAVERSES) if traverses else (LEGEND, MAX_MAPS)
    if traverses and not find_spec("matplotlib"):
        mapped, traverses = False, []
        add(body, "p", f"For maps of the traverses, run: {install_command(*EXTRAS['plots'])}")
    advice = (
        "Add --video FILE to a command to record a video. Replace `run` with `shrink`, and add "
        "--out DIR, to find the failure's cause."
    )
    add(body, "p", legend * mapped + advice)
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
            picture = track_map(world, robot, episode)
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
