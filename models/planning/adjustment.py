"""Apply the events still to come to a forecast that the models made without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from models.history.archive import Archive
from models.history.events import Event, effect_of, with_sizes
from models.history.snapshot import History
from models.planning.paths import PATHS, sample_paths
from models.planning.totals import Outlook
from models.quantiles import MEDIAN, NORMAL_SCORES

# A judgement: 8 times in 10, an event turns out between half and one and a half times its size.
SIZE_ERROR = 0.4  # the standard error of an effect, as a share of it


@dataclass(frozen=True, eq=False)
class Adjusted:
    """A forecast with its events. Arrays are by month after the origin."""

    history: History  # with the counts as they were reported
    events: Sequence[Event]  # those that have a size
    model_medians: np.ndarray
    factor: np.ndarray  # by which the events multiply them
    quantiles: np.ndarray
    loadings: dict[str, np.ndarray]  # by event; see sample_paths

    @classmethod
    def on(cls, archive: Archive, key: str, as_of: date, quantiles: np.ndarray) -> Self:
        """Apply the events that were known on that day."""
        history = archive.as_reported(key, as_of, len(quantiles))
        assert history is not None
        return cls.of(history, with_sizes(history, archive.events_on(key, as_of)), quantiles)

    @classmethod
    def of(cls, history: History, events: Sequence[Event], quantiles: np.ndarray) -> Self:
        first, length = history.origin.ordinal + 1, len(quantiles)
        medians = quantiles[:, MEDIAN]
        if not events:
            return cls(history, events, medians, np.ones(length), quantiles, {})
        is_open = ~np.isin(first + np.arange(length), [m.ordinal for m in history.profile.closed])
        factor, added = effect_of(events, first, length)
        moved = (quantiles * factor[:, None] + (added * is_open)[:, None]).clip(min=0)
        middle = moved[:, [MEDIAN]]
        errors = {
            e.key: _error(e, first, medians, middle[:, 0]) for e in events if not e.is_assumed
        }
        variance = sum((error**2 for error in errors.values()), np.zeros(length))
        reach = np.sqrt((moved - middle) ** 2 + variance[:, None] * NORMAL_SCORES**2)
        widened = (middle + np.sign(NORMAL_SCORES) * reach).clip(min=0)
        deviation = (reach[:, 0] + reach[:, -1]) / np.ptp(NORMAL_SCORES)
        loadings = {
            key: error / np.where(deviation > 0, deviation, 1) for key, error in errors.items()
        }
        quantiles = np.where(variance[:, None] > 0, widened, moved)
        return cls(history, events, medians, factor, quantiles, loadings)

    @property
    def effect(self) -> np.ndarray:
        return self.quantiles[:, MEDIAN] - self.model_medians

    def outlook(self, common_share: float, paths: int = PATHS) -> Outlook:
        drawn = sample_paths(self.history, self.quantiles, common_share, self.loadings, paths)
        return Outlook.of(self.history, self.quantiles[:, MEDIAN], drawn)


def _error(event: Event, first: int, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The standard error of its effect. A closure has none, and counts settle a lasting one."""
    factor, added = effect_of([event], first, len(before))
    size = np.minimum(np.abs(before * (factor - 1) + added), after)
    months_counted = max(first - event.months[0].ordinal, 0) if event.is_lasting else 0
    return SIZE_ERROR * size / np.sqrt(1 + months_counted)
