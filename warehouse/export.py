"""Write rows for other programs. Text stays text when a spreadsheet opens it."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from warehouse.errors import HighseasonError

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
XLSX_ROWS = 1_048_575

Rows = Iterable[Sequence[Any]]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(out: TextIO, columns: Sequence[str], rows: Rows) -> None:
    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(inert, columns))
    writer.writerows(map(inert, row) for row in rows)


def save_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        write_csv(out, columns, rows)


def save_table(path: Path, table: "pd.DataFrame") -> None:
    """Save as Parquet or xlsx if the name ends so, and otherwise as CSV."""
    if path.suffix.lower() == ".parquet":
        with replacing(path) as draft:
            table.to_parquet(draft, index=False)
        return
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    save = save_xlsx if path.suffix.lower() == ".xlsx" else save_csv
    save(path, list(table.columns), rows)


def save_xlsx(path: Path, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, KNOWN_TYPES

    if len(rows) > XLSX_ROWS:
        raise HighseasonError(f"a sheet holds {XLSX_ROWS:,} rows; write .csv or .parquet instead")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("highseason")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        is_plain = isinstance(value, KNOWN_TYPES) and not isinstance(value, str | bytes)
        if is_plain and not getattr(value, "tzinfo", None):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
        text.data_type = "s"  # or a leading "=" would make it a formula
        return text

    for row in (columns, *rows):
        sheet.append([cell(value) for value in row])
    with replacing(path) as draft:
        workbook.save(draft)
