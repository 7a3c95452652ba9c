import shlex
import sys
from contextlib import closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, progress

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def distill(
    recording: Annotated[
        Path, typer.Argument(help="A folder written by `moonyard record`, with images.")
    ],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeat the command to resume.")],
    steps: Annotated[
        int,
        typer.Option(min=1, help="Gradient steps in each phase, or in all for a depth student."),
    ] = 6000,
    rounds: Annotated[int, typer.Option(min=0, help="Number of DAgger rounds.")] = 3,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes in each DAgger round.")] = 100,
    encoder: Annotated[
        str, typer.Option(help="Text encoder: a Hugging Face model name or a folder.")
    ] = ENCODER,
    image_encoder: Annotated[
        str | None,
        typer.Option(help="Image encoder or vision-language model. Defaults to MobileNetV3."),
    ] = None,
    seed: int = 0,
    engine: Annotated[str | None, typer.Option(help="Defaults to the recorded engine.")] = None,
    scenario: Annotated[str | None, typer.Option(help="Defaults to the recorded scenario.")] = None,
    robot: Annotated[str | None, typer.Option(help="Defaults to the recorded robot.")] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Train a student policy to follow a task's instructions from camera images."""
    from moonyard.agents.student.weights import FILE_NAME
    from moonyard.config import Document
    from moonyard.learning.distillation.job import DistillJob, DistillSettings
    from moonyard.runtime.extras import require
    from moonyard.runtime.workers.executor import Executor

    asked: dict[str, object] = {
        "steps": steps,
        "rounds": rounds,
        "episodes": episodes,
        "seed": seed,
    }
    asked |= {"encoder": encoder, "image_encoder": image_encoder}
    settings = Document("distill").validate(DistillSettings, asked)
    with redirect_stdout(sys.stderr), progress.meter() as meter:
        job = DistillJob(
            recording, settings, ray is not None, engine=engine, scenario=scenario, robot=robot
        )
        require("torch", "language", "moonyard distill")
        from moonyard.agents.student.images import ImageEncoder
        from moonyard.agents.student.sentences import load_encoder
        from moonyard.learning.distillation.depth.training import DepthTrainer
        from moonyard.learning.distillation.training import StudentTrainer

        executor = Executor(ray, workers)
        load_encoder(encoder)  # fail before a mistyped name is saved in the folder
        if job.settings.image_encoder:
            ImageEncoder(job.settings.image_encoder)
        with closing(job.open_folder(out)) as folder:
            trainer = DepthTrainer if job.is_depth else StudentTrainer
            training = trainer(job, folder.path, executor, partial(_report, meter))
            try:
                training.run()
            except KeyboardInterrupt:
                print("Interrupted. Repeat the command to resume.")
                raise typer.Exit(130) from None
    student = str(out / FILE_NAME)
    if as_json:
        options.print_json({"student": student, "stages": training.stages})
        return
    options.print_table(list(training.stages[0]), (stage.values() for stage in training.stages))
    words = [
        "moonyard",
        "evaluate",
        job.core.spec.reference,
        "--agent",
        student,
        "--engine",
        job.engine,
    ]
    if (source := job.core.robot.source) != job.core.spec.robot:
        words += ["--robot", source]
    print("\nScore it:\n ", shlex.join(words))


def _report(meter: progress.Meter, label: str, done: int, total: int) -> None:
    meter(f"{label}: {done:,} of {total:,}", done / max(total, 1))
