import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options, progress


def vary(
    mesh: Annotated[
        str,
        typer.Argument(
            help="A GLB, glTF, OBJ, STL, PLY or DAE file, or a base from `moonyard list`."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    count: Annotated[int, typer.Option(min=1, max=100_000, help="How many variants.")] = 12,
    seed: Annotated[int, typer.Option(help="The same seed gives the same bytes.")] = 0,
    settings: Annotated[Path | None, typer.Option(help="A YAML file of ranges.")] = None,
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Set a variation key; may be repeated."),
    ] = None,
    units: Annotated[
        str | None, typer.Option(help="The mesh's units: m, cm, mm, in or ft.")
    ] = None,
    up: Annotated[str | None, typer.Option(help="The file's up axis: y or z.")] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither reuse nor keep finished variants.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write variants of a mesh, each as a GLB and a Gazebo model."""
    from moonyard.assets import Cache, Variants, write_variants
    from moonyard.assets.ranges import read_ranges

    document = read_ranges(settings).overridden(options.overrides(sets), "--set")
    for key, value in {"units": units, "up": up}.items():
        document = document.overridden({key: value.lower()}, f"--{key}") if value else document
    variants = Variants(mesh, document, seed, None if no_cache else Cache.default())
    hits = []

    def watch(written: Iterator[Any]) -> Iterator[Any]:
        for one in progress.track(written, "Varying", count):
            hits.append(one.cached)
            yield one

    records = write_variants(variants, count, out, watch)["variants"]
    warnings = Counter(one["message"] for record in records for one in record["warnings"])
    for message, times in warnings.items():
        print(f"warning: {mesh} ({times} of {count}): {message}", file=sys.stderr)
    if as_json:
        options.print_json({"folder": str(out), "cached": sum(hits), "variants": records})
    else:
        print(f"{out}: {count} variants ({sum(hits)} cached), manifest.json, contact_sheet.png")
