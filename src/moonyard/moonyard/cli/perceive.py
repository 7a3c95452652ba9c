import sys
from contextlib import closing, redirect_stdout
from functools import partial
from typing import Annotated

import typer

from moonyard.cli import options, seed_jobs
from moonyard.errors import MoonyardError

Pixels = Annotated[int, typer.Option(min=8, max=4096, help="In pixels.")]


def perceive(
    scenario: Annotated[str, typer.Argument(help="A preset's name or a YAML file.")],
    out: seed_jobs.Out,
    worlds: Annotated[int, typer.Option(min=1, help="Total number of worlds.")] = 10,
    views: Annotated[int, typer.Option(min=1, max=1000, help="Number of views of each world.")] = 4,
    width: Pixels = 640,
    height: Pixels = 480,
    fov: Annotated[float, typer.Option(help="Horizontal field of view, in degrees.")] = 70.0,
    altitude: Annotated[
        tuple[float, float],
        typer.Option(help="Minimum and maximum camera height above the ground, in m."),
    ] = (0.6, 4.0),
    pitch: Annotated[
        tuple[float, float],
        typer.Option(help="Minimum and maximum camera pitch, in degrees below the horizontal."),
    ] = (10.0, 50.0),
    max_crater: Annotated[
        float, typer.Option(help="Label craters wider than this, in m, as ground.")
    ] = 12.0,
    min_crater_depth: Annotated[
        float, typer.Option(help="Label craters with a lower depth-to-diameter ratio as ground.")
    ] = 0.04,
    min_area: Annotated[
        int, typer.Option(min=1, help="Pixels that an object needs for a COCO annotation.")
    ] = 16,
    baseline: Annotated[
        float | None, typer.Option(help="Also render a right image, this many metres away.")
    ] = None,
    env: Annotated[
        str | None, typer.Option(help="Show this environment's robot and props as they start.")
    ] = None,
    robot: options.Robot = None,
    seed: seed_jobs.FirstSeed = 0,
    validation: seed_jobs.Share = 0.1,
    test: seed_jobs.Share = 0.1,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Render images of worlds, with depth, masks, calibration and COCO annotations."""
    from moonyard.datasets.perception.job import PerceptionJob
    from moonyard.datasets.perception.labels import CraterRule
    from moonyard.datasets.perception.viewpoints import CameraSampler
    from moonyard.datasets.perception.worker import CaptureSettings
    from moonyard.datasets.splits import SplitFractions
    from moonyard.tasks.registry import load_task
    from moonyard.world.camera import Lens

    camera_sampler = CameraSampler(Lens(width, height, fov), altitude, pitch)
    craters, shares = CraterRule(max_crater, min_crater_depth), SplitFractions(validation, test)
    if robot and not env:
        raise MoonyardError("--robot: needs an --env, whose task places it.")
    task = load_task(env) if env else None
    shown = task.load_robot(robot) if task else None
    capture = CaptureSettings(
        views, camera_sampler, craters, shares, min_area, baseline, task, shown
    )
    job = PerceptionJob(options.scenario(scenario, sets), seed, capture, ray, workers)
    with (
        redirect_stdout(sys.stderr),
        closing(job.open_folder(out)) as dataset_folder,
    ):
        errors = job.run(dataset_folder, worlds, partial(seed_jobs.watch_dataset, "worlds"))
        counts = job.finish(dataset_folder)
    worlds, splits = len(dataset_folder.log.kept), dataset_folder.split_sizes()
    if as_json:
        sizes = {"path": str(out), "worlds": worlds, "images": worlds * views, "splits": splits}
        options.print_json(sizes | {"annotations": counts, "errors": errors})
    else:
        print(f"{worlds * views} frames of {worlds} worlds: {out}")
        print(f"  worlds       {seed_jobs.listed(splits)}")
        print(f"  annotations  {seed_jobs.listed(counts)}")
        print(f"  preview      {out / 'preview.png'}")
