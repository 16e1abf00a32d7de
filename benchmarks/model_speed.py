"""Speed beside the alternatives: python -m benchmarks.model_speed {forecast,smoother,prophet}

Peers run in their own environment, .venv-peers, which `make peers` builds.
"""

import argparse
import json
import time
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import (
    HIGHSEASON,
    PEER_PYTHON,
    counts_of,
    cut,
    member_forecasts,
    print_table,
    shared_counts,
    shared_file,
    timed,
    views_of,
)
from models.forecasters.neuralprophet.model import NeuralProphet
from models.forecasters.smoother import Smoother
from models.history.snapshot import History
from models.quantiles import MEDIAN

ORIGINS = 24
BACKTEST_STEP = 12  # AutoETS would take half an hour to backtest every series


def forecast(folder: Path) -> None:
    """The whole process, on both cores."""
    rows = {}
    for suite, origin, horizon in (("tourism", "2005-12", 24), ("europe", "2024-12", 12)):
        counts = pd.read_csv(shared_file(f"bench/data/{suite}.csv"))
        counts[counts.month <= origin].to_csv(path := folder / "counts.csv", index=False)
        options = (path, "--horizon", horizon, "--output", folder / "forecast.csv")
        commands = {
            "highseason": (HIGHSEASON, "forecast"),
            "AutoGluon": (PEER_PYTHON, shared_file("bench/peer.py"), "autogluon"),
        }
        rows[suite] = {
            name: min(timed(*command, *options).seconds for _ in range(2))
            for name, command in commands.items()
        }
    _print_ratios("Seconds for a forecast, best of 2", rows)


def smoother(folder: Path) -> None:
    """CPU seconds on one core, without imports."""
    whole = list(shared_counts("tourism").values())
    sample = whole[::BACKTEST_STEP]
    job = {"all": [h.visitors for h in whole], "sample": [h.visitors for h in sample]}
    (path := folder / "job.json").write_text(json.dumps(job, default=np.ndarray.tolist))
    output = timed(PEER_PYTHON, Path(__file__).with_name("auto_ets_peer.py"), path, ORIGINS).output
    peer = json.loads(output.splitlines()[-1])
    snapshots = {
        f"Forecast {len(whole)} series": [cut(h, h.origin, 24) for h in whole],
        f"Backtest {len(sample)} at {ORIGINS} origins": [
            cut(h, h.origin - 12 - back, 12) for back in range(ORIGINS) for h in sample
        ],
    }
    rows = {
        name: {"smoother": _smoother_seconds(histories), "AutoETS": seconds}
        for (name, histories), seconds in zip(snapshots.items(), peer, strict=True)
    }
    _print_ratios("CPU seconds", rows)


def _smoother_seconds(histories: list[History]) -> float:
    """With the reading of the past, which the smoother cannot do without."""
    began = time.process_time()
    member_forecasts(Smoother(), histories)
    return time.process_time() - began


def prophet(_: Path) -> None:
    """A year ahead, on every few series of three suites, before 2020."""
    import torch

    torch.set_num_threads(1)
    trials = [
        (history, cut(history, f"{last_year - number % 3}-12", 12))
        for suite, step, last_year in (
            ("tourism", 15, 2005),
            ("europe", 2, 2018),
            ("parks", 2, 2018),
        )
        for number, history in enumerate(list(shared_counts(suite).values())[::step])
    ]
    views, _ = views_of(NeuralProphet(), [known for _, known in trials])
    trials = list(compress(trials, (not NeuralProphet().objection(view) for view in views)))
    member_forecasts(NeuralProphet(), [trials[0][1]])  # loads the library
    rows = {}
    for training in ("fast", "library"):
        began, errors = time.process_time(), []
        for whole, known in trials:
            [quantiles] = member_forecasts(NeuralProphet(training=training), [known])
            error = np.abs(quantiles[:, MEDIAN] - counts_of(whole)[known.future]).mean()
            errors.append(error / counts_of(known).diff(12).abs().mean())
        rows[training] = {"CPU seconds": time.process_time() - began, "MASE": np.mean(errors)}
    print_table(f"NeuralProphet, {len(trials)} fits", pd.DataFrame(rows).T, "{:.2f}")


def _print_ratios(title: str, rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    print_table(title, table.assign(Ratio=table.iloc[:, 1] / table.iloc[:, 0]), "{:.2f}")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (forecast, smoother, prophet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    with TemporaryDirectory() as scratch:
        benchmarks[parser.parse_args().benchmark](Path(scratch))
