"""Rows that are numbered by the day of the month, with the month written once above them."""

from dataclasses import replace

import numpy as np

from warehouse.spreadsheets import words
from warehouse.spreadsheets.dates import Dates, Stamp
from warehouse.spreadsheets.layout import HEAD, Table
from warehouse.spreadsheets.numbers import is_number
from warehouse.spreadsheets.sheets import Sheet
from warehouse.spreadsheets.words import fold
from warehouse.spreadsheets.years import calendar_years, filled_down, year_of_table

FEWEST_DAYS = 3
_DAYS = {
    f"{day:0{width}}{ending}": day
    for day in range(1, 32)
    for width in (1, 2)
    for ending in ("", ".", ".0", "st", "nd", "rd", "th", "日")
}


def read_day_numbers(texts: np.ndarray) -> np.ndarray:
    """The day of the month in each cell, or 0."""
    return np.array([_DAYS.get(text, 0) for text in texts], dtype=int)


def counts_days(texts: np.ndarray) -> bool:
    """Whether a column's numbers are all days of the month, mostly one after another."""
    days = read_day_numbers(texts)
    steps = np.diff(days[days > 0])
    is_run = len(steps) >= FEWEST_DAYS - 1 and 2 * (steps == 1).sum() > len(steps)
    return bool(is_run) and not any(map(is_number, texts[days == 0]))


def with_full_dates(sheet: Sheet, file_stem: str) -> tuple[Sheet, str] | None:
    """The sheet with a date in place of each day's number, and the first of those dates.

    None unless a column counts days under a month or a heading such as "Day", beside a column of
    numbers, and no other column holds months.
    """
    head = sheet.cells[:HEAD]
    column = next((index for index, texts in enumerate(head.T) if counts_days(texts)), None)
    if column is None:
        return None
    texts = sheet.cells[:, column]
    first = int(np.flatnonzero(read_day_numbers(texts[:HEAD]))[0])
    heading = max(np.flatnonzero(texts[:first] != ""), default=None)
    beside = np.delete(head, column, axis=1)[heading:].ravel()
    if heading is None or Dates(beside).roughly() or not any(map(is_number, beside)):
        return None
    titles = [sheet.name, file_stem, *head[:first].ravel()]
    months = {text: s for text, s in Dates([*titles, *texts]).roughly().items() if not s.day}
    named = [text for text in titles if text in months]
    if not named or not (texts[heading] in months or fold(texts[heading]) in words.TIME):
        return None

    # A month in the column itself holds for the days below it, so months may be stacked.
    is_month = np.array([text in months for text in texts])
    above = np.where(is_month, texts, "")
    if not is_month[:first].any():
        if len({months[text].month for text in named}) > 1:
            raise sheet.fault("its titles name several months; write the full date in each row")
        above[0] = max(named, key=lambda text: months[text].year)
    days = read_day_numbers(texts)
    rows = np.flatnonzero(days)
    stamps = [months[text] for text in filled_down(above)[rows]]
    years = _years(Table(sheet, heading, rows, column), stamps, file_stem)
    cells = sheet.cells.copy()
    cells[is_month, column] = "date"
    cells[rows, column] = [
        f"{years[s]}-{s.month:02}-{day:02}" for s, day in zip(stamps, days[rows], strict=True)
    ]
    return replace(sheet, cells=cells), cells[rows[0], column]


def _years(table: Table, stamps: list[Stamp], file_stem: str) -> dict[Stamp, int]:
    """Each month's own year, or else the one that the table's titles mention."""
    years = {stamp: stamp.year for stamp in stamps}
    if bare := [stamp for stamp in years if not stamp.year]:
        label = year_of_table(table, file_stem)
        if "/" in label:
            raise table.sheet.fault(f"{label} spans two years; write the year beside each month")
        labels, months = np.full(len(bare), label), np.array([stamp.month for stamp in bare])
        years.update(zip(bare, calendar_years(table, labels, months), strict=True))
    return years
