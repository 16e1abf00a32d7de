"""What SVR, the BPNN and the LSTM share: next month's change, learned from the last few."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.forecasters.log_series import Series, deviation
from models.history.snapshot import History
from models.model import Forecast, Model

Predictor = Callable[[np.ndarray], np.ndarray]  # from windows (sample, lag, input) to changes

# Both are judgements.
DAMPING = 0.93  # of each further month's change, so that feeding forecasts back cannot run away
LEVEL_MONTHS = 12


@dataclass(frozen=True)
class LaggedModel(Model):
    lags: int = 3

    uses_signals: ClassVar[bool] = True

    @abstractmethod
    def choices(self) -> dict[str, tuple[Any, ...]]:
        """The values to try for each open setting. The first serves an untuned model."""

    @abstractmethod
    def fit(self, windows: np.ndarray, changes: np.ndarray) -> Predictor:
        """Called with no setting left open."""

    def tune(self, history: History) -> Self:
        """Grid search, on the one-step error over the latest quarter of the months."""
        windows, changes = _Samples(Series.of(history), self.lags).known()
        split = len(changes) - len(changes) // 4

        def error(candidate: Self) -> float:
            predict = candidate.fit(windows[:split], changes[:split])
            return float(np.abs(predict(windows[split:]) - changes[split:]).mean())

        candidates = self._candidates()
        return min(candidates, key=error) if len(candidates) > 1 else candidates[0]

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [self._candidates()[0]._forecast(Series.of(history)) for history in snapshot]

    def _candidates(self) -> list[Self]:
        grid = {name: v for name, v in self.choices().items() if getattr(self, name) is None}
        return [replace(self, **dict(zip(grid, v, strict=True))) for v in product(*grid.values())]

    def _forecast(self, series: Series) -> Forecast:
        samples = _Samples(series, self.lags)
        windows, changes = samples.known()
        predict = self.fit(windows, changes)
        path = samples.path
        for step in range(series.horizon):
            change = predict(samples.windows(path)[-1:]).clip(changes.min(), changes.max())
            damping = DAMPING ** max(0, step - samples.months_informed)
            path = np.append(path, path[-1] + damping * samples.unsquashed(change))
        residuals = samples.unsquashed(changes) - samples.unsquashed(predict(windows))
        centre = (path + series.season)[series.counted :]
        return series.to_forecast(centre, series.deviations(residuals))


class _Samples:
    """Seasonally adjusted changes, in usual changes, squashed so that no shock rules the fit."""

    def __init__(self, series: Series, lags: int) -> None:
        self.lags = lags
        self.is_counted = np.isfinite(series.adjusted)
        counted = np.flatnonzero(self.is_counted)
        self.path = np.interp(np.arange(series.counted), counted, series.adjusted[counted])
        self.unit = deviation(np.diff(series.adjusted))
        self.signals = []
        for name in series.signals:
            moves = np.diff(series.adjusted_signal(name))  # the nth leads into month n + 1
            unit = max(deviation(moves), float(np.std(np.nan_to_num(moves))))
            self.signals.append(np.arcsinh(np.nan_to_num(moves) / unit))
        ahead = [signal.is_known[series.counted :].sum() for signal in series.signals.values()]
        self.months_informed = max(ahead, default=0)

    def windows(self, path: np.ndarray) -> np.ndarray:
        """The nth holds what is known of month n + 1, the oldest lag first."""
        padded = np.pad(path, (LEVEL_MONTHS - 1, 0), mode="edge")
        level = np.median(sliding_window_view(padded, LEVEL_MONTHS), axis=1)
        own = np.arcsinh(np.array([np.diff(path, prepend=path[0]), path - level]) / self.unit)
        inputs = np.column_stack([*own, *(moves[: len(path)] for moves in self.signals)])
        inputs = np.pad(inputs, ((self.lags - 1, 0), (0, 0)))
        return sliding_window_view(inputs, self.lags, axis=0).transpose(0, 2, 1)

    def known(self) -> tuple[np.ndarray, np.ndarray]:
        """The window before each counted month, and the change that followed."""
        changes = np.arcsinh(np.diff(self.path) / self.unit)
        return self.windows(self.path[:-1])[self.is_counted[1:]], changes[self.is_counted[1:]]

    def unsquashed(self, changes: np.ndarray) -> np.ndarray:
        return np.sinh(changes) * self.unit
