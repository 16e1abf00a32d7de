"""Long tables of dated records, such as case reports and forum threads, read from text."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import islice
from typing import TextIO

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.dates import CLOCK, Dates, read_formatted
from warehouse.spreadsheets.delimited import DELIMITERS, split_rows
from warehouse.spreadsheets.month_names import ENGLISH_MONTHS
from warehouse.spreadsheets.numbers import read_whole_number
from warehouse.spreadsheets.words import tidy

HEADER_WITHIN_LINES = 20  # a judgement
BATCH_ROWS = 20_000  # bounds the memory that a large file takes; a judgement
STRINGS = "string[pyarrow]"
YEARS = range(1970, 2200)  # a record dated otherwise is a misreading


def _squash(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


class MissingColumnError(HighseasonError):
    def __init__(self, column: str, heading: str, name: str) -> None:
        super().__init__(f"{name} has no column headed {heading!r}")
        self.column = column


def read_records(
    text: TextIO, headings: Mapping[str, Sequence[str]], name: str, optional: Sequence[str] = ()
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The wanted columns of delimited text, as strings, and the heading found for each.

    `headings` gives each column's possible headings, best first. Other columns are never kept.
    """
    line, delimiter, header, found = _find_header(text, headings, name, optional)
    rows = (
        [tidy(row[position]) for position in found.values()]
        for row in _rows(text, delimiter, len(header), line, name)
    )
    # Arrow's strings take a fraction of the memory of Python's, so convert as we go.
    batches = [
        pd.DataFrame(batch, columns=list(found), dtype=STRINGS)
        for batch in iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    ]
    if not batches:
        raise HighseasonError(f"{name} has no row below its header; get the file again")
    records = pd.concat(batches, ignore_index=True)
    return records, {column: header[position] for column, position in found.items()}


def _find_header(
    text: TextIO, headings: Mapping[str, Sequence[str]], name: str, optional: Sequence[str]
) -> tuple[int, str, list[str], dict[str, int]]:
    """The header's line number, delimiter and cells, and each wanted column's position."""
    fewest_missing = [column for column in headings if column not in optional]
    for number in range(1, HEADER_WITHIN_LINES + 1):
        line = text.readline(csv.field_size_limit())
        for delimiter in DELIMITERS:
            header = next(split_rows([line], delimiter))
            squashed = [_squash(heading) for heading in header]
            found = {
                column: squashed.index(_squash(choice))
                for column, choices in headings.items()
                for choice in reversed(choices)
                if _squash(choice) in squashed
            }
            missing = [column for column in headings if column not in (*found, *optional)]
            if not missing:
                return number, delimiter, header, found
            fewest_missing = min(fewest_missing, missing, key=len)
    raise MissingColumnError(fewest_missing[0], headings[fewest_missing[0]][0], name)


def _rows(text: TextIO, delimiter: str, width: int, above: int, name: str) -> Iterator[list[str]]:
    reader = split_rows(text, delimiter, strict=True)
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if len(row) != width:
                raise csv.Error(f"{len(row)} cells under {width} headings")
            yield row
    except csv.Error as error:
        raise HighseasonError(
            f"{name}, line {above + reader.line_num}: {error}; mend the line or an unclosed quote "
            "above it, or get the file again if it was cut short"
        ) from None


def read_days(texts: pd.Series, name: str, date_format: str | None = None) -> pd.Series:
    """The day in each text, in its own time zone. All must agree on the order of day and month."""
    codes, distinct = texts.str.replace(CLOCK, " ", regex=True).factorize()
    readings = _readings([text.strip() for text in distinct], date_format)
    whole = [days for days in readings if None not in days]
    if not whole:
        code = min(readings, key=lambda days: days.count(None)).index(None)
        raise HighseasonError(
            f"{name}, record {(codes == code).argmax() + 1}: cannot read "
            f"{_masked(distinct[code])!r} as a date; mend it, or set `date_format`"
        )
    for text, one, other in zip(distinct, whole[0], whole[-1], strict=True):
        if one != other:
            raise HighseasonError(
                f"{name}: {_masked(text)!r} may be {one} or {other}; "
                'set `date_format`, such as "%d/%m/%Y"'
            )
    return pd.Series(pd.to_datetime(whole[0])[codes], texts.index)


def _readings(texts: list[str], date_format: str | None) -> list[list[date | None]]:
    """The texts as days: in the given format, or else with the day first and the month first."""
    by_day, by_month = orders = Dates(texts).in_both_orders()
    readings = [[stamps.get(text) for text in texts] for stamps in orders]
    if date_format:
        certain = dict(by_day.items() & by_month.items())  # such as ISO dates among the others
        readings = [[read_formatted(text, date_format) or certain.get(text) for text in texts]]
    return [
        [date(*stamp) if stamp and stamp.day and stamp.year in YEARS else None for stamp in stamps]
        for stamps in readings
    ]


def read_counts(texts: pd.Series, name: str) -> pd.Series:
    """Whole numbers as floats, NaN where there is none. Any separator groups thousands."""
    codes, distinct = texts.factorize()
    counts = [read_whole_number(text) for text in distinct]
    if None in counts:
        code = counts.index(None)
        raise HighseasonError(
            f"{name}, record {(codes == code).argmax() + 1}: "
            f"{_masked(distinct[code])!r} is not a whole number; mend it"
        )
    return pd.Series(np.array(counts, dtype=float)[codes], texts.index)


def _masked(text: str) -> str:
    """A cell without its words, but for months: messages are stored, and it may name an author."""
    words = re.sub(
        r"\S*[^\W\d]\S*",
        lambda word: word[0] if re.sub(r"[\W\d]", "", word[0].lower()) in ENGLISH_MONTHS else "…",
        text[:60],
    )
    return " ".join(words.split())
