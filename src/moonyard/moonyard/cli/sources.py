"""Loading worlds for the commands that accept either a bundle or a scenario."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moonyard.cli import options, progress
from moonyard.errors import MoonyardError

if TYPE_CHECKING:
    from moonyard.world import World

Source = Annotated[str, typer.Argument(help="A bundle's folder, a preset's name or a YAML file.")]
FirstSeed = Annotated[int | None, typer.Option("--seed", help="A scenario's seed. Defaults to 0.")]
RobotName = Annotated[
    str, typer.Option("--robot", help="The rover whose limits define the hazards.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


def is_bundle(source: str) -> bool:
    """Return whether a source is meant as a bundle's folder, and not as a scenario."""
    from moonyard.world import presets

    folder = Path(os.path.expanduser(source))
    has_manifest = os.path.isfile(folder / "manifest.json")
    return has_manifest or (os.path.isdir(folder) and source not in presets())


def worlds(source: str, seed: int | None, count: int, sets: list[str] | None) -> Iterator["World"]:
    from moonyard.world import World, load_world

    if is_bundle(source):
        if seed is not None or count != 1 or sets:
            raise MoonyardError(
                f"{source}: is a folder, and a bundle is one fixed world. "
                "Drop --seed, --count and --set, or name a scenario."
            )
        yield load_world(Path(os.path.expanduser(source)))
        return
    scenario = options.scenario(source, sets)
    for number in progress.track(options.seeds(seed or 0, count), "Generating"):
        yield World.draw(scenario, number)
