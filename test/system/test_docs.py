"""The docs' blocks run, their links resolve, and their options exist. doc_runner.py has the exceptions."""

import os
import re
from pathlib import Path

import pytest

from support.doc_parser import PAGES, anchors, links, snippets, spans
from support.doc_runner import CLI, FIRST_PAGES, NOT_RUN, ONLY_PARSED, listed, read
from support.processes import ROOT


@pytest.mark.parametrize("page", [page for page in PAGES if page not in FIRST_PAGES])
def test_a_pages_blocks_run_in_order(page, tmp_path):
    read(page, tmp_path)


@pytest.mark.parametrize("pattern", [*NOT_RUN, *ONLY_PARSED])
def test_no_excuse_outlives_its_block(pattern):
    assert any(listed(snippet, [pattern]) for page in PAGES for snippet in snippets(page))


def test_every_link_and_anchor_resolves():
    broken = []
    for page in PAGES:
        for link in links(page):
            file, _, anchor = link.partition("#")
            target = os.path.normpath(Path(page).parent / file) if file else page
            if not (ROOT / target).exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {link}")
    assert not broken


def test_every_option_in_the_prose_is_some_commands():
    scripts = "".join(path.read_text() for path in (*ROOT.glob("bench/*.py"), ROOT / "soak/run.py"))
    known = {"--help", *re.findall(r"--[\w-]+", scripts)} | {
        flag
        for group in CLI.commands.values()
        for command in getattr(group, "commands", {"": group}).values()
        for option in command.params
        for flag in option.opts + option.secondary_opts
    }
    unknown = [
        f"{page}: {flag}"
        for page in PAGES
        for span in spans(page, "code_inline")
        if span.content.startswith(("--", "moonyard "))
        for flag in re.findall(r"--[\w-]+", span.content)
        if flag not in known
    ]
    assert not unknown
