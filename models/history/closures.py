"""What the months without visitors mean, and the chance that each month ahead has none.

An empty month may be part of the season, a closure, or chance at a site with few visitors. The
constants are judgements, checked on the closures of US parks and UK museums.
"""

from dataclasses import dataclass, replace

import numpy as np

from models.history.months import PANDEMIC, by_year, each_year, run_lengths
from models.history.snapshot import History

LONG_CLOSURE = 12  # months; it is no season, however often it covers the same month
# The chance that a calendar month is shut every year at first, begins to be, and ceases to be.
SHUT_AT_FIRST, SHUTS, REOPENS = 0.05, 0.001, 0.02
# The chance that a month of the open season is empty all the same.
EMPTY_BY_ACCIDENT = 0.01
EMPTY_WHEN_DECLARED, EMPTY_IN_PANDEMIC = 0.03, 0.5
LONE_BLANK, BLANK_IN_A_RUN = 0.3, 0.04
FEWEST_ACCIDENTS = 3  # separate runs of zeros, beyond which they are a habit of the site
# A run of this many final zeros is as likely a closure as a slip or a placeholder.
DOUBTFUL_ZEROS = 3
REOPENING_RATE = 0.35  # the exponent of a closure's Pareto duration: the longer shut, the longer
CONFIRMED = 0.97  # the chance that a closure goes on, once the user says that it is the new state


@dataclass(frozen=True, eq=False)
class Closures:
    """Arrays are over the counted months, unless they say otherwise."""

    is_seasonal: np.ndarray  # empty, as that month is every year
    is_closed: np.ndarray  # for a spell, declared or not
    is_declared: np.ndarray
    shut_yearly: np.ndarray  # the chance, for each of the twelve months after the counts
    open_zeros: int  # how many undeclared zeros the counts end with
    zero_chance: np.ndarray  # by month ahead


def with_shut_months_at_zero(history: History) -> History:
    """A month without a row counts 0 if it is declared closed, or is shut every year."""
    is_blank, is_open = np.isnan(history.visitors), np.logical_or.accumulate(history.visitors > 0)
    if not (is_blank & is_open).any():
        return history
    is_declared = history.is_among(history.profile.closed)[: len(is_blank)]
    history = replace(history, visitors=np.where(is_blank & is_declared, 0, history.visitors))
    opening = int(is_open.argmax())
    is_seasonal = np.pad(read_closures(history.without_first(opening)).is_seasonal, (opening, 0))
    steps = np.flatnonzero(is_seasonal & is_blank & ~is_declared)
    history.visitors[steps] = 0
    return replace(history, blanks=tuple(history.start + int(step) for step in steps))


def read_closures(history: History) -> Closures:
    """The history must begin with the site's first visitors."""
    counts, profile = history.as_reported, history.profile
    declared, planned = np.split(history.is_among(profile.closed), [len(counts)])
    is_zero = counts == 0
    is_empty = is_zero | np.isnan(counts)
    is_long = run_lengths(is_empty) >= LONG_CLOSURE

    # Which zeros are seasonal depends on how common accidents are, and that on which are seasonal.
    accident_rate = 0.0
    for _ in range(3):
        if_open = _chance_if_open(history, is_zero, accident_rate)
        yearly = _shut_by_year(by_year(np.where(is_long, np.nan, is_empty)), by_year(if_open))
        is_seasonal = is_empty & ~is_long & (yearly.ravel()[-len(counts) :] > 0.5)
        is_accident = is_zero & ~is_seasonal & ~is_long & ~declared & ~history.is_in(PANDEMIC)
        accident_rate = _accident_rate(is_accident, np.isfinite(counts) & ~is_seasonal & ~is_long)
    shut_yearly = yearly[-1] * (1 - REOPENS / 2)

    # Where zeros are common, a run of them is a closure only if chance would hardly give it.
    is_spell = is_zero & ~is_seasonal
    by_chance = accident_rate ** run_lengths(is_spell).clip(min=1)
    is_closed = (
        is_spell & (by_chance < EMPTY_BY_ACCIDENT / (1 + len(counts) * accident_rate))
        | declared & ~is_seasonal
    )
    is_explained = declared | history.is_among(profile.disrupted)[: len(counts)]
    since_visitors = slice(np.flatnonzero(counts > 0)[-1] + 1, None)
    open_zeros = int((is_closed & ~is_explained)[since_visitors].sum())

    still_closed = _still_closed(open_zeros, history.horizon)
    if open_zeros and history.origin in profile.undisrupted:
        still_closed[:] = CONFIRMED
    is_open = (
        (1 - each_year(shut_yearly, history.horizon)) * (1 - accident_rate) * (1 - still_closed)
    )
    return Closures(
        is_seasonal, is_closed, declared, shut_yearly, open_zeros, 1 - is_open * ~planned
    )


