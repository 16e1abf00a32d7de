"""A table as entries: each cell of values, with its date and its labels."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from warehouse.spreadsheets import columns, words
from warehouse.spreadsheets.dates import (
    Dates,
    Stamp,
    is_longer_span,
    is_year,
    mentioned_months,
    read_year,
    unflagged,
)
from warehouse.spreadsheets.day_numbers import counts_days, read_day_numbers
from warehouse.spreadsheets.layout import Table, listed, numbered_months
from warehouse.spreadsheets.numbers import is_number
from warehouse.spreadsheets.options import EVERY_COLUMN, SheetOptions, as_list
from warehouse.spreadsheets.words import fold, is_summary, is_total
from warehouse.spreadsheets.years import (
    calendar_years,
    filled_down,
    find_year_column,
    mentioned_years,
    year_of_table,
)


@dataclass(frozen=True)
class Entries:
    # source, row, text, year, month, day (0 if none), heading (if it names a series), is_grid
    cells: pd.DataFrame
    labels: pd.DataFrame  # beside each cell, its row's text columns by folded heading
    left_out: np.ndarray  # the value columns' cells in the rows that were not kept


def read_entries(
    table: Table, file_stem: str, options: SheetOptions, usual: frozenset[str]
) -> Entries:
    _check_widths(table)
    table = columns.without_repeated_headings(table)
    if not len(table.rows):
        raise table.sheet.fault("it has headings but no rows; add the counts")
    if table.month_column is None:
        return _read_across(table, file_stem, options)
    return _read_down(table, table.month_column, file_stem, options, usual)


def _check_widths(table: Table) -> None:
    """Refuse a row with more cells than headings, where an unquoted 1,234 would be read as 1."""
    sheet = table.sheet
    if table.heading_row is None:
        return
    width = sheet.widths[table.heading_row]
    for row in table.rows[sheet.widths[table.rows] > width]:
        if any(sheet.cells[row, width:]) and any(map(is_number, sheet.cells[row])):
            raise sheet.fault(
                f"row {row + 1} has more cells than there are headings; "
                f"put quotation marks around any that holds {sheet.delimiter!r}"
            )


def _read_stamps(
    table: Table, texts: np.ndarray, file_stem: str, options: SheetOptions
) -> np.ndarray:
    """The year, month and day of each cell, as three columns with 0 for what it lacks."""
    codes, distinct = pd.factorize(texts)
    stamps = Dates(distinct).exactly(options.day_first, table.sheet.source)
    if len(numbered := numbered_months(distinct)) > len(stamps):
        stamps = numbered
    _check_short_years(table, stamps, file_stem)
    return np.array([stamps.get(text, Stamp(0, 0)) for text in distinct])[codes]


def _check_short_years(table: Table, stamps: dict[str, Stamp], file_stem: str) -> None:
    """Refuse dates such as "15 Jan" where the number is more likely a day than a year."""
    short = {t: s for t, s in stamps.items() if s.year and not s.day and not re.search(r"\d{4}", t)}
    months = [stamp.month for stamp in short.values()]
    is_daily = len(months) > 2 and len(set(months[:3])) == 1
    is_contradicted = False
    if short and all(text[0].isdecimal() for text in short):
        beside = {text for index in table.headed(words.YEAR) for text in table.column(index)}
        stated = {*mentioned_years(table, file_stem), *filter(None, map(read_year, beside))}
        numbers = {year.number + step for year in stated for step in range(1 + year.is_split)}
        years = {stamp.year for stamp in short.values()}
        is_contradicted = bool(stated) and len(years) == 1 and not years & numbers
    if is_daily or is_contradicted:
        raise table.sheet.fault("its dates seem to be days without a year; write the year in each")


def _fill_years(
    table: Table, stamps: np.ndarray, texts: np.ndarray, beside: np.ndarray | None, file_stem: str
) -> None:
    """Give bare months the year beside them, the last one before them, or else the table's."""
    bare = (stamps[:, 0] == 0) & (stamps[:, 1] > 0)
    if not bare.any():
        return
    if beside is None:
        beside = np.array(
            [
                str(year) if year else text if is_year(text) else ""
                for year, text in zip(stamps[:, 0], texts, strict=True)
            ],
            dtype=object,
        )
    if not any(beside):
        beside[0] = year_of_table(table, file_stem)
    stamps[bare, 0] = calendar_years(table, filled_down(beside)[bare], stamps[bare, 1])


