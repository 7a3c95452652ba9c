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
    recording: Annotated[Path, typer.Argument(help="A folder of `moonyard record Push-v0`.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeat the command to resume.")],
    steps: Annotated[int, typer.Option(min=1, help="Of gradient descent, in all.")] = 6000,
    rounds: Annotated[int, typer.Option(min=0, help="Of DAgger.")] = 3,
    episodes: Annotated[int, typer.Option(min=1, help="That the student plays in a round.")] = 100,
    encoder: Annotated[str, typer.Option(help="On the Hugging Face hub, or a folder.")] = ENCODER,
    seed: int = 0,
    engine: Annotated[str | None, typer.Option(help="Left out, the recording's.")] = None,
    scenario: Annotated[str | None, typer.Option(help="Left out, the recording's.")] = None,
    robot: Annotated[str | None, typer.Option(help="Left out, the recording's.")] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Teach a student to follow Push's instructions from pictures."""
    from moonyard.agents.student.weights import FILE_NAME
    from moonyard.config import Document
    from moonyard.learning.distillation.job import DistillJob, DistillSettings
    from moonyard.runtime.extras import require
    from moonyard.runtime.workers.executor import Executor

    asked = {"steps": steps, "rounds": rounds, "episodes": episodes, "encoder": encoder}
    plan = Document("distill").validate(DistillSettings, {**asked, "seed": seed})
    with redirect_stdout(sys.stderr), progress.meter() as meter:
        job = DistillJob(
            recording, plan, ray is not None, engine=engine, scenario=scenario, robot=robot
        )
        require("torch", "language", "moonyard distill")
        from moonyard.agents.student.sentences import load_encoder
        from moonyard.learning.distillation.training import StudentTrainer

        executor = Executor(ray, workers)
        load_encoder(encoder)  # or a mistyped name would be written into the folder
        with closing(job.open_folder(out)) as folder:
            training = StudentTrainer(job, folder.path, executor, partial(_report, meter))
            try:
                training.run()
            except KeyboardInterrupt:
                print("Interrupted. Repeat the command to go on.")
                raise typer.Exit(130) from None
    student = str(out / FILE_NAME)
    if as_json:
        options.print_json({"student": student, "stages": training.stages})
        return
    options.print_table(list(training.stages[0]), (stage.values() for stage in training.stages))
    words = ["moonyard", "evaluate", "Push-v0", "--agent", student, "--engine", job.engine]
    print("\nScore it:\n ", shlex.join(words + (["--robot", robot] if robot else [])))


def _report(meter: progress.Meter, label: str, done: int, total: int) -> None:
    meter(f"{label}: {done:,} of {total:,}", done / max(total, 1))
