"""A run with nothing compiled yet, from an install that cannot be written to."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.processes import ROOT, python

PROGRAM = """
import gymnasium, moonyard
envs = gymnasium.make_vec("moonyard/Navigate-v0", 2, workers=2, engine="mujoco", scenario="flat")
print(envs.reset(seed=0)[0].shape)
envs.close()
"""


@pytest.fixture
def read_only(tmp_path):
    """Variables for such a run. Root may write anywhere, so files stand where folders should be."""
    package = tmp_path / "moonyard"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src/moonyard/moonyard", package, ignore=ignored)
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    return {"PYTHONPATH": str(tmp_path), "HOME": str(home), "XDG_CACHE_HOME": str(home)}


def test_it_runs_and_explains_the_wait_and_the_remedy_once_each(read_only):
    process = python(PROGRAM, read_only | {"NUMBA_CACHE_DIR": ""})
    output, errors = process.communicate()
    assert output == "(2, 266)\n", errors
    remedy, wait = errors.splitlines()
    assert "Set NUMBA_CACHE_DIR" in remedy
    assert "compiling" in wait


def test_with_a_cache_folder_only_the_first_run_mentions_compiling(read_only, tmp_path):
    variables = read_only | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    code = "import moonyard; moonyard.generate('flat').height_at(0, 0)"
    first, second = (python(code, variables).communicate()[1] for _ in range(2))
    assert (first.count("\n"), "compiling" in first, second) == (1, True, "")


def test_the_run_that_compiles_the_renderer_draws_what_later_runs_draw(tmp_path):
    code = (
        "import hashlib, moonyard; from moonyard.rendering import render; "
        "frame = render(moonyard.generate('moon_mare', 1), (0, 0, 2), (3, 1, 0)); "
        "print(hashlib.sha256(frame.light).hexdigest())"
    )
    variables = {"NUMBA_CACHE_DIR": str(tmp_path)}
    (first, notice), later = (python(code, variables).communicate() for _ in range(2))
    assert "compiling" in notice
    assert later == (first, "")
    assert len(first.strip()) == 64


def test_it_runs_if_only_the_libraries_are_read_only(read_only, tmp_path):
    for stand_in in tmp_path.rglob("__pycache__"):
        stand_in.unlink()
    library = Path(find_spec("opensimplex").origin).parent
    shutil.copytree(library, tmp_path / "opensimplex", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "opensimplex/__pycache__").touch()
    process = python("import moonyard.world", read_only | {"NUMBA_CACHE_DIR": ""})
    assert "Set NUMBA_CACHE_DIR" in process.communicate()[1]
    assert process.returncode == 0


def test_a_numba_that_cannot_be_imported_is_named_by_every_check_that_needs_it(tmp_path):
    (tmp_path / "numba.py").write_text("import types\ntypes.Tracer")
    code = "import json, moonyard.cli.diagnostics as doctor; print(json.dumps(list(doctor.run_checks())))"
    path = os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])
    checks = json.loads(python(code, {"PYTHONPATH": path}).communicate()[0])
    assert checks[0]["detail"].startswith("numba cannot be imported")
    assert all("--upgrade numba coverage" in check["remedy"] for check in checks[:5])
