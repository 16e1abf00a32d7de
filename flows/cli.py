"""The command line. Each command imports what it needs when called, so that light ones are quick."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from flows.console import say
from warehouse.errors import HighseasonError

LONGEST_HORIZON = 60


def _horizon(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= LONGEST_HORIZON):
        raise ArgumentTypeError(f"give a number of months from 1 to {LONGEST_HORIZON}")
    return int(text)


def main() -> None:
    from datetime import date
    from flows.file_forecast import forecast_counts
    from flows.lineup import model_names
    from warehouse.spreadsheets.options import SheetOptions
    from warehouse.spreadsheets import reader
    parser = ArgumentParser()
    parser.add_argument("command"); parser.add_argument("file", type=Path)
    parser.add_argument("--horizon", type=_horizon); parser.add_argument("--output"); parser.add_argument("--signals", type=Path)
    parser.add_argument("--models", default="fast")
    a = parser.parse_args()
    counts = reader.read_counts(a.file, SheetOptions(), date.today())
    signals = reader.read_signals(a.signals, SheetOptions(), date.today()) if a.signals else None
    forecast_counts(counts, signals, a.horizon, model_names(a.models)).to_csv(a.output, index=False)
