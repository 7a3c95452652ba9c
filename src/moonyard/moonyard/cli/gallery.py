from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, sources
from moonyard.errors import MoonyardError

KINDS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def gallery(
    out: Annotated[Path, typer.Option(help="A .png or .jpg file.")],
    scenarios: Annotated[
        list[str] | None, typer.Argument(help="Presets or YAML files; all presets if left out.")
    ] = None,
    seed: int = 0,
    sets: options.Sets = None,
    force: sources.Force = False,
) -> None:
    """Draw maps of scenarios side by side in one image."""
    from moonyard.evaluation.reports.gallery import gallery as draw
    from moonyard.storage.folders import check_new, replace_file
    from moonyard.world import World, presets

    if out.suffix.lower() not in KINDS:
        raise MoonyardError(f"{out}: should end in .png or .jpg.")
    check_new([out], force)
    worlds = {
        name: World.draw(options.scenario(name, sets), seed) for name in scenarios or presets()
    }
    replace_file(out, draw(worlds, KINDS[out.suffix.lower()]))
    print(out)
