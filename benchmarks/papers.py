"""Both papers' comparisons, on the real data at hand: python -m benchmarks.papers [--seeds N]

Settings are chosen once, before the test months. Models are then refitted at every origin, each
on its view of the reading of the past, as in a run.
"""

import argparse
import gzip
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import product
from typing import ClassVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.harness import (
    counts_of,
    cut,
    history_from,
    member_forecasts,
    print_table,
    shared_counts,
    shared_file,
)
from models.backtest.pool import local_pool
from models.forecasters.arima import Arima, Arimax, Sarima, Sarimax
from models.forecasters.bpnn import Bpnn
from models.forecasters.lstm import Lstm
from models.forecasters.neuralprophet.model import NeuralProphet
from models.forecasters.seasonal_naive import SeasonalNaive
from models.forecasters.structural.model import Structural
from models.forecasters.svr import Svr
from models.forecasters.tft.model import Tft
from models.history.snapshot import History, View
from models.model import Forecast, Model
from models.quantiles import LEVELS, MEDIAN
from models.text.reading import ForumReader
from warehouse.sources.who import monthly_cases, read_reports
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts, read_signals

# Table 11 of the ADE-TFT paper: for Paris, Amsterdam and Lisbon.
CITIES = ("paris", "amsterdam", "lisbon")
CITY_MODELS = {
    "BPNN": [
        Bpnn(hidden_size=size, epochs=epochs, learning_rate=0.005)
        for size, epochs in ((4, 200), (4, 250), (5, 300))
    ],
    "ARIMAX": [Arimax(order=order) for order in ((2, 0, 1), (1, 0, 1), (1, 0, 0))],
    "SARIMAX": [
        Sarimax(order=(1, 0, 1), seasonal_order=(0, 0, 1)),
        Sarimax(order=(0, 0, 1), seasonal_order=(1, 0, 1)),
        Sarimax(order=(2, 0, 1), seasonal_order=(1, 0, 1)),
    ],
    "SVM": [Svr(gamma=gamma, c=c) for gamma, c in ((0.1, 3.1), (0.24, 2.2), (0.03, 3.2))],
    "LSTM": [
        Lstm(samples_per_step=batch, hidden_size=size, epochs=epochs)
        for batch, size, epochs in ((22, 15, 300), (23, 20, 350), (25, 25, 300))
    ],
    **{f"{search.upper()}-TFT": [Tft(search=search)] * 3 for search in ("ga", "de", "ade")},
}
CAVE_MODELS = {
    "ARIMA": Arima(order=(3, 1, 0)),
    "SARIMA": Sarima(order=(3, 1, 0), seasonal_order=(1, 1, 0)),
    "SVR": Svr(c=10, epsilon=0.05),
    "NeuralProphet": NeuralProphet(),
}


@dataclass(frozen=True)
class LastValue(Model):
    view: ClassVar[View] = View.RAW

    def forecast(self, snapshot: list[History]) -> list[Forecast]:
        return [Forecast(np.full((h.horizon, len(LEVELS)), h.visitors[-1])) for h in snapshot]


YARDSTICKS = {
    "Seasonal naive": SeasonalNaive(),
    "Last value": LastValue(),
    "Structural": Structural(),
}


@dataclass(frozen=True)
class Study:
    """One series and its test months. A signal is known as far as the counts are."""

    whole: History
    start: str
    test: pd.PeriodIndex
    horizon: int = 1
    signals: Mapping[str, pd.Series] = field(default_factory=dict)

    def known_at(self, origin: pd.Period) -> History:
        history = cut(self.whole, origin, self.horizon, self.start)
        known = {n: s[:origin].reindex(history.months).to_numpy() for n, s in self.signals.items()}
        return replace(history, signals=known)

    def scores(self, model: Model) -> dict[str, float]:
        snapshots = [self.known_at(month - 1) for month in self.test[:: self.horizon]]
        medians = [quantiles[:, MEDIAN] for quantiles in member_forecasts(model, snapshots)]
        actual = counts_of(self.whole)[self.test].to_numpy()
        errors = np.abs(np.concatenate(medians) - actual)
        rmse = np.sqrt(np.mean(errors**2))
        return {"MAPE": 100 * np.mean(errors / actual), "MAE": errors.mean(), "RMSE": rmse}


def compare(entries: Mapping[tuple[str, str], tuple[Model, Study]], seeds: int) -> pd.DataFrame:
    """Scores by row, column and seed."""
    runs = {
        (*place, seed): (replace(model, seed=seed) if hasattr(model, "seed") else model, study)
        for place, (model, study) in entries.items()
        for seed in range(seeds if hasattr(model, "seed") else 1)
    }
    scores = Parallel()(delayed(study.scores)(model) for model, study in runs.values())
    return pd.DataFrame(scores, pd.MultiIndex.from_tuples(runs, names=["Model", "column", "seed"]))


