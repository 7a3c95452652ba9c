"""The failures of a search as an HTML page, and the sentences that describe a case."""

import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any
from urllib.parse import quote

from moonyard import storage
from moonyard.config import yamltext
from moonyard.evaluation.reports.episode_pictures import CLIP_SECONDS, LEGEND
from moonyard.evaluation.reports.html import add_image, add_table, new_page, page_bytes
from moonyard.storage.xmltree import add

PICTURES = {
    "original.jpg": "The episode as it was found",
    "map.jpg": "The shrunk case",
    "clip.webp": f"Its last {CLIP_SECONDS:g} s",
}
LINKS = {
    "scenario.yaml": "The case's scenario",
    "original.yaml": "The original's",
    "bag/bag.mcap": "The bag",
    "stack.log": "The stack's log",
}
STYLE = """
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: 1rem }
figure, figure img { margin: 0 }
figure img { width: 100% }
h2 { margin-top: 3rem; border-top: 1px solid #ccc; padding-top: 1rem }
th { vertical-align: top }
code { display: block; font-size: 13px; overflow-wrap: anywhere; user-select: all; padding: .5rem;
       background: #f3f3f3 }
a { margin-right: 1.5rem }
"""


def search_lines(summary: dict[str, Any]) -> list[str]:
    """Return the sentences that say what was searched, or which seeds `shrink` has not finished."""
    if "episodes" not in summary:
        seeds = ", ".join(map(str, summary["unfinished"]))
        advice = "Repeat the command to go on, or add a lower --budget to get a case sooner."
        return [f"These seeds have no case yet: {seeds}. {advice}"] if seeds else []
    failed = sum(entry["count"] for entry in summary["failures"])
    failed += sum(summary["waiting"].values())
    lines = [
        f"{failed} of {summary['episodes']:,} searched episodes failed. They were chosen to be hard, "
        "so this is no success rate."
    ]
    for key, words in (
        ("waiting", "These have not been shrunk yet"),
        ("unsolvable", "Others are not counted, since their worlds could not be solved"),
    ):
        if kinds := ", ".join(f"{count} {outcome}" for outcome, count in summary[key].items()):
            lines.append(f"{words}: {kinds}.")
    if summary["errors"]:
        lines.append(f"{summary['errors']} could not be played.")
    return lines


def case_title(entry: dict[str, Any]) -> str:
    found = f", found in {entry['count']} of the episodes" if "count" in entry else ""
    return f"{entry['outcome']}: seed {entry['seed']}{found}"


def what_matters(entry: dict[str, Any]) -> list[str]:
    """Return a line for each thing that shrinking has left."""
    lines = [f"{text}." for text in entry["objects"]]
    for key, parameter in entry["parameters"].items():
        value, usual = (yamltext.dump_value(parameter[name]) for name in ("value", "usual"))
        lines.append(f"{key} is {value}, and its usual value is {usual}.")
    lines += [f"{key} could not be removed." for key in entry["layers"]]
    return lines or ["Nothing in the world: only the start, the goal and the task's own draws."]


def case_facts(entry: dict[str, Any]) -> list[tuple[str, str]]:
    """Return how far a case can be trusted, as (label, text) rows."""
    same, solver = entry["reruns"].count(entry["outcome"]), entry["solved_by"]
    elsewhere = ", ".join(f"{outcome} on {name}" for name, outcome in entry["other_engine"].items())
    rest = ", which is the limit, so more may be removable" * entry["is_cut_short"]
    return [
        ("Fails after", f"{entry['seconds']:g} s. {entry['reason']}".strip(". ")),
        ("Reruns", f"{entry['label']}: {same} of {len(entry['reruns'])} failed in the same way"),
        ("Other engine", elsewhere or "not installed"),
        ("Solved by", f"the {solver}" if solver else "nothing, so the failure may be unavoidable"),
        ("Shrinking took", f"{entry['episodes']} episodes{rest}"),
    ]


def case_page(summary: dict[str, Any], folder: Path, cases: str) -> bytes:
    """Return the report of a folder, whose cases are in its subfolder `cases`."""
    title = f"Failures of {summary['agent']} on {summary['env']}, in {summary['engine']}"
    html, body = new_page(title, STYLE)
    add(body, "p", " ".join(search_lines(summary)))
    if summary["failures"]:
        add(body, "p", f"On the maps: {LEGEND}")
    for entry in summary["failures"]:
        _add_case(body, entry, folder, f"{cases}/{entry['case']}")
    return page_bytes(html)


def _add_case(body: ET.Element, entry: dict[str, Any], folder: Path, case: str) -> None:
    add(body, "h2", case_title(entry))
    section = add(body, "section")
    for name, caption in PICTURES.items():
        if (folder / case / name).is_file():
            kind = "webp" if name.endswith("webp") else "jpeg"
            picture = storage.read_file(folder / case, name)
            add_image(figure := add(section, "figure"), picture, kind, caption)
            add(figure, "figcaption", caption)
    add(body, "h3", "What is left, and so matters")
    items = add(body, "ul")
    for line in what_matters(entry):
        add(items, "li", line)
    add_table(body, case_facts(entry))
    add(add(body, "p"), "code", entry["replay"])
    links = add(body, "p")
    for name, text in LINKS.items():
        if (folder / case / name).is_file():
            add(links, "a", text, href=quote(f"{case}/{name}"))
