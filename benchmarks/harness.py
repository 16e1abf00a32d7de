"""What the benchmarks share: real series, members' forecasts, timing, and printing a table."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from models.backtest.fitting import READ_TOGETHER
from models.history.reading import PastReader, PastReading, what_is_read
from models.history.snapshot import History, Profile
from models.model import Model
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts

HIGHSEASON = Path(sys.executable).with_name("highseason")
PEER_PYTHON = Path(__file__).parents[1] / ".venv-peers" / "bin" / "python"  # `make peers`


class Timing(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of the process and its children together
    output: str


def shared_file(name: str) -> Path:
    path = Path(__file__).parents[2] / "shared" / name
    if not path.exists():
        sys.exit(f"this benchmark needs ../shared/{name}, real data that is not distributed")
    return path


def shared_counts(name: str) -> dict[str, History]:
    """Each destination's whole history in one of the accuracy suites' files."""
    return histories_in(shared_file(f"bench/data/{name}.csv"))


def histories_in(path: Path, start: pd.Period | None = None) -> dict[str, History]:
    counts = read_counts(path, SheetOptions(), date.today())
    if start is not None:
        counts = counts[counts.month >= start]
    return {key: history_from(rows) for key, rows in counts.groupby("destination")}


def history_from(rows: pd.DataFrame) -> History:
    first = rows.iloc[0]
    months = pd.period_range(first.month, rows.month.max())
    visitors = rows.set_index("month").visitors.reindex(months).to_numpy(float)
    return History(Profile(first.destination, country=first.country), first.month, visitors, 0)


def counts_of(history: History) -> pd.Series:
    return pd.Series(history.visitors, history.months[: len(history.visitors)])


def cut(history: History, origin: str | pd.Period, horizon: int, start: str = "1900-01") -> History:
    counts = counts_of(history)[start:origin]
    return History(history.profile, counts.index[0], counts.to_numpy(), horizon)


def views_of(model: Model, histories: Sequence[History]) -> tuple[list[History], list[PastReading]]:
    """The histories as the product shows them to this member, and the readings behind them."""
    readings = _in_batches(PastReader().read, list(map(what_is_read, histories)), READ_TOGETHER)
    return [r.view(h, model.view) for r, h in zip(readings, histories, strict=True)], readings


def member_forecasts(model: Model, histories: Sequence[History]) -> list[np.ndarray]:
    """A member's quantiles of the counts, made through the reading as in a run.

    Its open settings are chosen on the first history.
    """
    views, readings = views_of(model, histories)
    forecasts = _in_batches(model.tune(views[0]).forecast, views, model.batch_size)
    return [r.to_counts(f.quantiles, model.view) for r, f in zip(readings, forecasts, strict=True)]


def _in_batches(method: Callable, histories: list[History], size: int) -> list:
    starts = range(0, len(histories), size)
    return [result for start in starts for result in method(histories[start : start + size])]


def timed(*command: object) -> Timing:
    peak, began = 0, time.perf_counter()
    with TemporaryFile("w+") as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.returncode is None:
            with suppress(psutil.TimeoutExpired):
                process.wait(1)
            peak = max(peak, _memory(process))
        seconds = time.perf_counter() - began
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise subprocess.SubprocessError(f"{command} failed:\n{output}")
    return Timing(seconds, peak / 1e9, output)


def _memory(process: psutil.Process) -> int:
    """Pages that processes share are counted once, where the system can tell."""
    with suppress(psutil.Error):
        uses = [member.memory_full_info() for member in (process, *process.children(True))]
        return sum(getattr(use, "pss", use.rss) for use in uses)
    return 0


def print_table(title: str, table: pd.DataFrame, number: str = "{:.3f}") -> None:
    """As Markdown, for docs/."""
    rows = [[table.index.name or "", *table.columns], ["---"] * (1 + table.shape[1])]
    rows += table.itertuples()
    print(f"\n{title}\n")
    for row in rows:
        cells = (number.format(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
