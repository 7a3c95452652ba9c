"""Progress display: a bar on a terminal, and occasional lines of text elsewhere."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Meter = Callable[[str, float], None]
"""A progress callback. It takes a description and the fraction of the work that is done."""

LINES, MAX_SILENCE = 20, 120.0


@contextmanager
def meter(patience: float = 10.0) -> Iterator[Meter]:
    """Yield a callback that displays progress on standard error.

    Without a terminal, it prints a line for each twentieth of the work, at most one every
    `patience` seconds. Slow work also gets one after each MAX_SILENCE seconds.
    """
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    start = logged = time.monotonic()
    shown = -1
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def report(text: str, share: float) -> None:
            nonlocal logged, shown
            bar.update(task, completed=share, description=escape(text))
            now, part = time.monotonic(), int(LINES * share)
            pause = patience if part != shown else MAX_SILENCE
            if not console.is_terminal and now >= logged + pause:
                print(f"{share:4.0%}  {now - start:5.0f} s  {text}", file=sys.stderr)
                logged, shown = now, part

        yield report


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items while showing progress. Pass `total` if they have no length."""
    count = total or (len(items) if isinstance(items, Sized) else 0)
    with meter() as report:
        report(label, 0)
        for done, item in enumerate(items, 1):
            yield item
            report(f"{label}: {done:,} of {count:,}", done / max(count, 1))
