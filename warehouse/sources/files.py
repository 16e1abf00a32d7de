"""Counts and signals from the user's own spreadsheets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

import pandas as pd
from pydantic import Field, model_validator

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.sources.source import Context, Download, Request, Source
from warehouse.sources.totals import sum_parts
from warehouse.spreadsheets.options import SheetOptions, as_list
from warehouse.spreadsheets.reader import read_counts, read_signals
from warehouse.spreadsheets.sheets import read_files
from warehouse.spreadsheets.words import fold
from warehouse.toml_table import Month, nearest

KNOWN_AHEAD_LAG = -12  # a plan is taken to be known a year ahead; a judgement


def slug(name: str) -> str:
    """A name as a destination's key: "Stopića pećina" is stopica_pecina. Any script stays."""
    kept = "".join(c if category(c)[0] in "LMN" else " " for c in normalize("NFC", fold(name)))
    return re.sub(" +", "_", kept.strip())


@dataclass(frozen=True)
class _SeriesFile:
    """A file's series by name, read once for all the destinations that share it."""

    file: str
    series: dict[str, pd.DataFrame]  # each by month
    payload: bytes

    @cached_property
    def _by_slug(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.series:
            names.setdefault(slug(name), []).append(name)
        return names

    def has(self, wanted: str) -> bool:
        return slug(wanted) in self._by_slug

    def find(self, wanted: str) -> str:
        names = [wanted] if wanted in self.series else self._by_slug.get(slug(wanted), [])
        if len(names) == 1:
            return names[0]
        if names:
            raise HighseasonError(
                f"{wanted!r} fits both {names[0]!r} and {names[1]!r} in {self.file}; "
                "set `series` to one of them"
            )
        raise HighseasonError(
            f"{self.file} has no series {wanted!r}; "
            f"set `series` to one that it has, such as {nearest(wanted, self.series)!r}"
        )

    def default(self, destination: str) -> str:
        return next(iter(self.series)) if len(self.series) == 1 else self.find(destination)


def _split(rows: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    return dict(iter(rows.groupby(column, sort=False)))


def _payload(path: Path) -> bytes:
    """A file's bytes, or those of a folder's files, each after a line with its name and size."""
    contents = read_files(path)
    if not path.is_dir():
        return contents[path]
    return b"".join(f"{file.name} {len(data)}\n".encode() + data for file, data in contents.items())


class _File(Source, SheetOptions):
    file: Path = Field(description="A spreadsheet, or a folder with one for each year.")

    @property
    def provider(self) -> str:
        return self.file.name

    def _reading(self) -> tuple[str, Path, str]:
        """The cache key of a parsed file: sources with equal keys share one."""
        settings = self.model_dump_json(include=set(SheetOptions.model_fields))
        return type(self).__name__, self.file, settings


class CountsFile(_File):
    series: str | list[str] | None = Field(
        default=None, description="The file's name for the destination, or several to add up."
    )
    closed: dict[str, list[Month]] = Field(
        default={}, description="For each series, the months without a count in which it was shut."
    )

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        file = context.once(self._reading(), lambda: self._read(context))
        names = list(map(file.find, as_list(self.series))) or [file.default(request.destination)]
        closed = {file.find(name): months for name, months in self.closed.items()}
        parts = pd.DataFrame({name: file.series[name]["visitors"] for name in names})
        total = sum_parts(parts, closed)
        is_closed = total == 0
        for name in names:
            rows = file.series[name]
            months = [*rows.index[rows["is_closed"]], *closed.get(name, ())]
            is_closed &= total.index.isin(pd.PeriodIndex(months, freq="M"))
        notes = dict.fromkeys(total.index[is_closed], "closed")
        yield Download(FeatureKind.VISITORS.value, total, file.payload, notes)

    def _read(self, context: Context) -> _SeriesFile:
        path = context.folder / self.file
        counts = read_counts(path, self, context.today).set_index("month")
        return _SeriesFile(self.provider, _split(counts, "destination"), _payload(path))


class SignalFile(_File):
    series: str | None = Field(default=None, description="The file's name for the signal.")
    known_ahead: bool = Field(
        default=False, description="Whether values are known before their month, as seats on sale."
    )

    @model_validator(mode="before")
    @classmethod
    def _default_lag(cls, table: Any) -> Any:
        is_ahead = isinstance(table, dict) and table.get("known_ahead") is True
        return {"lag": KNOWN_AHEAD_LAG, **table} if is_ahead else table

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        file = context.once(self._reading(), lambda: self._read(context))
        owner = file.default(request.destination)
        signals = context.once(
            (self._reading(), owner),
            lambda: _SeriesFile(self.provider, _split(file.series[owner], "keyword"), file.payload),
        )
        own_name = FeatureKind.SIGNAL.name_in(request.source)
        if self.series is not None:
            name = signals.find(self.series)
        else:
            name = signals.default(own_name if signals.has(own_name) else request.destination)
        values = signals.series[name]["value"]
        if not self.known_ahead:
            values = values[values.index < pd.Period(context.today, "M")]
        if values.isna().all():
            raise HighseasonError(
                f"{self.provider} has only months to come; set `known_ahead` if that is intended"
            )
        yield Download(request.source, values, file.payload)

    def _read(self, context: Context) -> _SeriesFile:
        path = context.folder / self.file
        signals = read_signals(path, self, context.today).set_index("month")
        signals["destination"] = signals["destination"].fillna("")
        return _SeriesFile(self.provider, _split(signals, "destination"), _payload(path))
