"""Reads the text of each entry as a number, as closed, or as unreported."""

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.layout import Table
from warehouse.spreadsheets.numbers import Words, read_number, shown_decimal
from warehouse.spreadsheets.options import SheetOptions


def place(cell: pd.Series) -> str:
    return f"{cell['source']}, row {cell['row']}"


def read_values(
    cells: pd.DataFrame, options: SheetOptions, tables: list[Table], left_out: list[np.ndarray]
) -> pd.DataFrame:
    """The cells with `value` and `is_closed`. What was left out may show the decimal mark."""
    codes, texts = pd.factorize(cells["text"].to_numpy())
    decimal = options.decimal or _find_decimal(cells, texts, tables, left_out)
    values = np.array([read_number(text, decimal) for text in texts], dtype=float)
    is_closed = np.zeros(len(texts), dtype=bool)
    words = Words(options)
    for index in np.flatnonzero(~np.isfinite(values)):
        text = texts[index]
        if (value := words.value(text)) is None:
            raise HighseasonError(
                f"{_first_place(cells, text)}: {text[:60]!r} is not a number with {decimal!r} as "
                "its decimal mark; correct it, or add it to `closed_words` or `missing_words`"
            )
        values[index], is_closed[index] = value, words.means_closed(text)
    return cells.assign(value=values[codes], is_closed=is_closed[codes])


def _find_decimal(
    cells: pd.DataFrame, texts: np.ndarray, tables: list[Table], left_out: list[np.ndarray]
) -> str:
    decimal, in_doubt = shown_decimal(texts)
    if decimal or not in_doubt:
        return decimal or "."
    if len(marks := _marks_elsewhere(tables, left_out)) == 1:
        return marks.pop()
    # Where commas are decimal marks, files are split by semicolons.
    has_semicolons = any(table.sheet.delimiter == ";" for table in tables)
    if not has_semicolons and not any(shown_decimal([t])[1] for t in texts if "." in t):
        return "."
    raise HighseasonError(
        f"{_first_place(cells, in_doubt)}: the mark in {in_doubt!r} may set off thousands or "
        "decimals; set `decimal` to '.' or ','"
    )


def _marks_elsewhere(tables: list[Table], left_out: list[np.ndarray]) -> set[str]:
    """The decimal marks shown by the rows and columns that are not read.

    In another column only a number with two marks counts, since 1.1 may be a code.
    """
    others = {text for table in tables for text in table.sheet.cells[table.rows].ravel()}
    texts = {text for text in others if text.count(".") + text.count(",") > 1}.union(*left_out)
    return {mark for text in texts if (mark := shown_decimal([text])[0])}


def _first_place(cells: pd.DataFrame, text: str) -> str:
    return place(cells[cells["text"] == text].iloc[0])
