from typing import Annotated

import typer

from moonyard.cli import options
from moonyard.errors import MoonyardError, suggest


def schema(kind: Annotated[str, typer.Argument(help="scenario or robot.")]) -> None:
    """Print the JSON schema of a kind of YAML file, for an editor."""
    from moonyard.cli.json_schema import SCHEMAS

    if kind not in SCHEMAS:
        raise MoonyardError(f"there is no schema of '{kind}'. {suggest(kind, SCHEMAS)}")
    options.print_json(SCHEMAS[kind]())
