"""Where in a sheet the months are: along a row, or down a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from warehouse.spreadsheets import words
from warehouse.spreadsheets.dates import Dates, Stamp, is_longer_span, is_year, read_month_number
from warehouse.spreadsheets.numbers import is_number
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.sheets import Sheet
from warehouse.spreadsheets.words import fold
from warehouse.toml_table import nearest

HEAD = 60  # the headings are among this many filled rows
SAMPLE = 120


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    heading_row: int | None
    rows: np.ndarray  # the filled rows below the headings
    month_column: int | None  # None when the months are the headings

    @property
    def headings(self) -> list[str]:
        if self.heading_row is None:
            return [""] * self.sheet.cells.shape[1]
        return list(self.sheet.cells[self.heading_row])

    def column(self, index: int) -> np.ndarray:
        return self.sheet.cells[self.rows, index]

    def headed(self, names: frozenset[str]) -> list[int]:
        return [index for index, heading in enumerate(self.headings) if fold(heading) in names]

    def name(self, index: int) -> str:
        return " ".join(self.headings[index].split()) or str(index + 1)

    def find(self, wanted: str, setting: str) -> int:
        """The column that a setting names, by its heading or else its number."""
        found = self.headed(frozenset([fold(wanted)]))
        if len(found) > 1:
            numbers = " or ".join(str(index + 1) for index in found)
            raise self.sheet.fault(f"several columns are {wanted!r}; set `{setting}` to {numbers}")
        if found:
            return found[0]
        if wanted and wanted in map(str, range(1, len(self.headings) + 1)):
            return int(wanted) - 1
        raise self.sheet.fault(
            f"`{setting}` names no column {wanted!r}; "
            f"did you mean {nearest(wanted, self.headings)!r}?"
        )


def sample(cells: np.ndarray) -> np.ndarray:
    """The first cells, and an even sample of the rest."""
    rest = cells[HEAD:]
    return np.concatenate([cells[:HEAD], rest[:: len(rest) // SAMPLE + 1]])


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def find_table(sheet: Sheet, options: SheetOptions) -> Table | None:
    """The sheet's table, or None if no row or column holds months."""
    filled = np.flatnonzero((sheet.cells != "").any(axis=1))
    if not len(filled):
        return None
    cells = sheet.cells[sample(filled)]
    column = _named_month_column(sheet, filled, options.month_column)
    if column is None:
        stamps = Dates(cells.ravel()).roughly()
        across = [_months_across(row, stamps) for row in cells[:HEAD]]
        down = [_months_down(column, stamps) for column in cells.T]
        if max(across) > max(down):
            # The first full row of months: a later one heads another table.
            first = next(i for i, count in enumerate(across) if count >= min(max(across), 3))
            return Table(sheet, filled[first], filled[first + 1 :], None)
        if not max(down):
            return None
        column = _choose(sheet, filled, [i for i, n in enumerate(down) if 2 * n > max(down)])
    return _table_down(sheet, filled, column)


def _named_month_column(sheet: Sheet, filled: np.ndarray, wanted: str | None) -> int | None:
    """The column that the settings name, or one whose heading says that it holds the months."""
    cells = sheet.cells[sample(filled)]
    if wanted and wanted in map(str, range(1, cells.shape[1] + 1)):
        return int(wanted) - 1
    names = words.TIME if wanted is None else {fold(wanted)}
    found = []
    for index, column in enumerate(cells.T):
        row = next((i for i, text in enumerate(column[:HEAD]) if fold(text) in names), None)
        if row is not None:
            below = column[row + 1 :]
            stamps = _stamps(below, by_number=fold(column[row]) in words.MONTH)
            if wanted is not None or _months_down(below, stamps):
                found.append(index)
    if found:
        return _choose(sheet, filled, found)
    if wanted is None:
        return None
    raise sheet.fault(
        f"`month_column` names no column {wanted!r}; "
        f"did you mean {nearest(wanted, cells[:HEAD].ravel())!r}?"
    )


def _stamps(texts: np.ndarray, by_number: bool) -> dict[str, Stamp]:
    stamps = Dates(texts).roughly()
    return stamps | numbered_months(texts) if by_number and len(stamps) < 2 else stamps


def numbered_months(texts: np.ndarray) -> dict[str, Stamp]:
    return {text: stamp for text in set(texts) if (stamp := read_month_number(text))}


def _months_across(row: np.ndarray, stamps: dict[str, Stamp]) -> int:
    """How many of a row's cells are months, if they follow one another as headings do."""
    found = [stamps[text] for text in row if text in stamps]
    if not found:
        numbered = [read_month_number(text) for text in row if len(text) < 5]
        return 12 * ([stamp.month for stamp in numbered if stamp] == list(range(1, 13)))
    if len(found) == 1:
        return int(not any(is_number(text) and not is_year(text) for text in row))
    # Day and month are still in doubt, so a step in either will do.
    steps = [
        (a.month - b.month) % 12 in (1, 11) or abs(a.day - b.day) == 1 for a, b in pairwise(found)
    ]
    return len(found) if 3 * sum(steps) >= len(steps) else 0


def _months_down(column: np.ndarray, stamps: dict[str, Stamp]) -> int:
    """How many of a column's cells are months, if few of the others are plain numbers."""
    count = sum(text in stamps for text in column)
    others = [text for text in column if text and text not in stamps] if count else []
    strays = sum(is_number(text) and not is_longer_span(text) for text in others)
    return count if count > 2 * strays and 10 * count >= len(others) else 0


def _choose(sheet: Sheet, filled: np.ndarray, columns: list[int]) -> int:
    """The column with the most distinct dates. Refuses columns that disagree on the month."""
    if len(columns) == 1:
        return columns[0]
    texts = {index: sheet.cells[sample(filled), index] for index in columns}
    stamps = {index: _stamps(texts[index], by_number=True) for index in columns}
    best = max(columns, key=lambda index: len(set(stamps[index].values())))
    for index in columns:
        varies = len(stamps[index]) > 1  # unlike the date of the export
        if varies and not _agree(texts[best], texts[index]):
            raise sheet.fault(
                f"columns {best + 1} and {index + 1} hold different dates; "
                "set `month_column` to one of them"
            )
    return best


def _agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return any(
        all(
            stamps[a].month == stamps[b].month
            for a, b in zip(ours, theirs, strict=True)
            if a in stamps and b in stamps
        )
        for stamps in Dates([*ours, *theirs]).in_both_orders()
    )


def _table_down(sheet: Sheet, filled: np.ndarray, column: int) -> Table:
    """A table with months down, headed by the fullest of the last rows of words above them."""
    head = sheet.cells[filled[:HEAD]]
    stamps = _stamps(head[:, column], by_number=True)
    has_figure = [any(map(is_number, row)) for row in head]
    first = next((i for i, row in enumerate(head) if row[column] in stamps and has_figure[i]), HEAD)
    named = [i for i, row in enumerate(head[:first]) if fold(row[column]) in words.TIME]
    wordy = [
        i
        for i, row in enumerate(head[:first])
        if row[column] not in stamps
        and all(is_year(text) or not is_number(text) for text in row)
        and any(text for index, text in enumerate(row) if index != column)
    ]
    candidates = {*wordy[-3:], *named[-1:]}
    if not candidates:
        start = next((i for i, row in enumerate(head) if has_figure[i] or row[column] in stamps), 0)
        return Table(sheet, None, filled[start:], column)
    heading = max(candidates, key=lambda i: ((head[i] != "").sum(), i in named, i))
    return Table(sheet, filled[heading], filled[heading + 1 :], column)
