"""The public surface stays as it was released, is in the docs, and is all that the examples use."""

import ast
import re
import subprocess
import sys

from support.processes import ROOT
from support.tasks import ENV_IDS, TASKS

PINNED = (ROOT / "test/surface.txt").read_text().splitlines()


def test_nothing_has_been_taken_away_or_slipped_in():
    command = [sys.executable, ROOT / "test/surface.py"]
    found = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()
    broken, new = sorted({*PINNED} - {*found}), sorted({*found} - {*PINNED})
    assert not broken, "users' programs rely on these. Only an optional argument may be added."
    assert not new, "these would be supported forever. If that is meant, see test/surface.py."


def test_the_docs_name_all_of_it():
    pages = {
        str(page.relative_to(ROOT / "docs")): page.read_text() for page in ROOT.glob("docs/**/*.md")
    }
    everything = "\n".join(pages.values())
    missing = []
    for line in PINNED:
        kind, _, promise = line.partition(" ")
        last = re.sub(r"\(.*| = .*", "", promise).split()[-1].rpartition("/")[2]
        name = last if kind == "launch" else last.rpartition(".")[2]
        text = pages["api.md"] if kind == "python" else everything
        if not re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text) and not name.endswith("__"):
            missing.append(line)
    assert not missing


def test_the_examples_import_nothing_private_unless_they_say_so():
    public = {re.split("[ (]", line)[1] for line in PINNED if line.startswith("python moonyard")}
    public |= {name.rpartition(".")[0] for name in public}  # the modules that hold them
    used = set()
    for path in ROOT.glob("examples/**/*.py"):
        source = path.read_text()
        for node in ast.walk(ast.parse(source)):
            ours = isinstance(node, ast.ImportFrom) and re.match(r"moonyard(_ros)?\b", node.module)
            if ours and "# private" not in source.splitlines()[node.lineno - 1]:
                used |= {f"{node.module}.{one.name}" for one in node.names}
    assert used
    assert not used - public


def test_every_task_has_an_id_suites_an_expert_and_a_page():
    kinds = [entry.task for entry in TASKS.values()]
    versions = (re.fullmatch(r"(\w+?)(?:V(\d))?", kind.__name__).groups("0") for kind in kinds)
    assert [f"moonyard/{name}-v{version}" for name, version in versions] == ENV_IDS
    assert all({"validation", "test"} <= {*spec.suites} for spec in TASKS.values())
    assert [name for name, spec in TASKS.items() if not spec.expert] == ["walk"]
    assert all((ROOT / "docs/tasks" / f"{name}.md").is_file() for name in TASKS)
