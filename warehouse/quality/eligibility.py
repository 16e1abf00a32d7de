"""Whether a destination's counts are recent enough to forecast from."""

from datetime import date

import pandas as pd

OLDEST_COUNT = 18  # months; the longest `lag` that a source may declare


def refusal(origin: pd.Period | None, as_of: date, lag: int) -> str | None:
    """Say why counts that end at `origin` cannot be forecast on that day, if they cannot."""
    if origin is None:
        return f"it had no counts on {as_of}; check its source, its lag and the date"
    if pd.Period(as_of, "M").ordinal - origin.ordinal - 1 > OLDEST_COUNT:
        return (
            f"its last count, for {origin}, is over {OLDEST_COUNT} months old; add newer counts, "
            f"or replay that time with `highseason run --as-of {origin + 1 + lag}-15`"
        )
    return None
