import shlex
import warnings
from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options
from moonyard.errors import MoonyardError

robot = typer.Typer(help="Bring your own robot: write its file, and try it.", no_args_is_help=True)
Pairs = list[str] | None


@robot.command()
def init(
    description: Annotated[Path, typer.Argument(help="A URDF, xacro, SDF or MJCF file.")],
    out: Annotated[Path, typer.Option(help="The robot file to write.")] = Path("robot.yaml"),
    package: Annotated[
        Pairs, typer.Option(help="NAME=FOLDER of a package that is not found. Repeatable.")
    ] = None,
    xacro: Annotated[
        Pairs, typer.Option(help="NAME=VALUE of a xacro argument. Repeatable.")
    ] = None,
) -> None:
    """Write a commented robot file, with the wheels, arm, joints and sensors that are found."""
    from moonyard.robots import load_robot
    from moonyard.robots.detection.draft import draft_robot_file
    from moonyard.storage.folders import new_file

    if out.exists():
        raise MoonyardError(f"{out}: already exists. Remove it, or choose another --out.")
    packages = {
        name: Path(one).expanduser().resolve() for name, one in _pairs("--package", package).items()
    }
    text, has_parts = draft_robot_file(
        description.resolve(), out.resolve().parent, packages, _pairs("--xacro", xacro)
    )
    with new_file(out) as new:
        new.write_text(text, encoding="utf-8")
    if not has_parts:
        print(
            f"Wrote {out}, but found nothing that moves the robot. Add a part, as its comments show."
        )
        return
    print(f"Wrote {out}.", flush=True)
    loaded = load_robot(out)
    print(f"Its action is {', '.join(loaded.controls)}.")
    print("Next, run: moonyard robot check", shlex.quote(str(out)))


@robot.command()
def check(
    source: Annotated[
        str, typer.Argument(metavar="ROBOT", help="A robot file or a built-in name.")
    ],
    engine: options.Engine = None,
    gravity: Annotated[
        float, typer.Option(min=0, max=100, help="In m/s². 0 is open space.")
    ] = 1.62,
    out: Annotated[Path, typer.Option(help="The picture to write.")] = Path("robot-check.png"),
    as_json: options.Json = False,
) -> None:
    """Put a robot on flat ground, exercise each part, and report what looks wrong."""
    from moonyard.engines import default_engine, make_engine
    from moonyard.evaluation.robot_check.checks import check_robot
    from moonyard.evaluation.robot_check.picture import picture
    from moonyard.evaluation.robot_check.rig import flat_world
    from moonyard.robots import load_robot
    from moonyard.storage.folders import new_file

    if engine == "ros":
        raise MoonyardError("--engine: should be gazebo or mujoco.")
    if out.suffix.lower() != ".png":
        raise MoonyardError(f"--out: should be a .png file, not {out}.")
    with warnings.catch_warnings(action="ignore"):  # They are listed below, as the changes.
        loaded = load_robot(source)
    with make_engine(engine or default_engine()) as simulator:
        findings, settled = check_robot(simulator, loaded, gravity)
    with new_file(out) as new:
        picture(flat_world(loaded, gravity), loaded, settled).save(new, "png")
    changes = [change for change in loaded.changes if change not in findings.problems]
    if as_json:
        rows = [one._asdict() for one in findings.measurements]
        lists = {"changes": changes, "problems": findings.problems}
        options.print_json({"measurements": rows, **lists, "picture": str(out)})
        return
    print(f"Action: {', '.join(loaded.controls)}")
    print(f"Base link, from which positions are measured: {loaded.model.links[0].name}\n")
    options.print_table(
        ["measured", "value", "expected", "unit"],
        (
            (name, _figure(value), "" if expected is None else _figure(expected), unit)
            for name, value, unit, expected in findings.measurements
        ),
    )
    for title, texts in {"Changed": changes, "Looks wrong": findings.problems}.items():
        items = (f"- {text[0].upper()}{text[1:].rstrip('.')}." for text in texts)
        print(f"\n{title}:" if texts else f"\n{title}: nothing.", *items, sep="\n")
    print(f"\nPicture: {out}")


def _figure(value: float) -> str:
    return f"{round(value, 4) + 0.0:.4g}"


def _pairs(option: str, texts: Pairs) -> dict[str, str]:
    for text in (text for text in texts or () if "=" not in text):
        raise MoonyardError(f"{option}: should be NAME=VALUE, not {text!r}.")
    pairs = (text.partition("=") for text in texts or ())
    return {name.removesuffix(":"): value for name, _, value in pairs}
