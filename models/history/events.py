"""Events that people declare, and the counts as they would have been without them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.snapshot import History

# Judgements, checked on made-up series. A month is compared with the same month of other years.
YEARS_APART = sorted([*range(-10, 0), 1, 2], key=abs)
YEARS_COMPARED = 3
MONTHS_COMPARED = 12  # the nearest ordinary ones, which show how far the two years differ
FEWEST_COMPARED = 3
LEAST_ERROR = 0.01  # in logs
PLAUSIBLE = 2.0  # standard errors, within which a stated size is taken as true
MONTHS_LEARNED = 12  # of a lasting change; later ones are too far from the counts before it


@dataclass(frozen=True)
class Event:
    """With neither `change` nor `visitors`, its size is learned from its counted months."""

    key: str
    destinations: tuple[str, ...]
    months: tuple[pd.Period, ...]  # in order; of a lasting change, only the first
    is_lasting: bool = False
    change: float | None = None  # -0.4 is a fall of 40%
    visitors: float | None = None  # a month, over all of its destinations
    fades: bool = False  # in even steps over its months
    is_assumed: bool = False  # a scenario's, whose size is not in doubt
    known_from: date = date.min

    @property
    def is_sized(self) -> bool:
        return self.change is not None or self.visitors is not None

    def strength(self, first: int, length: int) -> np.ndarray:
        """From 0 to 1, for each of so many months from the ordinal `first`."""
        ordinals = first + np.arange(length)
        elapsed = ordinals - self.months[0].ordinal
        if self.is_lasting:
            return (elapsed >= 0).astype(float)
        is_on = np.isin(ordinals, [month.ordinal for month in self.months])
        return is_on * (1 - self.fades * elapsed / len(self.months))

    def known_on(self, as_of: date) -> Self | None:
        """Before it was known, only its months that had begun.

        A lasting change is then left out whole: taken out of the counts and not put back, it
        would be forecast to end.
        """
        if as_of >= self.known_from:
            return self
        begun = tuple(month for month in self.months if month <= pd.Period(as_of, "M"))
        return replace(self, months=begun) if begun and not self.is_lasting else None


class Effect(NamedTuple):
    """By month: visitors with the events are `factor` times those without, plus `added`."""

    factor: np.ndarray
    added: np.ndarray


def effect_of(events: Sequence[Event], first: int, length: int) -> Effect:
    factor, added = np.ones(length), np.zeros(length)
    for event in events:
        strength = event.strength(first, length)
        factor *= 1 + (event.change or 0) * strength
        added += (event.visitors or 0) * strength
    return Effect(factor, added * (factor > 0))


def with_sizes(history: History, events: Sequence[Event]) -> list[Event]:
    """The events that have a size, stated or learned from the history's reported counts."""
    sized = [event for event in events if event.is_sized]
    unsized = sorted((event for event in events if not event.is_sized), key=lambda e: e.months)
    for index, event in enumerate(unsized):
        counts = _removed(history, sized)
        steps = np.flatnonzero(_is_during(history, [event]) & (counts > 0))
        steps = steps[:MONTHS_LEARNED] if event.is_lasting else steps
        is_affected = _is_during(history, [*unsized[index:], *_passing(events)])
        usual, _ = _usual(counts, is_affected, steps)
        if (is_known := np.isfinite(usual)).any():
            change = counts[steps[is_known]].sum() / usual[is_known].sum() - 1
            sized.append(replace(event, change=float(change)))
    return sized


def without_events(history: History, events: Sequence[Event]) -> np.ndarray:
    """The counts as they would have been without the events.

    A passing event whose counts belie its size gives way to the usual path, or the mistake
    would be expected again. A lasting one is taken out as stated, since it is put back so.
    """
    events = with_sizes(history, events)
    counts = _removed(history, events)
    is_passing = _is_during(history, _passing(events))
    is_shut = effect_of(events, history.start.ordinal, len(counts)).factor == 0
    # Any other month without visitors is a closure, which is for the reading to explain.
    steps = np.flatnonzero(is_passing & np.where(is_shut, counts == 0, history.visitors > 0))
    usual, error = _usual(counts, is_passing, steps)
    gap = np.log((counts[steps] / usual).clip(min=1e-9))
    trust = (PLAUSIBLE * error / np.maximum(np.abs(gap), PLAUSIBLE * error)) ** 2
    estimate = np.where(trust == 1, counts[steps], usual * np.exp(trust * gap))
    counts[steps] = np.where(np.isfinite(usual), estimate, counts[steps])
    return counts


def _passing(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if not event.is_lasting]


def _is_during(history: History, events: Sequence[Event]) -> np.ndarray:
    first, length = history.start.ordinal, len(history.visitors)
    return sum((event.strength(first, length) for event in events), np.zeros(length)) > 0


def _removed(history: History, events: Sequence[Event]) -> np.ndarray:
    counts = history.visitors
    factor, added = effect_of(events, history.start.ordinal, len(counts))
    without = (counts - added).clip(min=0) / np.where(factor > 0, factor, 1)
    return np.where(counts > 0, without, counts)


def _usual(counts: np.ndarray, is_affected: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each step, what unaffected months suggest and its standard error in logs; or NaN."""
    logs = np.log(np.where(is_affected | ~(counts > 0), np.nan, counts))
    estimates = np.full((2, len(steps)), np.nan)
    for index, step in enumerate(steps):
        compared = (_from_year(logs, step, 12 * years) for years in YEARS_APART)
        if found := list(islice(filter(None, compared), YEARS_COMPARED)):
            values, errors = np.transpose(found)
            estimates[:, index] = np.exp(np.average(values, weights=errors**-2)), errors.min()
    return estimates


def _from_year(logs: np.ndarray, step: int, offset: int) -> tuple[float, float] | None:
    """The month `offset` away, moved by how far the months around the two differ."""
    if not 0 <= step + offset < len(logs) or np.isnan(logs[step + offset]):
        return None
    steps = np.arange(max(0, -offset), len(logs) - max(0, offset))
    steps = steps[np.isfinite(logs[steps] + logs[steps + offset])]
    nearest = steps[np.argsort(np.abs(steps - step), kind="stable")[:MONTHS_COMPARED]]
    if len(nearest) < FEWEST_COMPARED:
        return None
    differences = logs[nearest] - logs[nearest + offset]
    years_off = abs(nearest[0] - step) / 12
    error = max(differences.std(ddof=1), LEAST_ERROR) * np.sqrt(1 + years_off)
    return logs[step + offset] + np.median(differences[: MONTHS_COMPARED // 2]), error
