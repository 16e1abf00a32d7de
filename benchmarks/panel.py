"""Score `highseason forecast` beside its peers, on any file of monthly counts.

    python -m benchmarks.panel FILE --horizon 12 --origins 2022-12 2023-12

Every forecaster gets the counts up to each origin, and is scored on the months after it. AutoETS
and AutoGluon take part once `make peers` has been run.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import (
    HIGHSEASON,
    PEER_PYTHON,
    counts_of,
    cut,
    histories_in,
    print_table,
    timed,
)
from benchmarks.scores import monthly_scores
from models.forecasters.chronos import Chronos, load_pipeline
from models.forecasters.seasonal_naive import SeasonalNaive
from models.history.snapshot import History
from models.model import UnavailableError
from models.quantiles import COLUMNS, LEVELS, tidy
from warehouse.errors import HighseasonError

DECILES = COLUMNS[1:-1]
# From histories that share an origin and a horizon to each one's deciles, by month ahead.
Forecaster = Callable[[list[History]], Iterable[np.ndarray]]


def highseason(models: str, panel: list[History]) -> list[np.ndarray]:
    counts = pd.concat(
        counts_of(history)
        .rename_axis("month")
        .reset_index(name="visitors")
        .assign(destination=history.profile.key, country=history.profile.country)
        for history in panel
    )
    with TemporaryDirectory() as folder:
        given, output = Path(folder) / "counts.csv", Path(folder) / "forecast.csv"
        counts.dropna(subset="visitors").to_csv(given, index=False)
        options = ("--horizon", panel[0].horizon, "--output", output, "--models", models)
        timed(HIGHSEASON, "forecast", given, *options)
        rows = pd.read_csv(output, converters={"destination": str})
    rows.index = pd.PeriodIndex(rows.month, freq="M")
    return [
        rows.loc[rows.destination == h.profile.key, DECILES].reindex(h.future).to_numpy()
        for h in panel
    ]


def seasonal_naive(panel: list[History]) -> list[np.ndarray]:
    return [forecast.quantiles[:, 1:-1] for forecast in SeasonalNaive().forecast(panel)]


def chronos(panel: list[History], is_joint: bool) -> list[np.ndarray]:
    """The library's own forecast of the raw counts, with none of our preparation."""
    if isinstance(pipeline := load_pipeline(Chronos.weights), str):
        raise UnavailableError(pipeline)
    quantiles, _ = pipeline.predict_quantiles(
        [history.visitors.copy() for history in panel],
        panel[0].horizon,
        quantile_levels=LEVELS[1:-1].tolist(),
        cross_learning=is_joint,
    )
    return [np.asarray(each[0], float) for each in quantiles]


def installed_apart(peer: str, panel: list[History]) -> np.ndarray:
    if not PEER_PYTHON.exists():
        raise UnavailableError("run `make peers` to install it")
    job = {
        "counts": [history.visitors.tolist() for history in panel],
        "origin": str(panel[0].origin),
        "horizon": panel[0].horizon,
        "weights": Chronos.weights,
    }
    with TemporaryDirectory() as folder:
        given, output = Path(folder) / "job.json", Path(folder) / "result.json"
        given.write_text(json.dumps(job))
        timed(PEER_PYTHON, Path(__file__).with_name("panel_peer.py"), peer, given, output)
        return np.array(json.loads(output.read_text()))


PEERS: dict[str, Forecaster] = {
    "Seasonal naive": seasonal_naive,
    "Chronos-2": partial(chronos, is_joint=False),
    "Chronos-2, whole panel": partial(chronos, is_joint=True),
    "AutoETS": partial(installed_apart, "AutoETS"),
    "AutoGluon": partial(installed_apart, "AutoGluon"),
}


def panel_at(wholes: Mapping[str, History], origin: pd.Period, horizon: int) -> list[History]:
    """The series that were counted in the origin's month, cut there."""
    counted = [h for h in wholes.values() if pd.notna(counts_of(h).get(origin))]
    if not any(history.origin > origin for history in counted):
        raise HighseasonError(f"no series is counted both in {origin} and after it")
    if left_out := len(wholes) - len(counted):
        print(f"{left_out} series have no count for {origin}, and are left out there")
    return [cut(history, origin, horizon) for history in counted]


def score(
    forecaster: Forecaster, panels: list[list[History]], wholes: Mapping[str, History]
) -> pd.DataFrame:
    return pd.concat(
        monthly_scores(
            known.visitors,
            counts_of(wholes[known.profile.key]).reindex(known.future).to_numpy(),
            pd.DataFrame(tidy(deciles), columns=DECILES),
        )
        for panel in panels
        for known, deciles in zip(panel, forecaster(panel), strict=True)
    )


def compare(
    forecasters: Mapping[str, Forecaster],
    wholes: Mapping[str, History],
    origins: list[pd.Period],
    horizon: int,
) -> None:
    panels, rows = [panel_at(wholes, origin, horizon) for origin in origins], {}
    for name, forecaster in forecasters.items():
        try:
            months = score(forecaster, panels, wholes)
        except UnavailableError as error:
            print(f"{name} is left out: {error}")
        except subprocess.SubprocessError as error:
            print(f"{name} failed, and is left out: {str(error).strip().splitlines()[-1]}")
        else:
            rows[name] = months.mean()
    counted = ", ".join(f"{name} {count:,}" for name, count in months.count().items())
    print_table(f"Months scored: {counted}", pd.DataFrame(rows).T.rename_axis("Forecaster"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    month = partial(pd.Period, freq="M")
    parser.add_argument("file", type=Path, help="such as a CSV of destination, month, visitors")
    parser.add_argument("--horizon", type=int, required=True, help="months")
    parser.add_argument("--origins", type=month, nargs="+", required=True, metavar="MONTH")
    parser.add_argument("--start", type=month, metavar="MONTH", help="leave out earlier counts")
    parser.add_argument("--models", default="fast", help="as for `highseason forecast`")
    arguments = parser.parse_args()
    if arguments.horizon < 1:
        parser.error("--horizon must be at least 1")
    forecasters = {"highseason": partial(highseason, arguments.models), **PEERS}
    try:
        wholes = histories_in(arguments.file, arguments.start)
        compare(forecasters, wholes, arguments.origins, arguments.horizon)
    except HighseasonError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
