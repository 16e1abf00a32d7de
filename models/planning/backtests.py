"""Backtests of what is published: with the events that were known then, and for groups."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from models.backtest.ensemble import Combination
from models.backtest.forecast_rows import ENSEMBLE, seasonal_error
from models.backtest.plan import BacktestPlan, Trial
from models.history.archive import Archive
from models.history.events import with_sizes
from models.history.snapshot import History, Profile
from models.planning.adjustment import Adjusted
from models.planning.rows import month_rows
from models.planning.shared_error import common_share
from models.planning.totals import Outlook
from models.quantiles import COLUMNS, MEDIAN

BACKTEST_PATHS = 250  # enough for an 80% interval, at a quarter of the time


def with_known_events(backtests: pd.DataFrame, archive: Archive) -> pd.DataFrame:
    """Move every model's rows by the same events, so that all are scored on the real counts."""
    affected = {key for event in archive.events for key in event.destinations}
    backtests = backtests.reset_index(drop=True)
    quantiles = backtests[COLUMNS].to_numpy(float, copy=True)
    trials = backtests[backtests.destination.isin(affected)].groupby(["destination", "as_of"])
    for (key, as_of), rows in trials:
        if not (events := archive.events_on(key, as_of.date())):
            continue
        history = archive.as_reported(key, as_of.date(), 0)
        assert history is not None
        events = with_sizes(history, events)
        for block in rows.groupby("model").groups.values():
            quantiles[block] = Adjusted.of(history, events, quantiles[block]).quantiles
    return backtests.assign(
        forecast=quantiles[:, MEDIAN], **dict(zip(COLUMNS, quantiles.T, strict=True))
    )


def group_backtests(
    groups: Mapping[str, Sequence[str]],
    plans: Mapping[str, BacktestPlan],
    combinations: Mapping[Trial, Combination],
    archive: Archive,
) -> list[pd.DataFrame]:
    """Each group's total on the days when its slowest member's ensemble was backtested.

    Each member brings its latest forecast of that day or before.
    """
    combined = {key: [t for t in plan.trials if t in combinations] for key, plan in plans.items()}
    slowest = {
        key: min(members, key=lambda member: plans[member].live.history.origin)
        for key, members in groups.items()
    }
    dates = {key: {t.as_of for t in combined[member][:-1]} for key, member in slowest.items()}
    last_counted = max(plan.live.history.origin for plan in plans.values())
    tables, done = [], set()
    for as_of in sorted(set().union(*dates.values())):
        due = {key: members for key, members in groups.items() if as_of in dates[key]}
        share = common_share(plans, combinations, as_of)
        outlooks = {}
        for key in set().union(*due.values()):
            if trial := next((t for t in reversed(combined[key]) if t.as_of <= as_of), None):
                counted = max(last_counted.ordinal - trial.history.origin.ordinal, 1)
                forecast = Adjusted.on(
                    archive, key, trial.as_of, combinations[trial].quantiles[:counted]
                )
                outlooks[key] = forecast.outlook(share, BACKTEST_PATHS)
        for key, members in due.items():
            if not outlooks.keys() >= set(members):
                continue
            total = Outlook.total([outlooks[member] for member in members])
            if (key, total.origin) not in done:
                done.add((key, total.origin))
                tables.append(_rows(key, total, as_of, plans[slowest[key]].live.history.origin))
    return tables


def _rows(key: str, total: Outlook, as_of: date, last_counted: pd.Period) -> pd.DataFrame:
    counted = total.monthly_quantiles()[: last_counted.ordinal - total.origin.ordinal]
    counts = total.counts[total.complete_from :].to_numpy()
    history = History(Profile(key), total.complete_from, counts, 0)
    scale = seasonal_error(history) if len(counts) else np.nan
    rows = month_rows(key, total.origin, counted)
    return rows.assign(model=ENSEMBLE, as_of=np.datetime64(as_of, "s"), seasonal_error=scale)
