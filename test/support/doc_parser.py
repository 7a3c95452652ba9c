"""README.md and docs/, as a reader would use them: blocks to copy, and links to follow."""

import re
import shlex
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from support.processes import ROOT

PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")),
]


class Snippet(NamedTuple):
    """One shell command, or a whole block of another language."""

    place: str
    language: str
    text: str


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text())


def spans(page, kind):
    return [span for token in tokens(page) for span in token.children or () if span.type == kind]


def snippets(page):
    for block in tokens(page):
        if block.type == "fence":
            place = f"{page}:{block.map[0] + 1}"
            if block.info in ("sh", "bash"):
                yield from (Snippet(place, "sh", command) for command in _commands(block.content))
            else:
                yield Snippet(place, block.info, block.content)


def _commands(script):
    """Without comments, `./run`, or the brackets around optional parts."""
    for line in script.replace("\\\n", " ").splitlines():
        line = re.sub(r"\[(--[^]]+)\]", r"\1", line)
        if words := shlex.split(line, comments=True):
            wrapped = words[0] == "./run" and words[1] in ("moonyard", "python")
            yield shlex.join(words[wrapped:])


def links(page):
    found = [span.attrs["href"] for span in spans(page, "link_open")]
    found += [span.attrs["src"] for span in spans(page, "image")]
    return [link for link in found if "://" not in link]


def anchors(page):
    """As GitHub makes them from the headings."""
    pairs = zip(tokens(page), tokens(page)[1:], strict=False)
    titles = (text.content for opening, text in pairs if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
