"""NeuralProphet as the cave paper sets it: trend, yearly season, an AR network, lagged Trends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from models.forecasters.log_series import Series, deviation
from models.forecasters.neuralprophet.settings import ProphetSettings
from models.history.features import SignalKind
from models.history.snapshot import History
from models.model import Explanation, Forecast

if TYPE_CHECKING:
    from models.forecasters.neuralprophet.fit import Fit

SEEDS = {"full": 3, "small": 1}  # a network this small depends on its start, so fits are averaged
TREND_DAMPING = 0.95  # of the slope, each month; a judgement


@dataclass(frozen=True)
class NeuralProphet(ProphetSettings):
    uses_signals: ClassVar[bool] = True

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [self._forecast(Series.of(history)) for history in snapshot]

    def _forecast(self, series: Series) -> Forecast:
        from models.forecasters.neuralprophet.fit import fit_prophet

        counted = series.counted
        mean, unit = np.nanmean(series.logs), deviation(series.logs - np.nanmean(series.logs))
        steps, known = np.arange(counted), np.flatnonzero(np.isfinite(series.logs))
        logs = np.interp(steps, known, series.adjusted[known]) + series.season[:counted]
        target, keywords = (logs - mean) / unit, _keywords(series)
        seeds = SEEDS[self.budget] if self.training == "fast" else 1
        fits = [
            fit_prophet(self, series.months, target, keywords, self.seed * seeds + seed)
            for seed in range(seeds)
        ]
        trends = [_damped(fit.trend, counted) for fit in fits]
        paths = [self._path(f, t, target) for f, t in zip(fits, trends, strict=True)]
        fitted = mean + unit * np.mean(paths, axis=0)
        season = unit * np.mean([fit.season for fit in fits], axis=0)
        trend = unit * np.mean(trends, axis=0)
        trend += np.mean(logs - (trend + season)[:counted])  # the AR network's bias is level too
        explanations = (*_components(series, trend, season), *_lag_weights(series, keywords, fits))
        residuals = (series.logs - fitted[:counted])[self.lags :]
        return series.to_forecast(fitted[counted:], series.deviations(residuals), explanations)

    def _path(self, fit: "Fit", trend: np.ndarray, target: np.ndarray) -> np.ndarray:
        """One-step fits of the counted months, then forecasts fed back month by month."""
        baseline = trend + fit.season
        remainder = list(target - baseline[: len(target)])
        low, high = min(remainder), max(remainder)
        lagged = np.lib.stride_tricks.sliding_window_view(remainder[:-1], self.lags)
        fitted = fit.autoregression(lagged) + fit.keyword_effect[self.lags : len(target)]
        for month in range(len(target), len(baseline)):
            [echo] = fit.autoregression(np.array([remainder[-self.lags :]]))
            remainder.append(np.clip(echo + fit.keyword_effect[month], low, high))
        return baseline + np.concatenate([np.zeros(self.lags), fitted, remainder[len(target) :]])


def _keywords(series: Series) -> pd.DataFrame:
    """Search interest, standardised and without its season. Row n leads into month n + 1."""
    columns = {}
    for name in series.signals:
        if SignalKind.of(name) is SignalKind.TRENDS:
            values = series.adjusted_signal(name)
            values[: series.counted][np.isnan(series.logs)] = np.nan
            values = pd.Series(values).interpolate(limit_direction="both")
            past = values[: series.counted]
            if past.std() > 1e-6:
                columns[name] = ((values - past.mean()) / past.std()).shift(-1).ffill()
    return pd.DataFrame(columns, index=range(len(series.months)))


def _damped(trend: np.ndarray, counted: int) -> np.ndarray:
    rises = np.diff(trend[counted - 1 :]) * TREND_DAMPING ** np.arange(len(trend) - counted)
    return np.append(trend[:counted], trend[counted - 1] + rises.cumsum())


def _components(series: Series, trend: np.ndarray, season: np.ndarray) -> Iterator[Explanation]:
    """In visitors: the two add up to the forecast before lags and Trends."""
    level, seasonal = series.scale.back(trend), series.scale.back(trend + season)
    for term, values in {"trend": level, "seasonality": seasonal - level}.items():
        for month, value in zip(series.months, values, strict=True):
            yield Explanation("component", term, float(value), month)


def _lag_weights(
    series: Series, keywords: pd.DataFrame, fits: list["Fit"]
) -> Iterator[Explanation]:
    first_lags = {"visitors": 1} | {name: series.signals[name].delay for name in keywords}
    for name, first in first_lags.items():
        weights = np.mean([fit.lag_weights[name] for fit in fits], axis=0)
        for lag, weight in enumerate(weights[::-1], first):
            yield Explanation("lag_weight", f"{name} lag {lag}", float(weight))
