"""Counts and signals from a spreadsheet."""

from datetime import date
from pathlib import Path

import pandas as pd

from warehouse.spreadsheets.options import SheetOptions


def _read_long(path: Path, options: SheetOptions, value: str) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype=str, keep_default_na=False, encoding=options.encoding)
    rows["month"] = pd.to_datetime(rows["month"]).dt.to_period("M")
    rows[value] = rows[value].replace("", "nan").astype(float)
    return rows


def read_counts(path: Path, options: SheetOptions, today: date) -> pd.DataFrame:
    rows = _read_long(path, options, "visitors")
    rows["destination"] = rows.get("destination", path.stem)
    rows["country"] = [code or None for code in rows.get("country", [""] * len(rows))]
    rows = rows[rows["month"] < pd.Period(today, "M")].assign(is_closed=False)
    rows = rows.sort_values(["destination", "month"], ignore_index=True)
    return rows[["destination", "month", "visitors", "is_closed", "country"]]


def read_signals(path: Path, options: SheetOptions, today: date) -> pd.DataFrame:
    rows = _read_long(path, options, "value")
    rows["destination"] = rows.get("destination")
    return rows[["destination", "keyword", "month", "value"]]
