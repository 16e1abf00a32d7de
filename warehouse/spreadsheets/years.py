"""The year of a month that is written without one."""

import numpy as np
import pandas as pd

from warehouse.spreadsheets import words
from warehouse.spreadsheets.dates import Year, is_longer_span, is_year, read_year
from warehouse.spreadsheets.layout import Table, sample


def find_year_column(table: Table, before: int) -> int | None:
    """A column headed "Year", or else one to the left of the months that holds only years."""
    for index in [*table.headed(words.YEAR), *range(before)]:
        texts = [text for text in sample(table.column(index)) if text]
        years = sum(map(is_year, texts))
        others = sum(text[0].isdecimal() and not is_longer_span(text) for text in texts)
        if years > 2 * others:
            return index
    return None


def filled_down(texts: np.ndarray) -> np.ndarray:
    """Fill each blank with the label before it, as for merged cells."""
    latest = np.where(texts != "", np.arange(len(texts)), 0)
    return texts[np.maximum.accumulate(latest)]


def mentioned_years(table: Table, file_stem: str) -> set[Year]:
    """The years in a table's titles and headings, and in the names of its sheet and file."""
    above = table.sheet.cells[: (table.heading_row or 0) + 1].ravel()
    return {year for text in [table.sheet.name, file_stem, *above] if (year := read_year(text))}


def year_of_table(table: Table, file_stem: str) -> str:
    """The sheet's name if it is a year, or else the one year that titles and names mention."""
    if is_year(table.sheet.name):
        return table.sheet.name
    years = mentioned_years(table, file_stem)
    if len(years) != 1:
        raise table.sheet.fault(
            "its months have no year, or its titles mention several; add a column headed Year"
        )
    number, is_split = years.pop()
    return f"{number}/{number + 1}" if is_split else str(number)


def calendar_years(table: Table, labels: np.ndarray, months: np.ndarray) -> np.ndarray:
    """The year of each month, given in reading order with its year's label, or 0 if it has none.

    Under "2019/20", the months before the table's first one fall in 2020.
    """
    codes, distinct = pd.factorize(labels)
    read = [read_year(text) if is_year(text) else None for text in distinct]
    years = np.array([year or (0, False) for year in read], dtype=int).reshape(-1, 2)[codes]
    number, is_split = years.T
    opening = months[:12]
    wraps = np.flatnonzero((opening[:-1] == 12) & (opening[1:] == 1))
    if len(wraps) and number[0] == number[wraps[0] + 1] != 0 and not is_split[0]:
        year = number[0]
        raise table.sheet.fault(
            f"January follows December within {year}, so it is unclear where that year begins; "
            f"write it as {year - 1}/{year % 100:02} or {year}/{(year + 1) % 100:02}"
        )
    if is_split.any() and months[0] == 1:
        raise table.sheet.fault(
            "its years are split, yet its months begin in January; add a column of calendar years"
        )
    return number + is_split * (months < months[0])
