"""Whether yearly intervals and capacity risks hold on real series: python -m benchmarks.calibration

The fast models forecast from June and from December. Years that touch 2020-22 are left out, and
each series gets capacities of 90%, 100% and 110% of the same month a year before.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import counts_of, cut, print_table, shared_counts
from flows.forecasting.from_file import FileFit, archive_of
from models.history.snapshot import History
from models.planning.adjustment import Adjusted
from models.planning.shared_error import PRIOR_SHARE
from models.planning.totals import Outlook, PeriodOfYear
from models.quantiles import COLUMNS
from models.registry import FAST

YEARS = {"europe": (2016, 2017, 2018, 2019, 2024), "parks": (2016, 2017, 2018, 2019, 2023)}
CAPACITY_SHARES = (0.9, 1.0, 1.1)


def outlooks(histories: dict[str, History], origin: pd.Period) -> Iterator[tuple[str, Outlook]]:
    horizon = 12 - origin.month % 12
    known = {
        key: cut(history, origin, horizon)
        for key, history in histories.items()
        if counts_of(history)[origin - 23 : origin + horizon].count() == 24 + horizon
    }
    counts = pd.concat(
        counts_of(history)
        .rename_axis("month")
        .reset_index(name="visitors")
        .assign(destination=key, country=history.profile.country, is_closed=False)
        for key, history in known.items()
    )
    archive = archive_of(counts, None, {key: history.profile for key, history in known.items()})
    forecasts = FileFit.live_only(archive, horizon, FAST).forecasts(horizon)
    for key, rows in forecasts.groupby("destination"):
        yield key, Adjusted.of(known[key], [], rows[COLUMNS].to_numpy()).outlook(PRIOR_SHARE)


def main() -> None:
    totals, risks = [], []
    for suite, years in YEARS.items():
        histories = shared_counts(suite)
        for year in years:
            for made, origin in (("December before", f"{year - 1}-12"), ("June", f"{year}-06")):
                for key, outlook in outlooks(histories, pd.Period(origin, "M")):
                    counts, months = counts_of(histories[key]), outlook.future
                    [total] = outlook.totals(PeriodOfYear(), year)
                    is_within = total["q10"] <= counts[str(year)].sum() <= total["q90"]
                    totals.append((suite, made, is_within))
                    for share in CAPACITY_SHARES:
                        limits = share * counts[months - 12].to_numpy()
                        risk = outlook.capacity_risk(limits)
                        risks.append(risk.assign(exceeded=counts[months].to_numpy() > limits))
    table = pd.DataFrame(totals, columns=["suite", "made", "is_within"])
    coverage = table.groupby(table.suite + ", from " + table.made).is_within.agg(["mean", "size"])
    print_table("Yearly totals within their 80% interval", coverage, "{:.2f}")
    risk = pd.concat(risks)
    bins = risk.groupby(
        pd.cut(risk.probability.rename("stated"), np.arange(6) / 5, include_lowest=True),
        observed=True,
    )
    table = bins[["probability", "exceeded"]].mean().assign(months=bins.size())
    print_table("The stated chance of exceeding a capacity, and how often it was", table, "{:.2f}")


if __name__ == "__main__":
    main()
