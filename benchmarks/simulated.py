"""The ADE-TFT paper's claim, on simulated cities: python -m benchmarks.simulated [--seeds 100 101]

Each seed is a project of one simulated city. Its run is replayed every other month from 2020 to
2022, and the next month's forecast is scored. Seeds under 100 were used in development. Exits with
1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial

import pandas as pd
from joblib import parallel_config

from benchmarks.harness import print_table
from benchmarks.simulated_cities import MONTHS, City, archive_of, simulate
from models.backtest.fitting import Fitting
from models.backtest.forum_signals import read_forums
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.forecasters.tft.candidate import GENES, Candidate
from models.forecasters.tft.model import Tft
from models.quantiles import COLUMNS, MEDIAN
from models.registry import FAST, MODELS
from models.text.reading import ForumReader

KEY = "simulated_city"
TESTED = pd.period_range("2020-01", "2022-12", freq="M")[::2]
# Settings are the untuned ones, since their yearly searches would take most of the time.
LINEUP = {name: MODELS[name]() for name in FAST if not MODELS[name].is_costly} | {
    "tft": Tft(**{name: getattr(Candidate(), name) for name in GENES}, seeds=4)
}
READER = ForumReader(topic_count=5, filter_widths=(1, 2, 3), filters=16)
ALONE, USEFUL, USELESS = "History alone", "All sources", "Useless sources"
TFT_RATIO, GAIN_KEPT, USELESS_LOSS = 0.5, 0.5, 0.02  # the targets


def replay(city: City) -> Iterator[dict[str, object]]:
    """For each tested month, how the forecast published as it began fared."""
    archive = archive_of({KEY: city})
    runner = Runner(backend=partial(parallel_config, "sequential"))
    for month in TESTED:
        archive.today = month.end_time.date()
        plans = make_plans(archive, {KEY: 1}, "full", keeps_backtests=False)
        forums = read_forums(plans, {KEY: READER}, runner)
        fitting = Fitting(forums.plans, runner, forums.runs)
        fitting.fit({name: {KEY: model} for name, model in LINEUP.items()})
        if failed := [run for run in fitting.runs.values() if run.failed_fits]:
            sys.exit(f"{failed[0].model} failed in {month}: {failed[0].reason}")
        live, actual = forums.plans[KEY].live, city.visitors[MONTHS.get_loc(month)]
        combination = fitting.combine()[live]
        published, tft = combination.quantiles[0], live.forecasts["tft"].quantiles[0]
        low, high = (published[COLUMNS.index(level)] for level in ("q10", "q90"))
        text = forums.readings[KEY].scores if forums.readings else None
        yield {
            "year": month.year,
            "TFT": 100 * abs(tft[MEDIAN] / actual - 1),
            "Published": 100 * abs(published[MEDIAN] / actual - 1),
            "TFT's weight": combination.weights["tft"][0],
            "80% coverage": float(low <= actual <= high),
            **({} if text is None else text.set_index("classifier").accuracy.to_dict()),
        }


def results_of(seed: int) -> pd.DataFrame:
    city = simulate(seed)
    cities = {
        ALONE: City(city.visitors, {}, [[]] * len(MONTHS)),
        USEFUL: city,
        USELESS: simulate(seed, has_useful_signals=False),
    }
    return pd.concat(
        pd.DataFrame(replay(city)).assign(Sources=name, seed=seed) for name, city in cities.items()
    )


def report(months: pd.DataFrame) -> bool:
    """Print the tables, and return whether every target is met."""
    means = months.groupby("Sources", sort=False).mean()
    overall = means[["TFT", "Published", "TFT's weight", "80% coverage"]]
    print_table("Simulated: MAPE one month ahead", overall, "{:.2f}")
    for part in ("year", "seed"):
        table = months.pivot_table(["TFT", "Published"], part, "Sources", sort=False)
        table.columns = table.columns.map(", ".join)
        print_table(f"Simulated: MAPE by {part}", table, "{:.1f}")
    text = means[["cnn", "majority"]].dropna()
    print_table("Simulated: the text's accuracy out of sample, mean over runs", text, "{:.2f}")

    tft, published = means["TFT"], means["Published"]
    ratio, loss = tft[USEFUL] / tft[ALONE], published[USELESS] / published[ALONE] - 1
    kept = (1 - published[USEFUL] / published[ALONE]) / (1 - ratio)
    targets = {
        f"sources leave the TFT {ratio:.0%} of its error": ratio <= TFT_RATIO,
        "the text CNN beats the majority class": text.cnn[USEFUL] > text.majority[USEFUL],
        f"the published forecast has {kept:.0%} of that gain": kept > GAIN_KEPT,
        f"useless sources change its error by {loss:+.1%}": loss < USELESS_LOSS,
    }
    print()
    for target, is_met in targets.items():
        print("Met:" if is_met else "Missed:", target)
    return all(targets.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101, 102])
    results = pd.concat(map(results_of, parser.parse_args().seeds), ignore_index=True)
    sys.exit(0 if report(results) else 1)
