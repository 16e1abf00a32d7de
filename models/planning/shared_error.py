"""Measure, in the backtests, how much of their error a project's destinations have in common."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from models.backtest.ensemble import Combination
from models.backtest.plan import BacktestPlan, Trial
from models.quantiles import NORMAL_SCORES

PRIOR_SHARE = 0.25  # about the mean of the real suites. The rest are judgements
PRIOR_MONTHS = 24  # so many months of backtests count as much as the prior
MONTHS_AHEAD = 12
LARGEST_SCORE = 3.0  # so that one closure does not decide it
MOST_DESTINATIONS = 100  # more would cost time and change little


def common_share(
    plans: Mapping[str, BacktestPlan], combinations: Mapping[Trial, Combination], as_of: date
) -> float:
    """The mean correlation of two destinations' errors, as known that day, shrunk to a prior.

    Errors are not centred: a bias that all destinations have is an error of their total.
    """
    sample = sorted(plans)[:: len(plans) // MOST_DESTINATIONS + 1]
    rows = [_scores(plans[key], combinations, as_of) for key in sample]
    scores = pd.DataFrame(np.vstack([np.empty((0, 3)), *rows]), columns=["origin", "month", "z"])
    cells = (
        scores.assign(count=1, square=scores.z**2)
        .groupby(["origin", "month"])
        .sum()
        .query("count > 1")
    )
    if not cells.square.sum():
        return PRIOR_SHARE
    covariance = (cells.z**2 - cells.square).sum() / (cells["count"] * (cells["count"] - 1)).sum()
    measured = np.clip(covariance / (cells.square.sum() / cells["count"].sum()), 0, 1)
    months = cells.index.get_level_values("month").nunique()
    return float(np.average([measured, PRIOR_SHARE], weights=[months, PRIOR_MONTHS]))


def _scores(
    plan: BacktestPlan, combinations: Mapping[Trial, Combination], as_of: date
) -> np.ndarray:
    """Rows of origin, month and the count's normal score in the forecast from that origin."""
    trials = [trial for trial in plan.trials if trial.as_of <= as_of]
    if not (scored := [trial for trial in trials[:-1] if trial in combinations]):
        return np.empty((0, 3))
    known = trials[-1].history
    quantiles = np.vstack([combinations[trial].quantiles[:MONTHS_AHEAD] for trial in scored])
    origins = np.repeat([trial.history.origin.ordinal for trial in scored], MONTHS_AHEAD)
    months = origins + np.tile(np.arange(MONTHS_AHEAD) + 1, len(scored))
    counts = pd.Series(known.visitors, known.start.ordinal + np.arange(len(known.visitors)))
    actual = counts.reindex(months).to_numpy()
    above = (quantiles < actual[:, None]).sum(axis=1).clip(1, len(NORMAL_SCORES) - 1)
    low, high = np.take_along_axis(quantiles, np.column_stack([above - 1, above]), axis=1).T
    position = (actual - low) / np.where(high > low, high - low, np.nan)
    z = NORMAL_SCORES[above - 1] + position * np.diff(NORMAL_SCORES)[above - 1]
    rows = np.column_stack([origins, months, z.clip(-LARGEST_SCORE, LARGEST_SCORE)])
    return rows[np.isfinite(z) & (actual > 0)]
