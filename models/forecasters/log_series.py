"""A history as the ARIMA family, SVR and the small networks model it, and the way back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.disruptions import disrupted_months, last_spell, open_counts
from models.history.scaling import LogScale, filled
from models.history.signals import chosen_signals, regressors
from models.history.snapshot import History
from models.model import Explanation, Forecast
from models.quantiles import normal_quantiles, tidy

MONTHS_KEPT = 180  # older counts cost time and say little about next year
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
    """Log counts and signals. Closures and finished disruptions are set aside as unknown."""

    months: pd.PeriodIndex  # the counted ones, then the horizon
    scale: LogScale
    logs: np.ndarray  # NaN where unknown
    is_ordinary: np.ndarray  # counted, and neither closed nor disrupted
    signals: dict[str, Signal]

    @classmethod
    def of(cls, history: History) -> Self:
        scale = LogScale.of(history.visitors)
        logs = scale.forward(history.visitors)
        is_ordinary, is_kept = _ordinary_and_kept(history)
        first = np.flatnonzero(is_kept)[-MONTHS_KEPT:][0]
        known, signals = chosen_signals(history), {}
        for name, values in regressors(history).items():
            is_known = np.isfinite(known[name])
            # A signal that is not ahead of the counts can only lead them.
            delay = 0 if is_known[len(logs) :].any() else 1
            source = (np.arange(first, len(values)) - delay).clip(min=0)
            signals[name] = Signal(values[source], is_known[source], delay)
        logs = np.where(is_kept, logs, np.nan)
        return cls(history.months[first:], scale, logs[first:], is_ordinary[first:], signals)

    @property
    def counted(self) -> int:
        return len(self.logs)

    @property
    def horizon(self) -> int:
        return len(self.months) - self.counted

    @property
    def is_disrupted(self) -> bool:
        """Whether the latest count is."""
        return not self.is_ordinary[np.isfinite(self.logs)][-1]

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
        pattern = np.zeros(12)
        if np.isfinite(ordinary).sum() >= FEWEST_MONTHS:
            year = pd.Series(filled(ordinary)).rolling(12, center=True).mean()
            distance = ordinary - year.rolling(2).mean().shift(-1).bfill().ffill().to_numpy()
            pattern = np.array([_trimmed_mean(distance[month::12]) for month in range(12)])
        return np.resize(pattern - pattern.mean(), len(self.months))

    def deviations(self, residuals: np.ndarray) -> np.ndarray:
        """By horizon: a model's one-step error, widened as far as the level has wandered."""
        residuals = residuals[np.isfinite(residuals)]
        usual = deviation(residuals)
        unrest = max(1.0, deviation(residuals[-FEWEST_ERRORS:]) / usual)
        drift = wander(self.adjusted, self.horizon)
        # The eleven free terms of the season were fitted to the same months.
        optimism = 1 + 11 / np.clip(len(residuals), FEWEST_MONTHS, 12 * SEASON_YEARS)
        return optimism * np.sqrt((unrest * usual) ** 2 + drift**2 - drift[0] ** 2)

    def to_forecast(
        self, centre: np.ndarray, spread: np.ndarray, explanations: tuple[Explanation, ...] = ()
    ) -> Forecast:
        """From a normal distribution of log counts to visitors, within sight of the record."""
        record = np.nanmax(self.logs)
        if self.is_disrupted:  # the speed of a rebound is no reason to expect a new record
            centre = np.minimum(centre, np.nanmax(self.adjusted) + self.season[self.counted :])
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


def _trimmed_mean(values: np.ndarray) -> float:
    recent = np.sort(values[np.isfinite(values)][-SEASON_YEARS:])
    middle = recent[1:-1] if len(recent) > 3 else recent
    return float(middle.mean()) if len(middle) else 0.0


def _ordinary_and_kept(history: History) -> tuple[np.ndarray, np.ndarray]:
    """A disruption that is still going on is kept: the forecast has to start from it."""
    is_open = np.isfinite(open_counts(history))
    is_ordinary = is_open & ~disrupted_months(history)
    is_ongoing = last_spell(~is_ordinary)
    is_kept = is_ordinary | (is_open & is_ongoing)
    if is_kept.sum() < FEWEST_MONTHS:
        return is_ordinary, np.isfinite(history.visitors)
    return is_ordinary, is_kept
