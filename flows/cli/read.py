"""`highseason read`: print how a spreadsheet is understood."""

import sys
from argparse import Namespace

from flows.cli.sheet_arguments import sheet_options
from warehouse import clock
from warehouse.export import write_csv
from warehouse.spreadsheets.reader import read_counts


def read(options: Namespace) -> None:
    counts = read_counts(options.file, sheet_options(options), clock.now().date())
    visitors = ["" if value != value else _plain(value) for value in counts.visitors.tolist()]
    months = counts.month.array.asi8.astype("datetime64[M]").astype(str).tolist()
    rows = zip(counts.destination.tolist(), months, visitors, strict=True)
    write_csv(sys.stdout, ["destination", "month", "visitors"], rows)


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number
