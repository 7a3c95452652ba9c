"""Dates and times in settings, which are written as in ISO 8601 and are in UTC by default."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from moonyard.errors import shown

FIRST_YEAR, LAST_YEAR = 1950, 2099


def parse_time(text: Any) -> datetime:
    """Return a time in UTC, or raise ValueError with a remedy."""
    try:
        time = datetime.fromisoformat(str(text).strip().upper().removesuffix(" UTC"))
    except ValueError:
        raise ValueError(
            f"should be a date or a time in UTC, such as 2027-01-31 or 2027-01-31T18:30:00Z, "
            f"not {shown(text)}."
        ) from None
    if not FIRST_YEAR <= time.year <= LAST_YEAR:
        raise ValueError(f"should be in the years {FIRST_YEAR} to {LAST_YEAR}, not {shown(text)}.")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def format_time(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


Time = Annotated[str, BeforeValidator(lambda text: format_time(parse_time(text)))]
"""A time in UTC, to the second."""