def _read_across(table: Table, file_stem: str, options: SheetOptions) -> Entries:
    if columns.chosen_columns(table, options):
        raise table.sheet.fault(
            "its months run across, so `value_column` does not apply; pick rows with `where`"
        )
    headings = np.array(table.headings, dtype=object)
    stamps = _read_stamps(table, headings, file_stem, options)
    dated = np.flatnonzero(stamps[:, 1])
    if not len(dated):
        raise table.sheet.fault("its headings are not dates in that order; check `day_first`")
    _check_between(table, dated, options)
    _check_beyond(table, dated, stamps[dated, 1], options)
    year_column = None if stamps[dated, 0].all() else find_year_column(table, dated[0])
    labelled = [
        index
        for index in sorted({*range(dated[0]), *columns.named_labels(table, options)})
        if index != year_column
    ]
    if year_column is None:
        _fill_years(table, stamps, headings, _years_above(table, dated[0]), file_stem)
    grid = np.tile(stamps[dated], (len(table.rows), 1, 1))
    if year_column is not None:
        labels = filled_down(table.column(year_column)).repeat(len(dated))
        grid[..., 0] = calendar_years(table, labels, grid[..., 1].ravel()).reshape(grid.shape[:2])
    is_kept = _dated_rows(table, grid[:, 0], dated, year_column, options)
    is_kept &= [_has_values(row[dated]) for row in table.sheet.cells[table.rows]]
    if (day_column := _day_column(table, labelled)) is not None:
        labelled.remove(day_column)
        texts = table.column(day_column)
        grid[..., 2] = read_day_numbers(texts)[:, None]
        is_kept &= [not is_summary(text) for text in texts]
    elif labelled and not options.where:
        names = table.column(labelled[0])
        is_part = is_kept & ~np.array([is_total(name) for name in names])
        is_kept &= is_part | (is_part.cumsum() == 0)  # a total that leads is the main series
    return _gather(table, is_kept, dated, grid, labelled, options, is_grid=True)


def _day_column(table: Table, labelled: list[int]) -> int | None:
    """The column of a grid with the months across and their days down, if this is one."""
    headings = words.TIME | {""} if len(labelled) == 1 else words.TIME
    found = [index for index in table.headed(headings) if index in labelled]
    return next((index for index in found if counts_days(table.column(index))), None)


def _has_values(texts: np.ndarray) -> bool:
    """Whether a row holds values. A footnote has only words, under the first two months."""
    return any(texts[2:]) or any(map(is_number, texts))


def _years_above(table: Table, first: int) -> np.ndarray | None:
    """The row above the months, if it has years over them."""
    above = table.sheet.cells[: table.heading_row][-1:].ravel()
    return above if any(map(is_year, above[first:])) else None


def _check_between(table: Table, dated: np.ndarray, options: SheetOptions) -> None:
    """Refuse an undated column of numbers among the dated ones: it may be a misspelt month."""
    for index, heading in enumerate(table.headings):
        is_beside = index in (dated[0] - 1, dated[-1] + 1) and (
            read_year(heading) or len(dated) == 11
        )
        if index not in dated and (is_beside or dated[0] < index < dated[-1]):
            _check_unread(table, index, options)


def _check_beyond(
    table: Table, dated: np.ndarray, months: np.ndarray, options: SheetOptions
) -> None:
    """Refuse an undated column of numbers whose heading mentions the next month, either side."""
    step = -1 if len(months) > 1 and (months[0] - months[1]) % 12 == 1 else 1
    before, after = range(dated[0]), range(dated[-1] + 1, len(table.headings))
    for side, month in ((before, months[0] - step), (after, months[-1] + step)):
        # After 12 comes January, or 13 if the headings are really days or weeks.
        expected = {month, (month - 1) % 12 + 1} - {0}
        for index in side:
            holds_numbers = columns.holds_numbers(table.column(index), options)
            if holds_numbers and expected & mentioned_months(table.headings[index]):
                _check_unread(table, index, options)


def _check_unread(table: Table, index: int, options: SheetOptions) -> None:
    heading = table.headings[index]
    if not is_longer_span(heading) and columns.holds_numbers(table.column(index), options):
        raise table.sheet.fault(
            f"column {index + 1} holds numbers, but its heading {heading!r} is not a date; "
            "correct the heading or remove the column"
        )


