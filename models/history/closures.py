"""Tell a closure that is part of the season from one that is an exception."""

from dataclasses import replace

import numpy as np

from models.history.disruptions import by_year, is_shut_yearly, marked
from models.history.snapshot import History

LONG_CLOSURE = 12  # months; it is no season, however often it covers the same month


def with_closures(history: History, reported: np.ndarray) -> History:
    """Closed months count zero, and the profile keeps only the exceptions among them.

    `reported` says of each counted month whether its source called it closed.
    """
    counts = history.visitors
    if not (history.profile.closed or reported.any() or np.isnan(counts).any()):
        return history
    declared = marked(history, history.profile.closed)[: len(counts)]
    counts = np.where(np.isnan(counts) & (declared | _is_never_counted(counts)), 0.0, counts)

    is_empty = np.pad(counts == 0, 12)
    is_closed = declared | (reported & ~is_empty[:-24] & ~is_empty[24:])
    is_long = _is_in_long_spell(declared)
    is_closed &= is_long | ~_each_year(is_shut_yearly(np.where(is_long, np.nan, counts)), counts)
    past = (history.start + int(step) for step in np.flatnonzero(is_closed))
    planned = (month for month in history.profile.closed if month > history.origin)
    profile = replace(history.profile, closed=(*past, *planned))
    return replace(history, visitors=counts, profile=profile)


def _is_never_counted(counts: np.ndarray) -> np.ndarray:
    """A seasonal site often lists only its open months. Two years of that show which they are."""
    gaps = by_year(np.isnan(counts)) == 1
    return _each_year((gaps.sum(axis=0) >= 2) & np.isnan(by_year(counts)).all(axis=0), counts)


def _each_year(last_twelve: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return last_twelve[np.arange(-len(counts), 0) % 12]


def _is_in_long_spell(flags: np.ndarray) -> np.ndarray:
    spells = np.cumsum(~flags)
    return flags & (np.bincount(spells, flags)[spells] >= LONG_CLOSURE)
