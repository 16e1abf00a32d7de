"""The scale on which counts are modelled, and gap filling for models that need it."""

from dataclasses import dataclass
from typing import Self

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
        years = np.ma.masked_invalid(years)
        season = np.ma.median(years - years.mean(axis=1, keepdims=True), axis=0).filled(0)
    level = np.interp(steps, known, values[known] - season[known % 12])
    return np.where(np.isfinite(values), values, level + season[steps % 12])
