"""Counts and signals from a spreadsheet, or from a folder of them."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.spreadsheets import monthly, trends, words
from warehouse.spreadsheets.columns import check_where, holds_numbers
from warehouse.spreadsheets.dates import read_year
from warehouse.spreadsheets.day_numbers import with_full_dates
from warehouse.spreadsheets.entries import read_entries
from warehouse.spreadsheets.layout import Table, find_table, listed
from warehouse.spreadsheets.names import number_series
from warehouse.spreadsheets.options import EVERY_COLUMN, SheetOptions
from warehouse.spreadsheets.sheets import open_sheets, read_files, stem
from warehouse.spreadsheets.spacing import check_monthly
from warehouse.spreadsheets.values import place, read_values

COUNT_HEADINGS = frozenset(["visitors", "obs_value"])
SIGNAL_HEADINGS = frozenset(["value", "obs_value"])


def read_counts(path: Path, options: SheetOptions, today: date) -> pd.DataFrame:
    """Sorted rows of destination, month, visitors, is_closed and country, for ended months."""
    cells, labels = _read_cells(path, options, today, COUNT_HEADINGS)
    column = _heading_among(labels, words.DESTINATION, "destination")
    if column is None and not options.add_rows:
        column = _series_column(cells, labels)
    texts = _names(cells, labels, column, stem(path))
    cells["series"], names = number_series(texts, cells, options.add_rows)
    countries = _countries(cells["series"], labels, len(names))
    cells = cells[(cells["month"] < monthly.ordinal(today)) | cells["is_grid"]]
    rows = monthly.without_template_zeros(monthly.to_months(cells, names, options), today)
    rows = _reported(rows, path, "count for a month that has ended")
    check_monthly(rows, names)
    if len(negative := rows[rows["value"] < 0]):
        cell = negative.iloc[0]
        raise HighseasonError(
            f"{place(cell)}: a month's count cannot be {cell['value']:g}; "
            "correct it, or leave such rows out with `where`"
        )
    return pd.DataFrame(
        {
            "destination": names[rows["series"]],
            "month": pd.PeriodIndex.from_ordinals(rows["month"], freq="M"),
            "visitors": rows["value"],
            "is_closed": rows["is_closed"],
            "country": countries[rows["series"]],
        }
    )


def read_signals(path: Path, options: SheetOptions, today: date) -> pd.DataFrame:
    """Sorted rows of destination (None for all), keyword, month and value, the future included."""
    cells, labels = _read_cells(path, options, today, SIGNAL_HEADINGS, is_wide=True)
    owner = _heading_among(labels, words.DESTINATION, "destination")
    owners, destinations = number_series(_labels(cells, labels, owner), cells, options.add_rows)
    column = _heading_among(labels, words.KEYWORD, "keyword")
    if column is None and not options.add_rows:
        column = _series_column(cells.assign(owner=owners), labels.drop(columns=owner or []))
    texts = _names(cells, labels, column, stem(path))
    terms, keywords = number_series(texts, cells, options.add_rows)
    cells["series"], pairs = pd.factorize(owners * len(keywords) + terms, sort=True)
    destinations = np.array([name or None for name in destinations])[pairs // len(keywords)]
    keywords = keywords[pairs % len(keywords)]
    rows = _reported(monthly.to_months(cells, keywords, options), path, "value")
    return pd.DataFrame(
        {
            "destination": pd.Series(destinations[rows["series"]], dtype=object),
            "keyword": keywords[rows["series"]],
            "month": pd.PeriodIndex.from_ordinals(rows["month"], freq="M"),
            "value": rows["value"],
        }
    )


def _read_cells(
    path: Path, options: SheetOptions, today: date, usual: frozenset[str], is_wide: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every cell of values with its date, and beside it the labels of its row."""
    tables, found = [], []
    for file, data in read_files(path).items():
        for table, is_export in _find_tables(file, data, options, today):
            takes_all = is_export or (is_wide and not table.headed(usual))
            own = options
            if takes_all and options.value_column is None:
                own = options.model_copy(update={"value_column": EVERY_COLUMN})
            tables.append(table)
            found.append(read_entries(table, stem(file), own, usual))
    check_where(tables, options.where)
    cells = pd.concat([entries.cells for entries in found], ignore_index=True)
    labels = pd.concat([entries.labels for entries in found], ignore_index=True)
    if cells.empty:
        raise HighseasonError(f"{path.name}: no dated row is left to read; check it and `where`")
    cells["month"] += (cells.pop("year") - 1970) * 12 - 1
    labels = labels.fillna("") if len(found) > 1 else labels
    return read_values(cells, options, tables, [entries.left_out for entries in found]), labels


