"""The scale on which counts are modelled, and gap filling for models that need it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np


@dataclass(frozen=True)
class LogScale:
    """Logarithms, offset so that a month of zero is a low value and not an infinite one."""

    offset: float

    @classmethod
    def of(cls, counts: np.ndarray) -> Self:
        return cls(0.02 * float(np.nanmean(counts)) or 1.0)

    def forward(self, counts: np.ndarray) -> np.ndarray:
        return np.log(counts + self.offset)

    def back(self, logs: np.ndarray) -> np.ndarray:
        return np.exp(logs) - self.offset


@dataclass(frozen=True)
class RootScale:
    """Fourth roots of counts in units of their recent mean.

    Near that mean it behaves like a logarithm, but a collapse does not dwarf all else.
    """

    unit: float

    POWER: ClassVar[float] = 0.25
    OFFSET: ClassVar[float] = 0.1

    @classmethod
    def of(cls, counts: np.ndarray) -> Self:
        known = counts[np.isfinite(counts)]
        return cls(float(known[-60:].mean() or known.mean()) or 1.0)

    def forward(self, counts: np.ndarray) -> np.ndarray:
        return ((counts / self.unit + self.OFFSET) ** self.POWER - 1) / self.POWER

    def back(self, roots: np.ndarray) -> np.ndarray:
        shares = (1 + self.POWER * roots).clip(min=0) ** (1 / self.POWER) - self.OFFSET
        return self.unit * shares.clip(min=0)


def filled(values: np.ndarray) -> np.ndarray:
    """Replace each unknown month by the usual season plus the nearest known levels.

    Past the last known month this is a plain forecast, so it uses nothing from the future.
    """
    known = np.flatnonzero(np.isfinite(values))
    if len(known) == len(values):
        return values
    steps = np.arange(len(values))
    season = np.zeros(12)
    if len(known) >= 24:
        years = np.pad(values, (0, -len(values) % 12), constant_values=np.nan).reshape(-1, 12)
        is_known = np.isfinite(years)
        years -= (np.nansum(years, axis=1) / is_known.sum(axis=1).clip(min=1))[:, None]
        # The median of each month's known values; NumPy's own take ten times as long.
        counts, ordered = is_known.sum(axis=0), np.sort(years, axis=0)
        middle = ordered[[(counts - 1) // 2, counts // 2], np.arange(12)]
        season = np.nan_to_num(middle.mean(axis=0))
    level = np.interp(steps, known, values[known] - season[known % 12])
    return np.where(np.isfinite(values), values, level + season[steps % 12])
