import sys
from contextlib import closing, redirect_stdout
from typing import Annotated

import typer

from moonyard.cli import harvesting, options

Pixels = Annotated[int, typer.Option(min=8, max=4096, help="In pixels.")]


def perceive(
    scenario: Annotated[str, typer.Argument(help="A preset's name or a YAML file.")],
    out: harvesting.Out,
    worlds: Annotated[int, typer.Option(min=1, help="In all.")] = 10,
    views: Annotated[int, typer.Option(min=1, max=1000, help="Of each world.")] = 4,
    width: Pixels = 640,
    height: Pixels = 480,
    fov: Annotated[float, typer.Option(help="Horizontal, in degrees.")] = 70.0,
    altitude: Annotated[
        tuple[float, float],
        typer.Option(help="The camera's least and most, in m above the ground."),
    ] = (0.6, 4.0),
    pitch: Annotated[
        tuple[float, float], typer.Option(help="Its least and most, in degrees below the level.")
    ] = (10.0, 50.0),
    max_crater: Annotated[float, typer.Option(help="A wider one is ground. In m.")] = 12.0,
    min_crater_depth: Annotated[
        float, typer.Option(help="Over its diameter. A shallower one is ground.")
    ] = 0.04,
    min_area: Annotated[int, typer.Option(min=1, help="Pixels, for a COCO annotation.")] = 16,
    seed: harvesting.FirstSeed = 0,
    validation: harvesting.Share = 0.1,
    test: harvesting.Share = 0.1,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Photograph worlds, with depth, masks, calibration and COCO annotations."""
    from moonyard.datasets.harvest import Harvest
    from moonyard.datasets.journal import Journal
    from moonyard.datasets.perception.labels import CraterRule
    from moonyard.datasets.perception.photographer import Shoot
    from moonyard.datasets.perception.survey import Survey
    from moonyard.datasets.perception.viewpoints import Tripod
    from moonyard.datasets.splits import Shares
    from moonyard.world.camera import Lens

    tripod = Tripod(Lens(width, height, fov), altitude, pitch)
    craters, shares = CraterRule(max_crater, min_crater_depth), Shares(validation, test)
    shoot = Shoot(views, tripod, craters, shares, min_area)
    survey = Survey(options.scenario(scenario, sets), seed, shoot, ray, workers)
    with redirect_stdout(sys.stderr), closing(Journal(out, survey.manifest())) as journal:
        harvest = Harvest(journal, seed, worlds)
        harvesting.gather(harvest, survey.take, "worlds")
        counts = survey.finish(journal)
    worlds, splits = len(journal.kept), harvesting.split_sizes(journal)
    if as_json:
        sizes = {"path": str(out), "worlds": worlds, "images": worlds * views, "splits": splits}
        options.print_json(sizes | {"annotations": counts, "errors": harvest.errors})
    else:
        print(f"{worlds * views} frames of {worlds} worlds: {out}")
        print(f"  worlds       {harvesting.listed(splits)}")
        print(f"  annotations  {harvesting.listed(counts)}")
        print(f"  preview      {out / 'preview.png'}")
