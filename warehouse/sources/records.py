"""Long tables of dated records, such as case reports and forum threads, read from text."""

import calendar
import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import TextIO
from unicodedata import normalize

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError

HEADER_WITHIN_LINES = 20
BATCH_ROWS = 20_000
STRINGS = "string[pyarrow]"
CLOCK = r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]m)?\s*(?:Z|UTC|GMT|[+-][\d:]+)?"
FILLER = re.compile(r"(?i)\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|(?<=\d)(?:st|nd|rd|th)\b")
ISO_DATE = "%Y %m %d"
PLAIN_DATES = (ISO_DATE, "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y")
DAY_FIRST = (*PLAIN_DATES, "%d %m %Y", "%d %m %y")
MONTH_FIRST = (*PLAIN_DATES, "%m %d %Y", "%m %d %y")
MONTH_WORDS = {word.lower() for word in (*calendar.month_name, *calendar.month_abbr)}
GROUPED_NUMBER = re.compile(r"-?[1-9]\d{0,2}(?:[,.'’\s]\d{3}){1,4}")
PLAIN_NUMBER = re.compile(r"(-?\d{1,15})(?:[.,]00?)?")
NO_NUMBER = {"", "-", "–", "—", "n/a", "na", "nan", "null"}


def tidy(text: str) -> str:
    """One spelling for texts that look alike: composed accents and single plain spaces."""
    return " ".join(normalize("NFC", text).split())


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
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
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
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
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
    """The day in each text, as written. All must agree on the order of day and month."""
    codes, distinct = texts.str.replace(CLOCK, " ", regex=True).factorize()
    if date_format:
        formats = [_words(_without_clock(date_format)), ISO_DATE]
        readings = [[_read_day(text, formats) for text in distinct]]
    else:
        readings = [[_read_day(text, DAY_FIRST) for text in distinct]]
        if any(re.match(r"\s*\d\d?\W+\d", text) for text in distinct):
            readings.append([_read_day(text, MONTH_FIRST) for text in distinct])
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


def _without_clock(date_format: str) -> str:
    return re.sub(r"T?%[HI]\W%M(\W%S)?(\W%f)?\s*(%p)?\s*(%[zZ]|Z)?", " ", date_format)


def _words(text: str) -> str:
    return " ".join(re.split(r"[\s,./-]+", re.sub("%[aA]", "", FILLER.sub("", text)))).strip()


def _read_day(text: str, formats: Sequence[str]) -> date | None:
    words = _words(text)
    for date_format in formats:
        with suppress(ValueError, re.error):
            day = datetime.strptime(words, date_format).date()
            return day if 1970 <= day.year < 2200 else None
    return None


def read_counts(texts: pd.Series, name: str) -> pd.Series:
    """Whole numbers as floats, NaN where there is none. Any separator groups thousands."""
    codes, distinct = texts.factorize()
    counts = [_read_count(text) for text in distinct]
    if None in counts:
        code = counts.index(None)
        raise HighseasonError(
            f"{name}, record {(codes == code).argmax() + 1}: "
            f"{_masked(distinct[code])!r} is not a whole number; mend it"
        )
    return pd.Series(np.array(counts, dtype=float)[codes], texts.index)


def _read_count(text: str) -> float | None:
    text = text.replace("−", "-")
    if text.lower() in NO_NUMBER:
        return np.nan
    if GROUPED_NUMBER.fullmatch(text):
        return int(re.sub(r"[^-\d]", "", text))
    if plain := PLAIN_NUMBER.fullmatch(text):
        return int(plain[1])
    return None


def _masked(text: str) -> str:
    """Fit for a message. Messages are stored, and a misplaced cell may hold an author's name."""
    words = re.sub(
        r"\S*[^\W\d]\S*",
        lambda word: word[0] if re.sub(r"[\W\d]", "", word[0].lower()) in MONTH_WORDS else "…",
        text[:60],
    )
    return " ".join(words.split())
