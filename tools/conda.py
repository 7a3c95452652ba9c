"""Find a conda tool, or get micromamba."""

from __future__ import annotations

import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

from tools.steps import HOME, SetupError, call, ensure, say

BOOTSTRAP = HOME / "bootstrap"
MICROMAMBA = BOOTSTRAP / "prefix" / "bin" / "micromamba"
RELEASE = (
    "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64"
)
RATTLER = """
import asyncio, sys
sys.path.insert(0, sys.argv[1])
import rattler
async def main():
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=machine)
    await rattler.install(records, sys.argv[2], show_progress=False)
asyncio.run(main())
"""


def create(prefix: Path, specification: Path) -> None:
    """Create the environment that a YAML file describes."""
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        ensure(BOOTSTRAP, str(BOOTSTRAP), get_micromamba)
        tool = str(MICROMAMBA)
    copy = shutil.copy(specification, HOME)  # conda tools write temporary files beside it
    # Older condas have no --yes for this command, but all three tools read these variables.
    agreed = [
        "env",
        "CONDA_ALWAYS_YES=true",
        "MAMBA_ALWAYS_YES=true",
        "PIP_ROOT_USER_ACTION=ignore",
    ]
    agreed += ["PYTHONNOUSERSITE=1", "PYTHONPATH="]
    call(*agreed, tool, "env", "create", "--prefix", prefix, "--file", copy)


def get_micromamba() -> None:
    """Install micromamba through pip, which honours mirrors. Without pip, download its release."""
    say("no micromamba, mamba or conda found: getting micromamba")
    library = BOOTSTRAP / "library"
    if subprocess.run([sys.executable, "-m", "pip", "--version"], capture_output=True).returncode:
        download_micromamba()
        return
    call(sys.executable, "-m", "pip", "install", "--quiet", "--target", library, "py-rattler")
    call(sys.executable, "-c", RATTLER, library, BOOTSTRAP / "prefix")


def download_micromamba() -> None:
    MICROMAMBA.parent.mkdir(parents=True)
    try:
        with urllib.request.urlopen(RELEASE, timeout=60) as response:
            MICROMAMBA.write_bytes(response.read())
    except OSError as error:
        raise SetupError(
            f"this Python has no pip, and downloading micromamba failed ({error}). "
            "Install pip or micromamba, and run again."
        ) from None
    MICROMAMBA.chmod(0o755)
