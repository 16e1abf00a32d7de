"""Set each member's forecast beside plain yardsticks, and pull back what nothing explains.

The constants are judgements: wide enough that a sound forecast is seldom touched.
"""

import numpy as np

from models.history.months import each_year
from models.history.reading import PastReading
from models.history.snapshot import History
from models.quantiles import COLUMNS, MEDIAN

# In logs: how far a year's total may lie beyond every yardstick, and how that grows each year.
TOLERANCE, YEARLY_TOLERANCE = 0.2, 0.1
MONTH_TOLERANCE = 3.0  # times the reading's own range, for any one month
ELASTICITY = 1.5  # how much further than a signal the counts may move
LOW, HIGH = COLUMNS.index("q05"), COLUMNS.index("q95")


class Yardsticks:
    """The last twelve months, the latest months' level, and the reading's own forecast."""

    def __init__(self, history: History, reading: PastReading) -> None:
        self.own, self.years = reading.quantiles, np.arange(history.horizon) // 12
        plain, counts = [reading.outlook.usual_quantiles[:, MEDIAN]], reading.usual_counts
        if len(counts) >= 15:
            last_year = each_year(counts[-12:], history.horizon)
            plain += [last_year, last_year * counts[-3:].sum() / counts[-15:-12].sum()]
        totals = np.array([self._totals(p * reading.outlook.factors[:, MEDIAN]) for p in plain])
        reach = np.exp(TOLERANCE + YEARLY_TOLERANCE * np.unique(self.years))
        # A doubt of the reading's own, or a signal that has moved, is a known cause.
        self.causes = _signal_moves(history, self.years) ** ELASTICITY
        doubts = reading.outlook.usual_quantiles[:, [MEDIAN]] * reading.outlook.factors
        low, high = self._totals(doubts[:, 2]), self._totals(doubts[:, -3])
        self.lowest = np.minimum(totals.min(axis=0), low) / reach / self.causes
        self.highest = np.maximum(totals.max(axis=0), high) * reach * self.causes

    def held(self, quantiles: np.ndarray) -> np.ndarray:
        """The quantiles, scaled just enough to bring each month and each year within reach."""
        median, reach = quantiles[:, MEDIAN], MONTH_TOLERANCE * self.causes[self.years]
        months = median.clip(self.own[:, LOW] / reach, self.own[:, HIGH] * reach)
        totals = self._totals(months)
        months *= _ratio(totals.clip(self.lowest, self.highest), totals)[self.years]
        # A member that gives zero has no range to scale, and takes the reading's.
        shape = np.where((median > 0)[:, None] | (months == 0)[:, None], quantiles, self.own)
        scaled = shape * _ratio(months, shape[:, MEDIAN])[:, None]
        return scaled.clip(max=(np.maximum(self.own[:, HIGH], months) * reach)[:, None]) * (
            self.own > 0
        )

    def _totals(self, months: np.ndarray) -> np.ndarray:
        return np.bincount(self.years, months)


def _ratio(wanted: np.ndarray, given: np.ndarray) -> np.ndarray:
    return np.divide(wanted, given, out=np.ones(len(given)), where=given > 0)


def _signal_moves(history: History, years: np.ndarray) -> np.ndarray:
    """By year ahead: the largest factor by which a signal known ahead differs from last year."""
    counted, largest = len(history.visitors), np.ones(years[-1] + 1)
    for values in history.signals.values() if counted >= 12 else ():
        ahead, before = values[counted:], each_year(values[counted - 12 : counted], len(years))
        is_known = (ahead >= 0) & (before >= 0)
        if is_known.any():
            now, then = (np.bincount(years, np.where(is_known, v, 0)) for v in (ahead, before))
            moves = np.abs(np.log(_ratio(now, then).clip(0.01, 100)))
            largest = np.maximum(
                largest, np.exp(moves * np.bincount(years, is_known) / np.bincount(years))
            )
    return np.maximum.accumulate(largest)