def _read_down(
    table: Table, month_column: int, file_stem: str, options: SheetOptions, usual: frozenset[str]
) -> Entries:
    texts = table.column(month_column)
    stamps = _read_stamps(table, texts, file_stem, options)
    is_dated = stamps[:, 1] > 0
    if not is_dated.any():
        raise table.sheet.fault(
            f"column {table.name(month_column)!r} holds no months; set `month_column`"
        )
    is_bare = not stamps[is_dated, 0].any()
    year_column = find_year_column(table, month_column)
    times = {month_column, year_column, *table.headed(words.TIME)}
    _fill_days(table, stamps, month_column)
    others = [index for index in range(len(table.headings)) if index not in times]
    named = columns.named_labels(table, options)
    body = replace(table, rows=table.rows[is_dated])
    numeric = [
        index
        for index in others
        if index not in named and columns.holds_numbers(body.column(index), options)
    ]
    by_year = _year_headed(body, numeric, options) if is_bare and year_column is None else []
    values = by_year or columns.value_columns(table, numeric, options, usual)
    if not by_year:
        beside = None if year_column is None else table.column(year_column)
        _fill_years(table, stamps, texts, beside, file_stem)
    grid = np.tile(stamps[:, None], (1, len(values), 1))
    for place, index in enumerate(by_year):
        year = re.sub(r"^\D+|\D+$", "", unflagged(table.headings[index]))
        labels = np.full(is_dated.sum(), year, dtype=object)
        grid[is_dated, place, 0] = calendar_years(table, labels, stamps[is_dated, 1])
    is_kept = _dated_rows(table, grid[:, 0], np.array(values), month_column, options)
    labelled = [index for index in others if index not in {*numeric, *values}]
    entries = _gather(table, is_kept, np.array(values), grid, labelled, options, bool(by_year))
    if not by_year and (len(values) > 1 or EVERY_COLUMN in as_list(options.value_column)):
        names = np.array([table.name(index) for index in values], dtype=object)
        entries.cells["heading"] = np.tile(names, is_kept.sum())
    return entries


def _fill_days(table: Table, stamps: np.ndarray, month_column: int) -> None:
    for index in set(table.headed(words.DAY)) - {month_column}:
        days = pd.to_numeric(table.column(index), errors="coerce")
        is_day = (stamps[:, 2] == 0) & np.isin(days, range(1, 32))
        stamps[is_day, 2] = days[is_day]


def _year_headed(table: Table, numeric: list[int], options: SheetOptions) -> list[int]:
    """The columns of a grid with months down and years across, if this is one."""
    chosen = columns.chosen_columns(table, options)
    found = [
        index
        for index in chosen or numeric
        if read_year(heading := table.headings[index])
        and (is_year(heading) or not is_summary(heading) or is_total(re.sub(r"\d", "", heading)))
    ]
    kinds = {fold(re.sub(r"[\W\d]", "", unflagged(table.headings[index]))) for index in found}
    if len(kinds) > 1 and not chosen:
        raise table.sheet.fault(
            f"its years are headed unalike: {listed([table.name(index) for index in found])}; "
            "set `value_column` to those that hold counts"
        )
    if len(found) > 1 and not chosen:
        _check_between(table, np.array(found), options)
    return found


def _dated_rows(
    table: Table, stamps: np.ndarray, values: np.ndarray, dates: int | None, options: SheetOptions
) -> np.ndarray:
    """Whether each row is wanted and dated. Refuses an undated value, unless it is a total."""
    is_wanted = columns.wanted_rows(table, options.where)
    is_dated = stamps[:, :2].all(axis=1)
    last = np.flatnonzero(is_dated).max(initial=-1)
    for place in np.flatnonzero(is_wanted & ~is_dated):
        row = table.sheet.cells[table.rows[place]]
        text = "" if dates is None else row[dates]
        if not any(map(is_number, row[values])):
            continue
        if table.month_column is not None and stamps[place, 1]:
            is_total_row = any(map(is_summary, np.delete(row, values)))
        elif text:
            is_total_row = is_longer_span(text)
        else:
            is_total_row = place > last or any(map(is_longer_span, np.delete(row, values)))
        if not is_total_row:
            raise table.sheet.fault(
                f"row {table.rows[place] + 1} has a value, but {text!r} does not give its year "
                "and month; correct it or remove the row"
            )
    return is_wanted & is_dated


def _gather(
    table: Table,
    is_kept: np.ndarray,
    values: np.ndarray,
    grid: np.ndarray,
    labelled: list[int],
    options: SheetOptions,
    is_grid: bool,
) -> Entries:
    rows = table.rows[is_kept]
    year, month, day = grid[is_kept].reshape(-1, 3).T
    if not year.all():
        raise table.sheet.fault("some of its months have no year; write it above the first of them")
    cells = pd.DataFrame(
        {
            "source": table.sheet.source,
            "row": rows.repeat(len(values)) + 1,
            "text": table.sheet.cells[np.ix_(rows, values)].ravel(),
            "year": year,
            "month": month,
            "day": day,
            "heading": "",
            "is_grid": is_grid,
        }
    )
    names = {index: fold(table.name(index)) for index in labelled}
    if options.destination_column is not None:
        names = {index: name for index, name in names.items() if name != "destination"}
        names[table.find(options.destination_column, "destination_column")] = "destination"
    labels = {
        name: columns.label_texts(table, index)[is_kept].repeat(len(values))
        for index, name in names.items()
    }
    left_out = table.sheet.cells[np.ix_(table.rows[~is_kept], values)].ravel()
    return Entries(cells, pd.DataFrame(labels, index=cells.index), left_out)
