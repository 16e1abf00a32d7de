"""The CSV file that the Google Trends site exports, in any language and either layout."""

import re
from datetime import date

import numpy as np
import pandas as pd

from warehouse.spreadsheets.dates import Dates
from warehouse.spreadsheets.sheets import Sheet

UNDER_ONE = 0.5  # stands for "<1": some interest, where 0 is too little data to tell
_UNDER_ONE = re.compile(r"<\s*1|1\s*[^\W\d]+")  # Japanese has "1 未満"
_PLACE = re.compile(r"\s?[:：]\s?[(（].*[)）]$")


def is_export(sheet: Sheet) -> bool:
    """Whether Google Trends exported the sheet.

    The older layout opens with a category and a blank line, and the newer with "Time".
    """
    cells = sheet.cells
    if len(cells) < 4 or cells.shape[1] < 2:
        return False
    if any(_PLACE.search(text) for text in cells[:3, 1]):
        return True
    if not any(cells[0, 1:]) and not any(cells[1]):
        return all(":" in text for text in (cells[0, 0], *cells[2, 1:]))
    if cells[0, 0] != "Time" and not sheet.name.startswith("time_series_"):
        return False
    scores = set(cells[1:, 1:].ravel())
    return "100" in scores and all(_score(text) is not None for text in scores)


def _score(text: str) -> float | None:
    if re.fullmatch(r"\d\d?|100", text):
        return float(text)
    return UNDER_ONE if _UNDER_ONE.fullmatch(text) else None if text else np.nan


def read_export(
    sheet: Sheet, today: date, exported_on: date | None = None, day_first: bool | None = None
) -> pd.DataFrame:
    """The mean score of each term (columns) in each whole month (index)."""
    rows = np.flatnonzero((sheet.cells[:, 1:] != "").any(axis=1))
    stamps = Dates(sheet.cells[rows[1:], 0]).exactly(day_first, sheet.source) if len(rows) else {}
    if len(stamps) < 2 or sheet.cells[rows[0], 0] in stamps:
        raise sheet.fault("it is not an export of Google Trends' interest over time; export that")
    starts, scores = [], []
    for row in rows[1:]:
        when, *texts = sheet.cells[row]
        stamp, values = stamps.get(when), [_score(text) for text in texts]
        if stamp is None or not stamp.year or None in values:
            raise sheet.fault(
                f"row {row + 1} is not a date and scores from 0 to 100; export the file again"
            )
        starts.append(date(stamp.year, stamp.month, stamp.day or 1))
        scores.append(values)
    periods = pd.DataFrame(scores, pd.DatetimeIndex(starts), _terms(sheet.cells[rows[0], 1:]))
    known_on = exported_on or _date_in_name(sheet.name)
    return _whole_months(sheet, periods.sort_index(), known_on, today)


def _terms(headings: np.ndarray) -> list[str]:
    """Headings without their place, unless one term is compared across places."""
    terms = [_PLACE.sub("", heading) for heading in headings]
    return terms if len(set(terms)) == len(terms) else list(headings)


def _date_in_name(name: str) -> date | None:
    """Newer exports are named time_series_<place>_<from>_<to>."""
    found = re.findall(r"_(20\d\d-?\d\d-?\d\d)", name) if name.startswith("time_series_") else []
    day = pd.to_datetime(found[-1], errors="coerce") if len(found) > 1 else pd.NaT
    return None if day is pd.NaT else day.date()


def _whole_months(
    sheet: Sheet, periods: pd.DataFrame, known_on: date | None, today: date
) -> pd.DataFrame:
    starts = periods.index
    steps = (pd.offsets.MonthBegin(), pd.offsets.Week(), pd.offsets.Day())
    step = next((step for step in steps if (starts[:-1] + step == starts[1:]).all()), None)
    if step is None or periods.columns.has_duplicates:
        raise sheet.fault("it has a period missing, or a row or term twice; export the file again")
    # The last period is usually unfinished, and nothing marks it. A file's own date proves
    # nothing, since copying renews it.
    is_finished = known_on is not None and (starts[-1] + step).date() <= min(known_on, today)
    end = min(starts[-1] + step if is_finished else starts[-1], pd.Timestamp(today))
    days = periods.reindex(pd.date_range(starts[0], end - pd.Timedelta(days=1)), method="ffill")
    months = days.groupby(days.index.to_period("M"))
    means = months.mean()
    means = means.where(months.count().eq(means.index.days_in_month, axis=0))
    means = means[months.size() == means.index.days_in_month]
    if means.empty:
        raise sheet.fault("it covers no whole month that has ended; export a longer time range")
    return means


def as_plain_sheet(sheet: Sheet, today: date, day_first: bool | None) -> Sheet:
    """The export as an ordinary table of months down and terms across."""
    means = read_export(sheet, today, day_first=day_first)
    rows = [
        [str(month), *map(np.format_float_scientific, scores)]
        for month, scores in zip(means.index, means.to_numpy(), strict=True)
    ]
    cells = np.array([["month", *means.columns], *rows], dtype=object)
    return Sheet(sheet.source, sheet.name, cells, np.full(len(cells), cells.shape[1]))
