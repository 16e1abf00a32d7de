"""What each column of a table is for, and which of its rows are wanted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from warehouse.spreadsheets import words
from warehouse.spreadsheets.layout import Table, listed, sample
from warehouse.spreadsheets.numbers import Words, is_number
from warehouse.spreadsheets.options import EVERY_COLUMN, SheetOptions, as_list
from warehouse.spreadsheets.words import fold, is_total
from warehouse.spreadsheets.years import filled_down
from warehouse.toml_table import nearest

LABELS = words.DESTINATION | words.KEYWORD | words.YEAR | {"country"}


def label_texts(table: Table, index: int) -> np.ndarray:
    """A column of labels. One that is written once for each block of rows is filled down."""
    texts = table.column(index)
    leads = table.month_column is None or index < table.month_column
    if leads and texts[0] and 2 * (texts == "").sum() >= len(texts):
        return filled_down(texts)
    return texts


def wanted_rows(table: Table, where: dict[str, str | list[str]]) -> np.ndarray:
    """Whether each row meets every condition of `where`."""
    is_wanted = np.ones(len(table.rows), dtype=bool)
    for heading, values in where.items():
        codes, texts = pd.factorize(label_texts(table, table.find(heading, "where")))
        wanted = words.folded(as_list(values))
        is_wanted &= np.array([fold(text) in wanted for text in texts])[codes]
    return is_wanted


def check_where(tables: list[Table], where: dict[str, str | list[str]]) -> None:
    """Refuse a `where` value that no table has, as a typo. One year's file may lack it."""
    for heading, values in where.items():
        texts = {text for table in tables for text in table.column(table.find(heading, "where"))}
        present = words.folded(texts)
        for value in as_list(values):
            if fold(value) not in present:
                raise tables[0].sheet.fault(
                    f"`where`: no row has {value!r} under {heading!r}; "
                    f"did you mean {nearest(value, texts)!r}?"
                )


def without_repeated_headings(table: Table) -> Table:
    """The table without rows that repeat its headings, as pages pasted together do."""
    if table.heading_row is None:
        return table
    repeats = table.rows
    for index, heading in enumerate(table.headings):
        repeats = repeats[table.sheet.cells[repeats, index] == heading]
    return replace(table, rows=np.setdiff1d(table.rows, repeats, assume_unique=True))


def holds_numbers(texts: np.ndarray, options: SheetOptions) -> bool:
    """Whether numbers are at least half of a sample, not counting words such as "closed"."""
    stand_ins = Words(options)
    filled = sample(texts[texts != ""])
    numbers = sum(map(is_number, filled))
    return numbers > 0 and numbers >= sum(
        not is_number(text) and stand_ins.value(text) is None for text in filled
    )


def named_labels(table: Table, options: SheetOptions) -> set[int]:
    """The columns that hold labels even if they look like numbers, such as a site's code."""
    named = {table.find(heading, "where") for heading in options.where}
    if options.destination_column is not None:
        named.add(table.find(options.destination_column, "destination_column"))
    return named | set(table.headed(LABELS))


def chosen_columns(table: Table, options: SheetOptions) -> list[int]:
    names = [name for name in as_list(options.value_column) if name != EVERY_COLUMN]
    return list(dict.fromkeys(table.find(name, "value_column") for name in names))


def value_columns(
    table: Table, numeric: list[int], options: SheetOptions, usual: frozenset[str]
) -> list[int]:
    """The columns that `value_column` names, or the one with a usual heading, or the only one."""
    if chosen := chosen_columns(table, options):
        return chosen
    if options.value_column is None and len(found := table.headed(usual)) == 1:
        return found
    if not numeric:
        raise table.sheet.fault(
            "no column holds numbers; set `value_column` to the one that should"
        )
    if EVERY_COLUMN in as_list(options.value_column):
        return [index for index in numeric if not is_total(table.name(index))] or numeric
    if len(numeric) > 1:
        raise table.sheet.fault(
            f"several columns hold numbers: {listed([table.name(index) for index in numeric])}; "
            f"set `value_column` to one, or to {EVERY_COLUMN!r} if each is a destination"
        )
    return numeric
