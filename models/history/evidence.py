"""What the switching filter is given: the open months' counts, and how likely each event is."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.history.calendar_terms import calendar_terms, foreign_feast_terms
from models.history.closures import Closures
from models.history.months import (
    PANDEMIC,
    TRAVEL_STOPPED,
    UNSETTLED,
    each_year,
    rolling_median,
    run_lengths,
    usual_growth,
    usual_season,
)
from models.history.noise import Noise, measure_noise
from models.history.signals import usable_signals
from models.history.snapshot import History
from models.history.switching import DOWN, Evidence, Regime

# A month's odds of each event against an ordinary month, downwards and upwards. These and the rest
# were chosen on the development series of docs/benchmarks.md.
HAZARDS = {
    Regime.ORDINARY: (1.0, 1.0),
    Regime.ONE_OFF: (0.02, 0.02),
    Regime.STEP: (0.002, 0.002),
    Regime.SHOCK: (0.008, 0.002),
    Regime.SETTLING: (0.05, 0.05),
    Regime.REBOUND: (0.2, 0.2),
    Regime.RECOVERY: (0.005, 0.005),
}
IN_PANDEMIC = {Regime.STEP: 0.1, Regime.SHOCK: 3, Regime.SETTLING: 0.1}  # times those odds
KNOWN_SHOCK = 2.0  # the odds of a fall where travel is known to have stopped
PART_MONTH = 0.3  # the odds that a month beside a closure was open for only some of its days
PART_OPENING = 3  # a first month that the second exceeds this many times was not a whole one
AFTER_CLOSURE = 0.02  # the odds of a step or a shock at a reopening, for each month shut
CLOSED_DRIFT = 0.05  # how far the level wanders in a closed month, in logs
# Deviations of the season before any count, in logs: a smooth wave, and each month's own.
OWN_SEASON, BORROWED_SEASON = (0.5, 0.2), (0.08, 0.05)
FIRST_YEARS, SEASON_GUESS = 7, 1.5  # that give a guess at it, and its error over the noise
SEASON_CHANGE = 3.5  # times the noise, beyond which a repeated change is the season's


def evidence_of(history: History, closures: Closures) -> tuple[Evidence, np.ndarray]:
    """The evidence, and the effects of feasts and signals that it leaves out, horizon and all."""
    counts = history.visitors
    is_open = (counts > 0) & ~closures.is_declared
    logs = np.log(np.where(is_open if is_open.any() else counts > 0, counts, np.nan))
    # Until it has come round again, an opening month of a few days would pass for a low season.
    if 1 < len(logs) < 24 and logs[1] - logs[0] > np.log(PART_OPENING):
        logs[0] = np.nan
    noise = measure_noise(logs, _causes(history))
    logs -= noise.effects[: len(logs)]
    calm = np.where(history.is_in(UNSETTLED), np.nan, logs)
    evidence = Evidence(
        logs,
        noise.size**2,
        noise.relative,
        CLOSED_DRIFT**2 * closures.is_closed,
        _season_drift(calm, noise),
        _hazards(history, closures),
        usual_growth(calm[: 12 * FIRST_YEARS]),
        *_season_prior(history, calm, noise.size),
    )
    return evidence, noise.effects


def _causes(history: History) -> np.ndarray:
    """Feasts and the user's signals, by month."""
    when = history.profile.holiday_countries, history.start, len(history.visitors) + history.horizon
    terms = calendar_terms(*when) | foreign_feast_terms(*when)
    feasts = [days for name, days in terms.items() if name not in ("leap_day", "weekend")]
    # Only a signal's passing moves: a lasting one is a step, and a collapse stays a collapse.
    is_calm = np.pad(~history.is_in(PANDEMIC), (0, history.horizon), constant_values=True)
    signals = usable_signals(history).values()
    return np.array(feasts + [np.nan_to_num(v - rolling_median(v, 6)) * is_calm for v in signals])


def _hazards(history: History, closures: Closures) -> np.ndarray:
    counted = len(history.visitors)
    hazards = np.tile(np.transpose(list(HAZARDS.values())), (counted, 1, 1))
    is_struck = history.is_in(TRAVEL_STOPPED) | history.is_among(history.panel.shocks)[:counted]
    hazards[is_struck, DOWN, Regime.SHOCK] = KNOWN_SHOCK

    for regime, factor in IN_PANDEMIC.items():
        hazards[history.is_in(PANDEMIC), :, regime] *= factor

    shut_before = np.append(0, run_lengths(closures.is_closed)[:-1])
    is_beside = (shut_before > 0) | np.append(closures.is_closed[1:], False)
    hazards[is_beside, DOWN, Regime.ONE_OFF] = PART_MONTH
    for regime in (Regime.STEP, Regime.SHOCK):
        hazards[..., regime] += AFTER_CLOSURE * shut_before[:, None]

    is_passing = history.is_among(history.profile.disrupted)[:counted]
    hazards[is_passing] = np.isin(list(Regime), [Regime.ONE_OFF, Regime.SHOCK])
    hazards[run_lengths(is_passing) == 1, :, Regime.SHOCK] = 0
    is_lasting = history.is_among(history.profile.undisrupted)[:counted]
    hazards[is_lasting] = np.isin(list(Regime), [Regime.ORDINARY, Regime.STEP, Regime.SETTLING])
    hazards[is_lasting, :, Regime.ORDINARY] *= 0.1
    return hazards


def _season_drift(logs: np.ndarray, noise: Noise) -> np.ndarray:
    """Each month's variance of lasting change: how far it and the next year's left the last two.

    The filter cannot wait a year to see a change repeated, so it is told.
    """
    season = each_year(np.nan_to_num(usual_season(logs)), len(logs))
    shape, drift = logs - rolling_median(logs - season, 6), np.zeros(len(logs))
    for month in range(12):
        steps = month + 12 * np.flatnonzero(np.isfinite(shape[month::12]))
        if len(steps) >= 4:
            years = sliding_window_view(shape[steps], 4)
            before, after = np.sort(years[:, :2]), np.sort(years[:, 2:])
            drift[steps[2:-1]] = np.maximum(after[:, 0] - before[:, 1], before[:, 0] - after[:, 1])
    chance = (SEASON_CHANGE * noise.size) ** 2 * noise.relative[: len(logs)]
    return 4 * (drift.clip(min=0) ** 2 - chance).clip(min=0)


def _season_prior(
    history: History, logs: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Where the first years agree on a season, it guards against events in the very first."""
    apart = np.arange(12)[:, None] - np.arange(12)
    smooth = np.exp(-2 * np.sin(np.pi * apart / 12) ** 2)
    wave, own = BORROWED_SEASON if history.panel.season else OWN_SEASON
    mean = np.roll(history.panel.season or np.zeros(12), -history.origin.month)
    covariance = wave**2 * (smooth - smooth.mean()) + own**2 * np.eye(12)

    early = logs[: 12 * FIRST_YEARS]
    years = np.bincount(np.flatnonzero(np.isfinite(early)) % 12, minlength=12)
    seen = np.roll(years >= 3, -len(logs))
    guess = np.roll(usual_season(early), -len(logs))[seen]
    error = (SEASON_GUESS * noise) ** 2 * np.eye(seen.sum()) + 1
    gain = covariance[:, seen] @ np.linalg.inv(covariance[np.ix_(seen, seen)] + error)
    return mean + gain @ (guess - mean[seen]), covariance - gain @ covariance[seen]
