"""Delimited text as rows of fields."""

import csv
import re
from collections.abc import Iterable
from io import StringIO
from itertools import islice
from typing import Any

DELIMITERS = "\t;|,"  # in order of trust: a comma may also be part of a number
SAMPLE_ROWS = 200
_FIGURE = re.compile(r"\s*\d[\d\s./-]*(,[\d.]+){0,2}\s*")


def split_rows(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    """A `csv.reader` of the lines. If strict, it refuses misplaced quotation marks."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_delimiter(text: str) -> str:
    """The delimiter that sets numbers apart in most of the first rows.

    csv.Sniffer wants rows of one width, so titles and decimal commas mislead it.
    """
    head = StringIO(text[: csv.field_size_limit()], newline="").readlines()
    scores = {
        mark: sum(
            len(row) > 1 and any(map(_FIGURE.fullmatch, row))
            for row in islice(split_rows(head, mark), SAMPLE_ROWS)
        )
        for mark in DELIMITERS
    }
    if not any(scores.values()):
        return max(DELIMITERS, key=text.count)
    return next(mark for mark in DELIMITERS if 2 * scores[mark] >= max(scores.values()))
