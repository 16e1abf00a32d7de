"""Whether years' and groups' intervals hold: python -m benchmarks.totals [MODEL ...]

Each suite is forecast from each of its origins, by the fast models unless others are named. A year
is each twelve months after the origin. The groups are the whole suite and 20 random sets of five.
"""

import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from benchmarks.harness import counts_of, print_table, shared_counts, shared_file
from flows.forecasting.from_file import FileFit, archive_of
from models.history.snapshot import History
from models.planning.adjustment import Adjusted
from models.planning.shared_error import common_share
from models.planning.totals import Outlook, PeriodOfYear
from models.quantiles import COLUMNS
from models.registry import FAST

SUITES = (
    "tourism",
    "europe",
    "parks",
    "japan",
    "museums",
    "french_airports",
    "singapore",
    "switzerland",
)
MOST_SERIES = 40  # of a suite, evenly spaced
GROUPS, GROUP_SIZE = 20, 5
LOW, HIGH = COLUMNS.index("q10"), COLUMNS.index("q90")


def forecast(
    histories: Mapping[str, History], origin: pd.Period, horizon: int, names: Sequence[str]
) -> tuple[dict[str, Adjusted], float]:
    """Return the forecasts of the series that were counted throughout, and their common share."""
    counts = {key: counts_of(history) for key, history in histories.items()}
    keys = [k for k, c in counts.items() if c[origin : origin + horizon].count() == horizon + 1]
    keys = keys[:: len(keys) // (MOST_SERIES + 1) + 1]
    rows = pd.concat({key: counts[key][:origin] for key in keys}, names=["destination", "month"])
    rows = rows.dropna().reset_index(name="visitors").assign(is_closed=False)
    archive = archive_of(rows, None, {key: histories[key].profile for key in keys})
    fit = FileFit.live_only(archive, horizon, names)
    plans, combinations, today = fit.fitting.plans, fit.combinations, archive.today
    forecasts = {
        key: Adjusted.on(archive, key, today, combinations[plan.live].quantiles[:horizon])
        for key, plan in plans.items()
        if plan.live in combinations
    }
    return forecasts, common_share(plans, combinations, today)


def hits(
    forecasts: Mapping[str, Adjusted], share: float, histories: Mapping[str, History]
) -> Iterator[tuple[str, float]]:
    outlooks = {key: forecast.outlook(share) for key, forecast in forecasts.items()}
    actual = {key: counts_of(histories[key])[o.future].to_numpy() for key, o in outlooks.items()}
    keys, random = list(outlooks), np.random.default_rng(0)
    sets = [("series", [key]) for key in keys] + [("whole suite", keys)]
    sets += [("groups", random.choice(keys, GROUP_SIZE, replace=False)) for _ in range(GROUPS)]
    for kind, members in sets:
        total = Outlook.total([outlooks[key] for key in members])
        counts, monthly = sum(actual[key] for key in members), total.monthly_quantiles()
        yield f"{kind}, months", np.mean((monthly[:, LOW] <= counts) & (counts <= monthly[:, HIGH]))
        first, sums = total.origin + 1, counts.reshape(-1, 12).sum(axis=1)
        years = total.totals(PeriodOfYear(first.month), first.year + len(sums) - 1)
        for year, count in zip(years, sums, strict=True):
            yield f"{kind}, years", float(year["q10"] <= count <= year["q90"])


def main() -> None:
    suites = tomllib.loads(shared_file("bench/suites.toml").read_text())
    rows = []
    for suite in SUITES:
        histories, horizon = shared_counts(suite), suites[suite]["horizon"]
        for origin in suites[suite]["origins"]:
            forecasts, share = forecast(histories, pd.Period(origin), horizon, sys.argv[1:] or FAST)
            rows += [(suite, *hit) for hit in hits(forecasts, share, histories)]
            rows.append((suite, "common share", share))
    table = pd.DataFrame(rows, columns=["suite", "measure", "value"])
    table = table.pivot_table("value", "suite", "measure", sort=False)
    table.loc["mean"] = table.mean()
    print_table("The share of counts within their 80% interval", table, "{:.2f}")


if __name__ == "__main__":
    main()
