"""A history as the ARIMA family, SVR and the small networks model it, and the way back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.months import each_year, usual_season
from models.history.scaling import LogScale
from models.history.signals import chosen_signals, regressors
from models.history.snapshot import History
from models.model import Explanation, Forecast
from models.quantiles import normal_quantiles, tidy

# All are judgements.
FEWEST_MONTHS = 24
SEASON_YEARS = 7
FEWEST_ERRORS = 12  # to measure a deviation from
LEAST_DEVIATION = 0.005
MEDIAN_CEILING, QUANTILE_CEILING = 3, 10  # times the record month


class Signal(NamedTuple):
    values: np.ndarray  # gap-free, through the horizon
    is_known: np.ndarray  # elsewhere the value is an estimate
    delay: int  # months between a value and the count that it is set beside


@dataclass(frozen=True, eq=False)
class Series:
    """The usual path and its signals, in logs."""

    months: pd.PeriodIndex  # the counted ones, then the horizon
    scale: LogScale
    logs: np.ndarray  # NaN where unknown
    is_ordinary: np.ndarray  # elsewhere the count is the reading's estimate
    signals: dict[str, Signal]

    @classmethod
    def of(cls, history: History) -> Self:
        scale = LogScale.of(history.visitors)
        logs = scale.forward(history.visitors)
        known, signals = chosen_signals(history), {}
        for name, values in regressors(history).items():
            is_known = np.isfinite(known[name])
            # A signal that is not ahead of the counts can only lead them.
            delay = 0 if is_known[len(logs) :].any() else 1
            source = (np.arange(len(values)) - delay).clip(min=0)
            signals[name] = Signal(values[source], is_known[source], delay)
        return cls(history.months, scale, logs, history.is_ordinary, signals)

    @property
    def counted(self) -> int:
        return len(self.logs)

    @property
    def horizon(self) -> int:
        return len(self.months) - self.counted

    @cached_property
    def season(self) -> np.ndarray:
        return self.season_of(self.logs)

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The log counts without their season."""
        return self.logs - self.season[: self.counted]

    def adjusted_signal(self, name: str) -> np.ndarray:
        """A signal without its season, NaN where it is unknown."""
        values = np.where(self.signals[name].is_known, self.signals[name].values, np.nan)
        return values - self.season_of(values[: self.counted])

    def season_of(self, values: np.ndarray) -> np.ndarray:
        """Each calendar month's usual distance from the yearly mean, through the horizon."""
        ordinary = np.where(self.is_ordinary, values, np.nan)
        ordinary[: -12 * SEASON_YEARS] = np.nan
        pattern = np.nan_to_num(
            usual_season(ordinary if np.isfinite(ordinary).sum() >= FEWEST_MONTHS else values)
        )
        return each_year(pattern, len(self.months))

    def deviations(self, residuals: np.ndarray) -> np.ndarray:
        """By horizon: a model's one-step error, widened as far as the level has wandered."""
        residuals = residuals[np.isfinite(residuals)]
        usual = deviation(residuals)
        volatility = max(1.0, deviation(residuals[-FEWEST_ERRORS:]) / usual)
        drift = wander(self.adjusted, self.horizon)
        # The eleven free terms of the season were fitted to the same months.
        optimism = 1 + 11 / np.clip(len(residuals), FEWEST_MONTHS, 12 * SEASON_YEARS)
        return optimism * np.sqrt((volatility * usual) ** 2 + drift**2 - drift[0] ** 2)

    def to_forecast(
        self, centre: np.ndarray, spread: np.ndarray, explanations: tuple[Explanation, ...] = ()
    ) -> Forecast:
        """From a normal distribution of log counts to visitors, within sight of the record."""
        record = np.nanmax(self.logs)
        centre = centre.clip(np.log(self.scale.offset), record + np.log(MEDIAN_CEILING))
        logs = normal_quantiles(centre, spread).clip(max=record + np.log(QUANTILE_CEILING))
        return Forecast(tidy(self.scale.back(logs)), explanations)


def deviation(errors: np.ndarray) -> float:
    """That of the normal distribution whose middle 80% is as wide. Shocks hardly move it."""
    sizes = np.abs(errors[np.isfinite(errors)])
    return max(float(np.quantile(sizes, 0.8)) / 1.2816 if len(sizes) else 0, LEAST_DEVIATION)


def wander(values: np.ndarray, horizon: int) -> np.ndarray:
    """How far the values move in one month, in two and so on; past the evidence, as a walk."""
    sizes = [deviation(np.diff(values))]
    for months in range(2, horizon + 1):
        moves = values[months:] - values[:-months]
        if np.isfinite(moves).sum() >= FEWEST_ERRORS:
            sizes.append(deviation(moves))
        else:
            sizes.append(sizes[-1] * np.sqrt(months / (months - 1)))
    return np.maximum.accumulate(sizes)
