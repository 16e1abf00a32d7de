"""Checks that the count of a week, a quarter or a year does not pass for a month's."""

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError

PERIODS = {2: "two months", 3: "quarters", 4: "four months", 6: "half-years", 12: "years"}
FEWEST_STEPS = 3  # that show the spacing of a whole file: a year of quarters
FEWEST_STEPS_IN_PART = 7  # that show it in part of a file, where a few may be chance: two years


def check_not_weekly(dates: pd.DataFrame) -> None:
    """`dates` has a sorted row for each `series` and `date`, in days."""
    steps = dates.groupby("series")["date"].diff().dropna()
    if len(steps) >= FEWEST_STEPS and (steps % 7 == 0).all() and steps.median() <= 14:
        raise HighseasonError(
            f"{dates['source'].iloc[0]} is dated by weeks, which straddle months; "
            "supply monthly or daily values"
        )


def check_monthly(rows: pd.DataFrame, names: np.ndarray) -> None:
    """Refuse counts that come at longer steps, in the whole file or in a stretch of one series."""
    counted = rows.assign(position=np.arange(len(rows))).dropna(subset="value")
    moves = counted.groupby("series")[["month", "position"]].diff().fillna(0).astype(int)
    # One count a year, with the other months listed and left empty, is a festival's.
    steps = moves["month"].mask((moves["month"] % 12 == 0) & (moves["position"] > 1), 1)
    step = np.gcd.reduce(steps) if len(steps) else 0
    if step > 1 and counted.groupby("series").size().max() > FEWEST_STEPS:
        first = counted.index[0]
    else:
        run = steps.groupby((steps != steps.shift()).cumsum()).transform("size")
        # Not years: among French airports, Le Mans long had passengers only in June.
        is_spaced = steps.isin(PERIODS) & (steps < 12) & (run >= FEWEST_STEPS_IN_PART)
        if not is_spaced.any():
            return
        step, first = steps[is_spaced].iloc[0], counted.index[is_spaced.argmax() - 1]
    cell = counted.loc[first]
    raise HighseasonError(
        f"{cell['source']}: from {np.datetime64(int(cell['month']), 'M')}, "
        f"{names[cell['series']]!r} is counted by {PERIODS.get(step, f'{step} months')}; supply "
        "monthly or daily values, leave those rows out, or write 'closed' in the months between"
    )
