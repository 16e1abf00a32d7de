"""Search interest from a file that was exported by hand from the Google Trends site."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pydantic import Field

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.sources.source import Context, Download, Request, Source
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.sheets import open_sheets, read_files
from warehouse.spreadsheets.trends import UNDER_ONE, read_export


class TrendsExport(Source):
    file: Path = Field(description="The exported CSV file.")
    exported_on: date | None = Field(
        default=None, description="The day of the export, which keeps a last row that had ended."
    )

    @property
    def provider(self) -> str:
        return self.file.name

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        key = ("trends export", self.file, self.exported_on)
        yield from context.once(key, lambda: self._read(context))

    def _read(self, context: Context) -> list[Download]:
        path = context.folder / self.file
        data = b"" if path.is_dir() else read_files(path)[path]
        sheet = next(open_sheets(path, data, SheetOptions()), None) if data else None
        if sheet is None:
            raise HighseasonError(f"{path.name} is empty or a folder; set `file` to one export")
        months = read_export(sheet, context.today, self.exported_on)
        return [
            Download(
                FeatureKind.TRENDS.feature(term),
                values,
                data,
                dict.fromkeys(values.index[values == UNDER_ONE], "<1"),
            )
            for term, values in months.items()
        ]
