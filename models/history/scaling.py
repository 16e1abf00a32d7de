"""The scale on which counts are modelled, and gap filling for models that need it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from models.history.months import usual_season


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
    """A Box-Cox transform of counts, in units of their recent mean.

    Near that mean it behaves like a logarithm, but the quietest months do not dwarf all else.
    """

    unit: float

    # Chosen on the development series of docs/benchmarks.md.
    POWER: ClassVar[float] = 0.2
    OFFSET: ClassVar[float] = 0.02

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
    season = np.nan_to_num(usual_season(values)) * (len(known) >= 24)
    level = np.interp(steps, known, values[known] - season[known % 12])
    return np.where(np.isfinite(values), values, level + season[steps % 12])
