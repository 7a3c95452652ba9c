from pathlib import Path
from typing import Annotated, Any

import typer

from moonyard.cli import options
from moonyard.errors import MoonyardError

MAX_LISTED = 20


def compare(
    a: Annotated[Path, typer.Argument(help="The earlier evaluation's folder, or its score.json.")],
    b: Annotated[Path, typer.Argument(help="The later one's.")],
    alpha: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="Fail if B is worse with a p-value under this. 0 never fails."
        ),
    ] = 0.05,
    as_json: options.Json = False,
) -> None:
    """Compare two evaluations of the same seeds, and fail if the second is significantly worse."""
    from moonyard.evaluation import comparison

    result = comparison.compare(comparison.load_score(a), comparison.load_score(b), alpha)
    if as_json:
        options.print_json(result)
    else:
        _print(result)
    if result["is_regression"]:
        raise MoonyardError(f"{b} is worse than {a} (p = {result['p_worse']:.2g}).")


def _print(result: dict[str, Any]) -> None:
    for name, side in ("fixed", "A"), ("broken", "B"):
        episodes = result[name]
        print(f"{name.title()}: {len(episodes)}")
        for one in episodes[:MAX_LISTED]:
            print(f"  {one['outcome']} in {side}: {one['replay'] or one['seed']}")
        if len(episodes) > MAX_LISTED:
            print(f"  and {len(episodes) - MAX_LISTED} more, which --json lists")
    print(f"\n{result['episodes']} episodes of {result['env']} were scored in both.")
    for side in "ab":
        print(f"  {side.upper()}: {result[side]['success_rate']:6.1%}  {result[side]['agent']}")
    low, high = (100 * end for end in result["interval"])
    print(
        f"  B less A: {100 * result['difference']:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"
    )
    word = "worse" if result["difference"] < 0 else "better"
    p = result[f"p_{word}"]
    verdict = f"B is {word}" if p < (result["alpha"] or 0.05) else "This could be chance"
    print(f"{verdict} (p = {p:.2g} in McNemar's exact test, one-sided).")