def _chance_if_open(history: History, is_zero: np.ndarray, accident_rate: float) -> np.ndarray:
    """Of each month's being empty, had it been in the open season."""
    is_declared = history.is_among(history.profile.closed)[: len(is_zero)]
    zero = np.select(
        [history.is_in(PANDEMIC), is_declared],
        [EMPTY_IN_PANDEMIC, EMPTY_WHEN_DECLARED],
        EMPTY_BY_ACCIDENT,
    )
    is_blank = np.isnan(history.as_reported)
    blank = np.where(run_lengths(is_blank | is_zero) > 1, BLANK_IN_A_RUN, LONE_BLANK)
    # One year's seasonal zeros would look like accidents, so the first guess is taken from all.
    rate = max(accident_rate, _scattered_share(is_zero))
    return np.where(is_zero, zero.clip(min=rate), blank)


def _scattered_share(is_zero: np.ndarray) -> float:
    """The share of zeros in the calendar months that have the fewest, apart from long closures."""
    years = by_year(is_zero & (run_lengths(is_zero) < LONG_CLOSURE))
    shares = np.nansum(years, axis=0) / len(years)
    return float(np.median(shares) * (shares > 0).mean() ** 4)


def _shut_by_year(is_empty: np.ndarray, if_open: np.ndarray) -> np.ndarray:
    """The chance that each month of each year was shut for the season: a two-state Markov chain."""
    moves = np.array([[1 - SHUTS, SHUTS], [REOPENS, 1 - REOPENS]])
    evidence = np.stack([np.where(is_empty == 1, if_open, 1), is_empty != 0], axis=-1)
    forward, belief = [], np.array([1 - SHUT_AT_FIRST, SHUT_AT_FIRST])
    for year in evidence:
        belief = belief * year
        forward.append(belief / belief.sum(axis=1, keepdims=True))
        belief = forward[-1] @ moves
    backward = [np.ones((12, 2))]
    for year in evidence[:0:-1]:
        later = (backward[-1] * year) @ moves.T
        backward.append(later / later.sum(axis=1, keepdims=True))
    both = np.array(forward) * backward[::-1]
    return both[..., 1] / both.sum(axis=-1)


def _accident_rate(is_accident: np.ndarray, is_counted: np.ndarray) -> float:
    """The recent share of months that are empty by chance. A few closures do not make a rate."""
    runs = int((is_accident & ~np.append(False, is_accident[:-1])).sum())
    if runs <= FEWEST_ACCIDENTS:
        return 0.0
    weights = 0.5 ** (np.arange(len(is_accident))[::-1] / 36)
    return float(weights @ is_accident / (weights @ is_counted)) * (
        1 - (FEWEST_ACCIDENTS / runs) ** 2
    )


def _still_closed(months: int, horizon: int) -> np.ndarray:
    is_real = months / (months + DOUBTFUL_ZEROS)
    return is_real * (months / (months + np.arange(1, horizon + 1))) ** REOPENING_RATE
