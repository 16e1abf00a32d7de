"""The benchmark that every other model must beat: each month as it was a year before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from models.history.snapshot import History, View
from models.model import Forecast, Model
from models.quantiles import normal_quantiles, tidy

UNTESTED_SPREAD = 0.5  # of the mean count, where no two months are a year apart


@dataclass(frozen=True)
class SeasonalNaive(Model):
    is_costly: ClassVar[bool] = False
    batch_size: ClassVar[int] = 512
    view: ClassVar[View] = View.RAW

    def objection(self, history: History) -> str | None:
        return None

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [Forecast(_quantiles(history)) for history in snapshot]


def _quantiles(history: History) -> np.ndarray:
    counts = history.visitors
    known = np.flatnonzero(np.isfinite(counts))
    latest = np.full(12, -1)
    np.maximum.at(latest, known % 12, known)
    latest[latest < 0] = known[-1]  # a month never counted takes the last count

    changes = counts[12:] - counts[:-12]
    changes = changes[np.isfinite(changes)]
    spread = (
        np.sqrt(np.mean(changes**2)) if len(changes) else UNTESTED_SPREAD * counts[known].mean()
    )
    targets = len(counts) + np.arange(history.horizon)
    sources = latest[targets % 12]
    years = np.ceil((targets - sources) / 12)
    return tidy(normal_quantiles(counts[sources], spread * np.sqrt(years)))
