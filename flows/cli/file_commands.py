"""The commands that take a spreadsheet and need no project."""

import sys
from argparse import Namespace
from pathlib import Path

from flows.cli.sheet_arguments import sheet_options
from flows.console import say
from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.export import save_csv, write_csv
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts, read_signals


def read(options: Namespace) -> None:
    counts = read_counts(options.file, sheet_options(options), clock.now().date())
    visitors = ["" if value != value else _plain(value) for value in counts.visitors.tolist()]
    months = counts.month.array.asi8.astype("datetime64[M]").astype(str).tolist()
    rows = zip(counts.destination.tolist(), months, visitors, strict=True)
    write_csv(sys.stdout, ["destination", "month", "visitors"], rows)


def forecast(options: Namespace) -> None:
    from flows.forecasting.from_file import forecast_counts
    from flows.forecasting.model_names import model_names

    names = model_names(options.models)
    _check_output(options.output, [options.file, options.signals])
    today = clock.now().date()
    counts = read_counts(options.file, sheet_options(options), today)
    if options.country:
        counts["country"] = options.country
    signals = read_signals(options.signals, SheetOptions(), today) if options.signals else None
    table = forecast_counts(counts, signals, options.horizon, names)
    table["month"] = table.month.dt.strftime("%Y-%m")
    save_csv(options.output, list(table), table.itertuples(index=False))
    say(f"Wrote {len(table):,} rows to {options.output}")


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    """Before the work, not after it."""
    if output.resolve() in [path.resolve() for path in inputs if path]:
        raise HighseasonError(f"--output would overwrite the input {output}; name another file")
    if output.is_dir() or not output.parent.is_dir():
        raise HighseasonError(f"--output {output} must be a file in a folder that exists")
    if output.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise HighseasonError(f"the forecast is written as CSV; name it {output.stem}.csv")
