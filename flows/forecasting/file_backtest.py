"""How well a file's own past would have been forecast."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from flows.forecasting.from_file import FileFit
from models.backtest.forecast_rows import ENSEMBLE, backtest_table
from models.quantiles import COLUMNS, quantile_loss
from warehouse.errors import HighseasonError

NAIVE = "seasonal_naive"


def backtest_rows(fit: FileFit, counts: pd.DataFrame, horizon: int, origins: int) -> pd.DataFrame:
    """Each destination's latest origins from which the ensemble forecast the whole horizon."""
    plans = list(fit.fitting.plans.values())
    on_grid = {trial: each for trial, each in fit.combinations.items() if trial.is_on_grid}
    actual = counts.assign(month=counts.month.dt.start_time, actual=counts.visitors)
    rows = backtest_table(on_grid, plans).merge(actual[["destination", "month", "actual"]])
    reach = rows[rows.model == ENSEMBLE].groupby(["destination", "origin"]).horizon.max()
    chosen = reach[reach >= horizon].groupby("destination").tail(origins).index
    rows = rows.merge(chosen.to_frame(index=False)).query("horizon <= @horizon")
    if rows.empty:
        raise HighseasonError(
            f"the counts are too short to test a forecast {horizon} months ahead; lower --horizon"
        )
    return rows.drop(columns="as_of")


def scores_by_model(rows: pd.DataFrame) -> pd.DataFrame:
    """The ensemble first, then the best. A model is set beside seasonal naive on its own months."""
    errors = rows.assign(
        miss=(rows.forecast - rows.actual).abs(),
        loss=quantile_loss(rows[COLUMNS].to_numpy(), rows.actual.to_numpy()),
    )
    keys = ["destination", "origin", "month"]
    errors = errors.merge(
        errors.loc[errors.model == NAIVE, [*keys, "miss"]], on=keys, suffixes=("", "_naive")
    )
    scale = errors.seasonal_error
    means = (
        errors.assign(
            mape=100 * errors.miss / errors.actual.where(errors.actual > 0),
            mase=errors.miss / scale,
            quantile_loss=errors.loss / scale,
            within_80=100.0 * errors.actual.between(errors.q10, errors.q90),
        )
        .groupby("model")[["mape", "mase", "quantile_loss", "within_80"]]
        .mean()
    )
    sums = errors.groupby(["model", "destination"])[["miss", "miss_naive", "actual"]].sum()
    shares = sums[["miss", "miss_naive"]].div(sums.actual.where(sums.actual > 0), axis=0)
    typical = shares.groupby("model").median()
    scores = means.assign(
        typical_error=100 * typical.miss,
        naive_error=100 * typical.miss_naive,
        months=errors.groupby("model").size(),
    )
    return scores.iloc[np.lexsort([scores.typical_error, scores.index != ENSEMBLE])]


def verdict(rows: pd.DataFrame, scores: Mapping[str, float], horizon: int) -> str:
    """One sentence on the ensemble's scores."""
    ours = rows[rows.model == ENSEMBLE]
    origins, places = ours.origin.nunique(), ours.destination.nunique()
    where = f" for the typical one of {places:,} destinations" if places > 1 else ""
    return (
        f"Forecasting up to {horizon} month{'s' * (horizon > 1)} ahead from {origins} past "
        f"month{'s' * (origins > 1)} ({ours.origin.min():%Y-%m} to {ours.origin.max():%Y-%m}), "
        f"a month was {scores['typical_error']:.1f}% off{where}; repeating the year before was "
        f"{scores['naive_error']:.1f}% off. "
        f"The 80% range held {scores['within_80']:.0f}% of months."
    )
