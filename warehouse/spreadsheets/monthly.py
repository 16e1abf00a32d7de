"""Dated values as one value for each series and month.

Frames here have `series` (a whole number) and `month` (a period's ordinal: months since 1970).
"""

from datetime import date

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.spacing import check_not_weekly
from warehouse.spreadsheets.values import place

KEY = ["series", "month"]
MOST_DATES = 5  # a month with more dates than this is counted by day


def ordinal(day: date) -> int:
    return pd.Period(day, "M").ordinal


def _first_day(months: np.ndarray) -> np.ndarray:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(int)


def _month_of(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(int)


def _when(cell: pd.Series) -> str:
    return str(np.datetime64(int(cell["month"]), "M"))


def to_months(cells: pd.DataFrame, names: np.ndarray, options: SheetOptions) -> pd.DataFrame:
    """Sorted rows, one for each series and month."""
    by_day = cells[cells["day"] > 0]
    if len(by_day):
        by_day = by_day.assign(date=_first_day(by_day["month"].to_numpy()) + by_day["day"] - 1)
        dates = by_day.drop_duplicates(["series", "date"]).sort_values(["series", "date"])
        check_not_weekly(dates)
        if dates.groupby(KEY).size().max() > MOST_DATES:
            cells = pd.concat([cells[cells["day"] == 0], _add_days(by_day, names, options)])
        else:
            cells = cells.drop(_months_to_date(by_day))
    if options.add_rows:
        return _add(cells, KEY)
    cells = cells.sort_values([*KEY, "value"]).drop_duplicates([*KEY, "value"])
    cells = cells[cells["value"].notna() | ~cells.duplicated(KEY)]  # a blank contradicts nothing
    _check_single(
        cells,
        KEY,
        names,
        "remove one, or set `destination_column` or `where` to tell them apart, "
        "or `add_rows` to add them up",
    )
    return cells


def _check_single(cells: pd.DataFrame, key: list[str], names: np.ndarray, remedy: str) -> None:
    repeats = cells[cells.duplicated(key, keep=False)]
    if len(repeats):
        first = repeats.iloc[0]
        rivals = repeats[(repeats[key] == first[key]).all(axis=1)].sort_index().head(3)
        when = _when(first) + (f"-{first['day']:02}" if "date" in key else "")
        rows = " and ".join(f"{cell['text']!r} ({place(cell)})" for _, cell in rivals.iterrows())
        raise HighseasonError(
            f"{names[first['series']]!r} has several values for {when}: {rows}; {remedy}"
        )


def _add(cells: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Sum the rows of each key. A sum is missing if any part is, and closed if every part is."""
    groups = cells.groupby(key)
    totals = groups.first()
    totals["value"] = groups["value"].sum().where(groups["value"].count() == groups.size())
    totals["is_closed"] = groups["is_closed"].all()
    return totals.reset_index()


def _months_to_date(cells: pd.DataFrame) -> pd.Index:
    """Rows of an unfinished month: the last, dated mid-month where all others end theirs."""
    is_end = _month_of(cells["date"].to_numpy() + 1) != cells["month"]
    is_last = cells["date"] == cells.groupby("series")["date"].transform("max")
    by_ends = (~is_last).sum() >= 2 and is_end[~is_last].all()
    return cells.index[is_last & ~is_end & by_ends]


def _add_days(cells: pd.DataFrame, names: np.ndarray, options: SheetOptions) -> pd.DataFrame:
    key = ["series", "date"]
    cells = cells.dropna(subset="value")
    is_real = _month_of(cells["date"].to_numpy()) == cells["month"]
    if len(wrong := cells[~is_real & (cells["value"] != 0)]):  # a grid's 30 February may hold 0
        cell = wrong.iloc[0]
        raise HighseasonError(f"{place(cell)}: {_when(cell)} has no day {cell['day']}; correct it")
    cells = cells[is_real]
    if options.add_rows:
        cells = _add(cells, key)
    _check_single(
        cells, key, names, "remove one, or set `add_rows` if each row is a part of the day's count"
    )
    totals = [
        _whole_months(days, names[series], options) for series, days in cells.groupby("series")
    ]
    return pd.concat(totals or [cells])


def _whole_months(days: pd.DataFrame, name: str, options: SheetOptions) -> pd.DataFrame:
    """One series' days summed to whole months. A weekday with no count ever is a closing day."""
    dates = days["date"].to_numpy()
    months = np.arange(days["month"].min(), days["month"].max() + 1)
    calendar = np.arange(*_first_day(np.array([months[0], months[-1] + 1])))
    absent = np.setdiff1d(calendar[np.isin(calendar % 7, dates % 7)], dates)
    is_outside = (absent < dates.min()) | (absent > dates.max())
    whole = np.setdiff1d(months, _month_of(absent[is_outside]))
    gaps = absent[np.isin(_month_of(absent), whole)]
    if len(gaps) and options.missing_days is None:
        raise HighseasonError(
            f"{days['source'].iloc[0]}: {name!r} has no count for {len(gaps)} days, the first "
            f"{np.datetime64(int(gaps[0]), 'D')}; set `missing_days` to 'closed' or 'unreported'"
        )
    totals = _add(days, KEY).set_index("month")
    empty = days.iloc[[0] * len(whole)].assign(month=whole, value=0.0, is_closed=True)
    totals = pd.concat([totals, empty.set_index("month")])
    totals = totals[~totals.index.duplicated()].loc[whole].reset_index()
    if options.missing_days == "unreported":
        totals.loc[totals["month"].isin(_month_of(gaps)), ["value", "is_closed"]] = np.nan, False
    return totals.assign(text=totals["value"].map("{:.12g}".format))


def without_template_zeros(rows: pd.DataFrame, today: date) -> pd.DataFrame:
    """Drop the months that have not ended, and the zeros that fill the rest of a grid's last year.

    Zeros are counts if another series has visitors then, or if the year before had them too.
    """
    ended = rows[rows["month"] < ordinal(today)]
    known = ended.dropna(subset="value")
    if not len(known):
        return ended
    last = known["month"].max()
    january = last - last % 12
    is_stated = (known["value"] != 0) | known["is_closed"] | ~known["is_grid"]
    start = max(known["month"][is_stated].to_numpy().max(initial=january - 1) + 1, january)
    reaches_december = rows.dropna(subset="value")["month"].max() >= january + 11
    year_before = known["value"][known["month"].between(start - 12, last - 12)]
    is_usual = len(year_before) and not year_before.any()
    return ended[ended["month"] < start] if reaches_december and not is_usual else ended


def without_blank_ends(rows: pd.DataFrame) -> pd.DataFrame:
    months = rows["month"].where(rows["value"].notna()).groupby(rows["series"])
    return rows[rows["month"].between(months.transform("min"), months.transform("max"))]
