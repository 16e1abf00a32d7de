"""The text of entries as values."""

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.numbers import Words, read_number, shown_decimal
from warehouse.spreadsheets.options import SheetOptions


def place(cell: pd.Series) -> str:
    return f"{cell['source']}, row {cell['row']}"


def read_values(cells: pd.DataFrame, options: SheetOptions, has_semicolons: bool) -> pd.DataFrame:
    """Add `value` and `is_closed`."""
    codes, texts = pd.factorize(cells["text"].to_numpy())
    decimal = options.decimal or _find_decimal(cells, texts, has_semicolons)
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


def _find_decimal(cells: pd.DataFrame, texts: np.ndarray, has_semicolons: bool) -> str:
    decimal, in_doubt = shown_decimal(texts)
    if decimal or not in_doubt:
        return decimal or "."
    # Where commas are decimal marks, files are split by semicolons.
    if not has_semicolons and not any(shown_decimal([t])[1] for t in texts if "." in t):
        return "."
    raise HighseasonError(
        f"{_first_place(cells, in_doubt)}: the mark in {in_doubt!r} may set off thousands or "
        "decimals; set `decimal` to '.' or ','"
    )


def _first_place(cells: pd.DataFrame, text: str) -> str:
    return place(cells[cells["text"] == text].iloc[0])