def show(title: str, scores: pd.DataFrame, metric: str) -> None:
    def cell(values: pd.Series) -> str:
        number = "{:.2f}" if metric == "MAPE" else "{:,.0f}"
        parts = [values.mean(), values.std()][: min(len(values), 2)]
        return " ± ".join(map(number.format, parts))

    cells = scores[metric].groupby(["Model", "column"]).agg(cell).unstack()
    in_order = cells.loc[scores.index.unique("Model"), scores.index.unique("column")]
    print_table(f"{title}: {metric}, mean ± deviation over seeds", in_order)


def cities(seeds: int) -> None:
    data = gzip.decompress(shared_file("data/who/weekly_2026-05.csv.gz").read_bytes())
    reports = read_reports(data, "WHO").set_index("day")
    histories, entries = shared_counts("cities"), {}
    for number, city in enumerate(CITIES):
        alone = Study(histories[city], "2012-01", pd.period_range("2021-08", "2022-03", freq="M"))
        own = reports.cases[reports.country == histories[city].profile.country]
        cases = monthly_cases(own, alone.test[-1])
        cases = cases.reindex(pd.period_range(alone.start, cases.index[-1]), fill_value=0)
        with_cases = replace(alone, signals={"cases": cases})
        entries |= {(name, city): (m[number], with_cases) for name, m in CITY_MODELS.items()}
        entries["ADE-TFT, history alone", city] = (Tft(), alone)
        entries |= {(name, city): (model, alone) for name, model in YARDSTICKS.items()}
    scores = compare(entries, seeds)
    for metric in scores:
        show("Tables 12 and 13, with cases", scores, metric)


def caves(seeds: int) -> None:
    year = pd.period_range("2023-01", "2023-12", freq="M")
    for title, horizon in (("one step", 1), ("a year ahead", 12)):
        entries = {
            (name, cave): (model, Study(history, "2010-01", year, horizon))
            for cave, history in shared_counts("caves").items()
            for name, model in (CAVE_MODELS | YARDSTICKS).items()
        }
        show(f"The caves in 2023, {title}", compare(entries, seeds), "RMSE")


def museum(seeds: int) -> None:
    key, year = "british_museum", pd.period_range("2019-01", "2019-12", freq="M")
    path = shared_file("bench/data/nowcast_trends.csv")
    trends = read_signals(path, SheetOptions(), date.today()).query("destination == @key")
    signals = {f"trends:{k}": r.set_index("month").value for k, r in trends.groupby("keyword")}
    with_trends = {
        "SARIMAX, with Trends": Sarimax(order=(3, 1, 0), seasonal_order=(1, 1, 0)),
        "NeuralProphet, with Trends": NeuralProphet(),
    }
    entries, history = {}, shared_counts("nowcast")[key]
    for title, horizon in (("one step", 1), ("a year ahead", 12)):
        alone = Study(history, "2006-01", year, horizon)
        informed = replace(alone, signals=signals)
        entries |= {(name, title): (m, alone) for name, m in (CAVE_MODELS | YARDSTICKS).items()}
        entries |= {(name, title): (model, informed) for name, model in with_trends.items()}
    show("The British Museum in 2019", compare(entries, seeds), "RMSE")


def nepal(seeds: int) -> None:
    path = shared_file("data/spreadsheets/nepal_arrivals.xlsx")
    counts = read_counts(path, SheetOptions(), date.today()).assign(destination="nepal")
    threads = pd.read_csv(shared_file("data/forums/nepal_forum_titles.csv")).dropna(subset="title")
    by_month = threads.groupby(pd.to_datetime(threads.last_post, format="mixed").dt.to_period("M"))
    titles = by_month.title.agg(tuple)
    alone = Study(history_from(counts), "2005-01", pd.period_range("2019-01", "2019-12", freq="M"))

    def with_titles(origin: pd.Period) -> History:
        return replace(alone.known_at(origin), titles=titles[:origin].to_dict())

    reader = ForumReader().tune(with_titles(alone.test[0] - 1))
    last = with_titles(alone.test[-1])
    readings = [replace(reader, seed=seed).read(last) for seed in range(seeds)]
    print_table("Nepal: topic counts", readings[0].topic_scores.set_index("topic_count"), "{:.2f}")
    print_table("Nepal: topics", readings[0].topics.set_index("topic"))
    print("\nKeywords proposed:", ", ".join(readings[0].candidates))
    scores = pd.concat(reading.scores for reading in readings).groupby("classifier").mean()
    print_table("Nepal: did arrivals rise? Out of sample, mean over seeds", scores, "{:.2f}")

    forum = {
        "posts:nepal": by_month.size() + by_month.replies.sum(),
        "text": pd.Series(readings[0].upturn, last.months),
    }
    studies = {"history alone": alone, "with posts and text": replace(alone, signals=forum)}
    models = {"ADE-TFT": Tft(), **YARDSTICKS}
    entries = {(m, s): (models[m], studies[s]) for m, s in product(models, studies)}
    show("Nepal in 2019, one step", compare(entries, seeds), "MAPE")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {part.__name__: part for part in (cities, caves, museum, nepal)}
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    arguments = parser.parse_args()
    with local_pool(arguments.workers):
        for name in arguments.parts:
            parts[name](arguments.seeds)