def _find_tables(
    file: Path, data: bytes, options: SheetOptions, today: date
) -> Iterator[tuple[Table, bool]]:
    """A file's table, or one for each year's or month's sheet, and whether Trends exported it."""
    found: list[tuple[Table, bool]] = []
    first_days = []  # of each sheet that numbers a month's days, and "" of any other
    for sheet in open_sheets(file, data, options):
        if is_export := trends.is_export(sheet):
            sheet = trends.as_plain_sheet(sheet, today, options.day_first)
        sheet, first_day = with_full_dates(sheet, stem(file)) or (sheet, "")
        table = find_table(sheet, options)
        if table and (sheet.delimiter or _has_numbers(table, options)):
            found.append((table, is_export))
            first_days.append(first_day)
        names = [table.sheet.name for table, _ in found]
        if len(names) > 1 and not (_are_years(names) or all(first_days)):
            raise HighseasonError(
                f"{file.name} has tables on several sheets, among them {listed(names)}; set `sheet`"
            )
    if not found:
        raise HighseasonError(
            f"{file.name}: no row or column of months was found; "
            "write them like 2024-03 or March 2024, or set `month_column`"
        )
    if all(first_days) and sorted(set(first_days)) not in (first_days, first_days[::-1]):
        raise HighseasonError(
            f"{file.name}: its sheets' months repeat or are out of order; "
            "write the year beside each month, or set `sheet`"
        )
    return iter(found)


def _has_numbers(table: Table, options: SheetOptions) -> bool:
    others = set(range(len(table.headings))) - {table.month_column}
    return any(holds_numbers(table.column(index), options) for index in others)


def _are_years(names: list[str]) -> bool:
    """Whether sheets' names differ only by their year."""
    return all(map(read_year, names)) and len({re.sub(r"\d", "", name) for name in names}) == 1


def _heading_among(labels: pd.DataFrame, known: frozenset[str], best: str) -> str | None:
    if best in labels:
        return best
    found = [heading for heading in labels if heading in known]
    return max(found, key=lambda heading: labels[heading].nunique(), default=None)


def _series_column(cells: pd.DataFrame, labels: pd.DataFrame) -> str | None:
    """The column of labels that best tells apart the rows of one date.

    None if dates seldom repeat: a column of words is then more likely a note such as "revised".
    """
    key = list(cells.columns.intersection(["owner", "heading", "month", "day"]))
    times = cells.groupby(key).ngroup()
    if 2 * len(cells) < 3 * times.nunique():
        return None
    repeats = {
        heading: pd.DataFrame({"time": times, "label": texts}).duplicated().sum()
        for heading, texts in labels.items()
        if 1 < texts.nunique() <= len(cells) / 2  # not a serial number, nor a remark
    }
    return min(repeats, key=repeats.__getitem__, default=None)


def _labels(cells: pd.DataFrame, labels: pd.DataFrame, column: str | None) -> np.ndarray:
    if column is None:
        return np.full(len(cells), "", dtype=object)
    texts = labels[column].to_numpy()
    is_blank = texts == ""
    if not is_blank.all() and len(unnamed := cells[is_blank & cells["value"].notna()]):
        raise HighseasonError(
            f"{place(unnamed.iloc[0])} has a value but nothing under {column!r}; "
            "name it or remove the row"
        )
    return texts


def _names(
    cells: pd.DataFrame, labels: pd.DataFrame, column: str | None, default: str
) -> np.ndarray:
    """Each cell's series: its row's label, its column's heading, both, or else the default."""
    texts, headings = _labels(cells, labels, column), cells["heading"].to_numpy()
    if not headings.any():
        return np.where(texts == "", default, texts)
    if not texts.any():
        return headings
    return texts if len(set(headings)) == 1 else texts + " / " + headings


def _countries(series: pd.Series, labels: pd.DataFrame, count: int) -> np.ndarray:
    """Each series' ISO code, where its rows give just one."""
    countries = np.full(count, None)
    if "country" in labels:
        pairs = pd.DataFrame({"series": series, "code": labels["country"]}).drop_duplicates()
        pairs = pairs[pairs["code"].str.fullmatch("[A-Za-z]{2}")]
        pairs = pairs.drop_duplicates("series", keep=False)
        countries[pairs["series"]] = pairs["code"].str.upper()
    return countries


def _reported(rows: pd.DataFrame, path: Path, what: str) -> pd.DataFrame:
    rows = monthly.without_blank_ends(rows)
    if rows.empty:
        raise HighseasonError(f"{path.name} has no {what}; check its dates and `value_column`")
    return rows.reset_index(drop=True)
