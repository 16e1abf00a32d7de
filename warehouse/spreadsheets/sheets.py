"""Files as grids of text, within the size limits."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from warehouse.errors import HighseasonError, one_line
from warehouse.spreadsheets.delimited import find_delimiter, split_rows
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.words import as_utf8, fold
from warehouse.toml_table import nearest

MOST_BYTES = 100_000_000  # of a file or a folder, unpacked
MOST_CELLS = 10_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet", ".gz")
XLSX, XLS, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


@dataclass(frozen=True)
class Sheet:
    source: str  # for messages: the file's name, and the sheet's
    name: str  # the sheet's, or the stem of a text file
    cells: np.ndarray  # stripped text, rows by columns
    widths: np.ndarray  # how many fields each row has
    delimiter: str = ""

    def fault(self, message: str) -> HighseasonError:
        return HighseasonError(f"{self.source}: {message}")


def stem(path: Path) -> str:
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    return as_utf8(name)


def list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise HighseasonError(f"{path} holds no CSV or Excel file, nor Parquet; check the path")
    return files


def read_files(path: Path) -> dict[Path, bytes]:
    """The unpacked bytes of a file, or of each file in a folder."""
    contents, room = {}, MOST_BYTES
    try:
        for file in list_files(path):
            _check_size(file.stat().st_size, room, path)
            with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
                contents[file] = data = stream.read(room + 1)
            size = _unpacked_size(data) if data.startswith(XLSX) else len(data)
            _check_size(size, room, path)
            room -= size
    except (OSError, EOFError, zlib.error, BadZipFile) as error:
        raise HighseasonError(f"cannot read {path}: {error}; check the path and the file") from None
    return contents


def _unpacked_size(workbook: bytes) -> int:
    return sum(part.file_size for part in ZipFile(BytesIO(workbook)).infolist())


def _check_size(size: int, room: int, path: Path) -> None:
    if size > room:
        raise HighseasonError(
            f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB, unpacked; "
            "keep only the rows and columns that you need"
        )


def _check_cells(count: int, source: str) -> None:
    if count > MOST_CELLS:
        raise HighseasonError(
            f"{source} spans more than the limit of {MOST_CELLS:,} cells; "
            "keep only the rows and columns that you need"
        )


def open_sheets(file: Path, data: bytes, options: SheetOptions) -> Iterator[Sheet]:
    """The sheet that the settings name, or else each visible one. A text file is one sheet."""
    if data.startswith(PARQUET):
        yield _read_parquet(file, data)
        return
    if not data.startswith((XLSX, XLS)):
        yield _read_text(file, data, options.encoding)
        return
    try:
        yield from _read_workbook(file, data, options.sheet)
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise HighseasonError(
            f"{file.name} is not a readable workbook ({error}); save it again as xlsx or CSV"
        ) from None


def _read_text(file: Path, data: bytes, encoding: str) -> Sheet:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise HighseasonError(
            f"{file.name} is not {encoding} text; set `encoding`, such as cp1252 or utf-16"
        ) from None
    delimiter = find_delimiter(text)
    _check_cells(text.count(delimiter) + max(text.count("\n"), text.count("\r")), file.name)
    fields: list[str] = []
    widths: list[int] = []
    try:
        for row in split_rows(StringIO(text, newline=""), delimiter, strict=True):
            fields += row
            widths.append(len(row))
    except csv.Error as error:
        raise HighseasonError(
            f"{file.name}, row {len(widths) + 1}: {error}; mend the quotation marks there"
        ) from None
    width = max(widths, default=0)
    _check_cells(len(widths) * width, file.name)
    ends = np.array(widths)
    cells = np.full((len(widths), width), "", dtype=object)
    cells[np.arange(width) < ends[:, None]] = np.fromiter(map(str.strip, fields), object)
    return Sheet(file.name, stem(file), cells, ends, delimiter)


def _read_parquet(file: Path, data: bytes) -> Sheet:
    from warehouse.spreadsheets import parquet  # slow to load

    try:
        cell_count, size = parquet.extent(data)
        _check_cells(cell_count, file.name)
        _check_size(size, MOST_BYTES, file)
        table = parquet.read_table(data)
    except (OSError, ValueError, NotImplementedError) as error:
        raise HighseasonError(
            f"{file.name} is not a readable Parquet file ({one_line(error)}); export it again"
        ) from None
    cells = np.empty((len(table) + 1, table.shape[1]), dtype=object)
    for index, (heading, column) in enumerate(table.items()):
        codes, distinct = pd.factorize(column)  # a null's code is -1
        texts = np.array([*map(_as_text, distinct.tolist()), ""], dtype=object)
        cells[0, index], cells[1:, index] = _as_text(heading), texts[codes]
    return Sheet(file.name, stem(file), cells, np.full(len(cells), cells.shape[1]))


def _read_workbook(file: Path, data: bytes, wanted: str | None) -> Iterator[Sheet]:
    if data.startswith(XLSX):
        _check_extent(data, file.name)
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        names = [name for name in book.sheet_names if fold(name) == fold(wanted)]
        if not names:
            raise HighseasonError(
                f"{file.name} has no sheet {wanted!r}; "
                f"did you mean {nearest(wanted, book.sheet_names or [''])!r}?"
            )
    cells_so_far = 0
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            continue
        cells_so_far += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        _check_cells(cells_so_far, file.name)
        rows = sheet.to_python(skip_empty_area=False)
        cells = np.array([[_as_text(cell) for cell in row] for row in rows], dtype=object)
        source = f"{file.name}, sheet {name!r}" if len(book.sheet_names) > 1 else file.name
        yield Sheet(source, name, cells, np.full(len(cells), cells.shape[1]))


def _check_extent(workbook: bytes, source: str) -> None:
    """Refuse a workbook whose farthest cell is over the limit: calamine allocates up to it."""
    archive = ZipFile(BytesIO(workbook))
    if "xl/workbook.xml" not in archive.namelist():
        raise BadZipFile("it is another kind of archive")
    for part in archive.infolist():
        with archive.open(part) as stream:
            xml = stream.read(part.file_size)  # a part that understates its size fails its checksum
        filled = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]{0,200}>', xml)
        if filled:
            letters = max({column for column, _ in filled}, key=lambda c: (len(c), c))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            _check_cells(width * max(int(row) for _, row in filled), source)


def _as_text(cell: object) -> str:
    if isinstance(cell, Decimal):
        cell = float(cell)
    if isinstance(cell, float):
        # In scientific notation, a true 1.234 cannot be taken for a thousand and more.
        return str(int(cell)) if cell.is_integer() else np.format_float_scientific(cell)
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()
