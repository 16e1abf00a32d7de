"""Combine the members' forecasts into the one that is published."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from models.history import History
from models.model import Forecast


@dataclass(frozen=True, eq=False)
class Trial:
    """The members' forecasts for one destination from one origin, live or in a backtest."""

    as_of: date
    history: History
    forecasts: dict[str, Forecast]  # by model; costly ones are absent from most backtests


@dataclass(frozen=True, eq=False)
class Combination:
    quantiles: np.ndarray
    weights: dict[str, np.ndarray]  # by model, then month; they add up to one


def combine(trials: Sequence[Trial]) -> list[Combination]:
    """One combination for each trial, from nothing that was learned after its date."""
    return [
        Combination(
            np.mean([forecast.quantiles for forecast in trial.forecasts.values()], axis=0),
            {
                model: np.full(trial.history.horizon, 1 / len(trial.forecasts))
                for model in trial.forecasts
            },
        )
        for trial in trials
    ]
