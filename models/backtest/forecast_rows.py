"""Forecasts as long tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from models.backtest.ensemble import Combination
from models.backtest.plan import BacktestPlan, Trial
from models.history.snapshot import History
from models.quantiles import COLUMNS, MEDIAN

ENSEMBLE = "ensemble"


def forecast_table(
    trials: Sequence[Trial], quantiles: Sequence[np.ndarray], **labels: Sequence[object]
) -> pd.DataFrame:
    """A row for each month of each block of quantiles, with its trial's keys and labels."""
    lengths = [len(block) for block in quantiles]
    origin = np.repeat([trial.history.origin.ordinal for trial in trials], lengths).astype(int)
    horizon = np.arange(len(origin)) - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
    values = np.concatenate([np.empty((0, len(COLUMNS))), *quantiles])
    labels = {"destination": [trial.history.profile.key for trial in trials], **labels}
    return pd.DataFrame(
        {name: pd.Series(label).repeat(lengths).to_numpy() for name, label in labels.items()}
        | {
            "origin": origin.astype("datetime64[M]").astype("datetime64[s]"),
            "month": (origin + horizon).astype("datetime64[M]").astype("datetime64[s]"),
            "horizon": horizon,
            "forecast": values[:, MEDIAN],
        }
        | dict(zip(COLUMNS, values.T, strict=True))
    )


def member_table(combinations: Mapping[Trial, Combination], live: Sequence[Trial]) -> pd.DataFrame:
    members = [(trial, model) for trial in live for model in trial.forecasts]
    return forecast_table(
        [trial for trial, _ in members],
        [trial.forecasts[model].quantiles for trial, model in members],
        model=[model for _, model in members],
    ).assign(weight=np.concatenate([combinations[t].weights[model] for t, model in members]))


def backtest_table(
    combinations: Mapping[Trial, Combination], plans: Sequence[BacktestPlan]
) -> pd.DataFrame:
    """Every member's and the ensemble's past forecasts, for the months counted since."""
    rows = []
    for plan in plans:
        for trial in plan.trials[:-1]:
            elapsed = plan.live.history.origin.ordinal - trial.history.origin.ordinal
            blocks = {model: forecast.quantiles for model, forecast in trial.forecasts.items()}
            if trial in combinations:
                blocks[ENSEMBLE] = combinations[trial].quantiles
            scale = seasonal_error(trial.history)
            rows += [(trial, block[:elapsed], model, scale) for model, block in blocks.items()]
    trials, counted, models, scales = zip(*rows, strict=True) if rows else [()] * 4
    as_of = [np.datetime64(trial.as_of, "s") for trial in trials]
    return forecast_table(trials, counted, model=models, as_of=as_of, seasonal_error=scales)


def seasonal_error(history: History) -> float:
    """The mean absolute change over twelve months, which scales MASE. NaN where there is none."""
    counts = history.visitors[(history.visitors > 0).argmax() :]
    changes = np.abs(counts[12:] - counts[:-12])
    changes = changes[np.isfinite(changes)]
    return float(changes.mean()) if changes.any() else np.nan
