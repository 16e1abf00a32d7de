"""A switching Kalman filter on log counts, in which explanations of each month compete.

A month is ordinary, or one of the events in `Regime`. The filter keeps the likeliest few sequences
of those, for many series at once. docs/models.md has the equations.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Regime(IntEnum):
    ORDINARY = 0
    ONE_OFF = 1  # this month alone
    STEP = 2  # the level moves for good
    SHOCK = 3  # a gap opens between the counts and their usual path, and then fades
    SETTLING = 4  # an open gap turns out to be the new level
    REBOUND = 5  # most of an open gap closes at once
    RECOVERY = 6  # an earlier step down turns out to be a gap after all, and begins to fade


EVENTS = [Regime.ONE_OFF, Regime.STEP, Regime.SHOCK]
IS_ORDINARY, IS_SETTLING, IS_RECOVERY = np.eye(len(Regime), dtype=bool)[
    [Regime.ORDINARY, Regime.SETTLING, Regime.RECOVERY], :, None
]
DOWN, UP = range(2)
# The state. STEPPED is the sum of the steps so far, and twelve months begin at SEASON.
LEVEL, SLOPE, SPELL, STEPPED, GAP, SEASON = range(6)
STATES = SEASON + 12

# The rest were chosen on the development series of docs/benchmarks.md. Sizes are in logs.
SEQUENCES = 12
DISTINCT_MONTHS = 4  # sequences that differ only before these, and end alike, are merged
# The variances of an ordinary month's innovations, as shares of the series' noise.
NOISE_SHARE, LEVEL_SHARE, SLOPE_SHARE, SPELL_SHARE, SEASON_SHARE = 0.5, 0.06, 0.00005, 0.2, 0.015
NOISE_MEMORY = 15  # months over which that noise adapts
TAIL, STUDENT_PEAK = 11, 0.39  # an ordinary surprise's degrees of freedom, and its density at 0
SPELL_PERSISTENCE = 0.6
FIRST_LEVEL, FIRST_SLOPE = 3.0, 0.01  # prior deviations
EVENT_SIZE, SMALLEST_EVENT = 0.3, 0.33  # an event's Cauchy scale, and the size below which it fades
GAP_KEPT = np.array([0.87, 0.87, 0.87, 0.87, 0, 0.3, 0.7])[:, None]  # a month later, by regime
GAP_DRIFT = 0.12  # a gap's own deviation a month, as a share of it
SMALLEST_GAP, SMALLEST_FALL = 0.15, 0.7  # that can settle or rebound, and that can recover
# Turbulence is the size of the gap, or what is left of a larger one. Each month it adds these
# shares of itself to the deviations of the count, the level and the gap.
TURBULENT_NOISE, TURBULENT_SCAR, TURBULENT_DRIFT = 0.08, 0.03, 0.1
TURBULENCE_PERSISTENCE, CALMING = 0.8, 0.05  # its share that stays, and what it loses besides
STALL = 0.15  # the share of the slope that a month of deep turbulence takes away
RELAPSE = 5.0  # how much likelier a further shock is in deep turbulence


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the filter is given of one series. Arrays are by month, and end with the last count."""

    logs: np.ndarray  # NaN where unknown or closed
    noise: float  # the variance of a usual month
    relative_noise: np.ndarray  # this alone runs on through the horizon
    level_drift: np.ndarray  # further variance of the level, as in a closure
    season_drift: np.ndarray  # and of the month's season, where it is seen to change for good
    hazards: np.ndarray  # by month, direction (down, up) and regime
    growth: float  # the prior mean, a month
    season: np.ndarray  # the prior mean, of the twelve months that follow the counts
    season_covariance: np.ndarray


class Explanations(NamedTuple):
    """The sequences that survive, on the first axis. Later axes are the month or the state."""

    weights: np.ndarray
    regimes: np.ndarray
    one_offs: np.ndarray  # what is taken for passing noise beyond the ordinary
    gaps: np.ndarray
    steps: np.ndarray
    scars: np.ndarray  # the slow changes of the level in turbulence
    new_seasons: np.ndarray
    excess_variance: np.ndarray  # of a month's one-off and gap
    state: np.ndarray  # after the last month. Its season begins with the next one
    covariance: np.ndarray
    noise: np.ndarray


class _Month(NamedTuple):
    """What the smoother needs of one month. The last axis is the sequences of all series."""

    parents: np.ndarray
    regimes: np.ndarray
    gains: np.ndarray
    slope_kept: np.ndarray
    surprises: np.ndarray  # over their variances
    variances: np.ndarray  # of the events in count, level, steps, gap and season


def explain(series: list[Evidence]) -> list[Explanations]:
    """Each series' result depends on its own evidence alone."""
    order = sorted(range(len(series)), key=lambda n: -len(series[n].logs))
    beam = _Beam([series[n] for n in order])
    months = [beam.advance(month) for month in range(beam.length)]
    explained = dict(zip(order, _smooth(beam, months), strict=True))
    return [explained[n] for n in range(len(series))]


class _Beam:
    """The sequences of all series, side by side on the last axis.

    The longest series come first, and the others join in when their counts begin.
    """

    def __init__(self, series: list[Evidence]) -> None:
        self.length = len(series[0].logs)
        self.firsts = np.array([self.length - len(one.logs) for one in series])
        self.logs, self.relative_noise, self.level_drift, self.season_drift, self.hazards = (
            np.stack([_padded(getattr(s, name)[: len(s.logs)], self.length) for s in series], -1)
            for name in ("logs", "relative_noise", "level_drift", "season_drift", "hazards")
        )
        state, covariance = np.zeros((STATES, len(series))), np.zeros((STATES, STATES, len(series)))
        for n, one in enumerate(series):
            state[LEVEL, n], state[SEASON:, n] = one.logs[np.isfinite(one.logs)][0], one.season
            state[SLOPE, n] = one.growth
            covariance[SEASON:, SEASON:, n] = one.season_covariance
        covariance[LEVEL, LEVEL], covariance[SLOPE, SLOPE] = FIRST_LEVEL**2, FIRST_SLOPE**2
        self.state, self.covariance = _for_each(state), _for_each(covariance)
        self.noise = _for_each(np.array([one.noise for one in series]))
        self.weights = np.tile(np.eye(SEQUENCES)[0], len(series))
        self.turbulence = np.zeros_like(self.noise)
        self.recent, self.lasting = np.zeros((2, len(self.noise)), int)

    def season_of(self, month: int) -> int:
        return SEASON + (month - self.length) % 12

    def advance(self, month: int) -> _Month:
        begun, season = int((self.firsts <= month).sum()), self.season_of(month)
        logs, relative, level_drift, season_drift, hazards = (
            _for_each(values[month, ..., :begun])
            for values in (
                self.logs,
                self.relative_noise,
                self.level_drift,
                self.season_drift,
                self.hazards,
            )
        )
        live, is_known = slice(len(logs)), np.isfinite(logs)
        state, covariance, noise = self.state[:, live], self.covariance[..., live], self.noise[live]
        turbulence = np.maximum(
            TURBULENCE_PERSISTENCE * self.turbulence[live] - CALMING, np.abs(state[GAP])
        )
        relative *= noise
        slope_kept = 1 - STALL * np.minimum(turbulence, 1)
        _drift(state, covariance, slope_kept, noise, relative, season)

        surprises, variances = _predict(state, covariance, relative, logs, season)
        events = _event_variances(surprises, state, turbulence)
        events[2] += level_drift
        events[4] += season_drift
        variances += events.sum(axis=0)
        odds = _odds(surprises, variances, hazards, state, turbulence)
        odds = np.where(is_known, odds, IS_ORDINARY) * self.weights[live]
        chosen = regimes, parents = self._survivors(odds)

        state, covariance = state[:, parents], covariance.take(parents, axis=-1)
        events, surprises, variances = events[:, *chosen], surprises[chosen], variances[chosen]
        _move_gap(state, covariance, regimes)
        covariance[[LEVEL, STEPPED, GAP, season], [LEVEL, STEPPED, GAP, season]] += events[1:]
        spread = covariance[[LEVEL, SPELL, STEPPED, GAP, season]].sum(axis=0)
        gains = spread * (is_known / variances)
        self.state[:, live] = state + gains * surprises
        np.subtract(covariance, gains[:, None] * spread, out=self.covariance[..., live])

        say = is_known * np.minimum(3 * relative[parents] / variances, 1) / NOISE_MEMORY
        self.noise[live] = noise[parents] * (1 + say * ((surprises**2 / variances).clip(0, 9) - 1))
        self.turbulence[live] = turbulence[parents] * (regimes != Regime.SETTLING)
        return _Month(
            parents, regimes, gains, slope_kept[parents], is_known * surprises / variances, events
        )

    def _survivors(self, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The regimes and parents of each series' likeliest sequences, with near twins merged."""
        kinds, live = odds.shape
        odds = odds.T.reshape(-1, SEQUENCES * kinds)
        rows = np.arange(len(odds))[:, None]
        best = np.argsort(-odds, axis=1)[:, : 2 * SEQUENCES]
        parents, regimes = SEQUENCES * rows + best // kinds, best % kinds
        recent = (self.recent[parents] * kinds + regimes) % kinds**DISTINCT_MONTHS
        is_lasting = (regimes == Regime.STEP) | (regimes == Regime.SETTLING)
        lasting = np.where(
            (regimes == Regime.SHOCK) | (regimes == Regime.RECOVERY),
            1,
            self.lasting[parents] * ~is_lasting,
        )
        keys = 2 * recent + lasting
        first_twin = (keys[:, :, None] == keys[:, None, :]).argmax(axis=2) + rows * best.shape[1]
        weights = np.bincount(first_twin.ravel(), odds[rows, best].ravel(), best.size)
        weights = weights.reshape(best.shape)
        kept = rows, np.argsort(-weights, axis=1, kind="stable")[:, :SEQUENCES]
        self.weights[:live] = (weights[kept] / weights[kept].sum(axis=1, keepdims=True)).ravel()
        self.recent[:live], self.lasting[:live] = recent[kept].ravel(), lasting[kept].ravel()
        return regimes[kept].ravel(), parents[kept].ravel()


def _for_each(by_series: np.ndarray) -> np.ndarray:
    return by_series.repeat(SEQUENCES, axis=-1)


def _padded(values: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([np.zeros((length - len(values), *values.shape[1:])), values])


def _drift(
    state: np.ndarray,
    covariance: np.ndarray,
    slope_kept: np.ndarray,
    noise: np.ndarray,
    relative: np.ndarray,
    season: int,
) -> None:
    """Move all but the gap on by one ordinary month, in place."""
    for values in (state, covariance, covariance.swapaxes(0, 1)):
        values[LEVEL] += values[SLOPE]
        values[SLOPE] *= slope_kept
        values[SPELL] *= SPELL_PERSISTENCE
    covariance[LEVEL, LEVEL] += LEVEL_SHARE * noise
    covariance[SLOPE, SLOPE] += SLOPE_SHARE * noise
    covariance[SPELL, SPELL] += SPELL_SHARE * noise
    covariance[season, season] += 12 * SEASON_SHARE * relative


def _move_gap(state: np.ndarray, covariance: np.ndarray, regimes: np.ndarray) -> None:
    for values in (state, covariance, covariance.swapaxes(0, 1)):
        values[STEPPED], values[GAP] = _moved(values[STEPPED], values[GAP], regimes)


def _moved(
    stepped: np.ndarray, gap: np.ndarray, regimes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The steps' sum and the gap a month later, before their innovations."""
    is_settling, is_recovery = IS_SETTLING[regimes, 0], IS_RECOVERY[regimes, 0]
    return stepped * ~is_recovery + gap * is_settling, GAP_KEPT[regimes, 0] * (
        gap + stepped * is_recovery
    )


def _predict(
    state: np.ndarray, covariance: np.ndarray, relative: np.ndarray, logs: np.ndarray, season: int
) -> tuple[np.ndarray, np.ndarray]:
    """By regime: the surprise, and its variance without events."""
    usual, moving = [LEVEL, SPELL, season], [STEPPED, GAP]
    spread = covariance[usual].sum(axis=0)
    carried = np.sum(_moved(np.eye(2, 1), np.eye(2, 1, -1), np.arange(len(Regime))), axis=0).T
    surprises = np.nan_to_num(logs - state[usual].sum(axis=0)) - carried @ state[moving]
    among = np.einsum("ri,rj,ijn->rn", carried, carried, covariance[STEPPED:SEASON, STEPPED:SEASON])
    variances = spread[usual].sum(axis=0) + NOISE_SHARE * relative
    return surprises, variances + 2 * carried @ spread[moving] + among


def _event_variances(
    surprises: np.ndarray, state: np.ndarray, turbulence: np.ndarray
) -> np.ndarray:
    """Of the count, the level, the steps' sum, the gap and the month's season, by regime."""
    events = np.zeros((5, *surprises.shape))
    events[0] = (TURBULENT_NOISE * turbulence) ** 2
    events[1] = (TURBULENT_SCAR * np.minimum(turbulence, 1)) ** 2
    events[3] = (GAP_DRIFT * state[GAP]) ** 2 + (TURBULENT_DRIFT * turbulence) ** 2
    events *= ~IS_SETTLING
    events[3, Regime.RECOVERY] += (2 * GAP_DRIFT * state[STEPPED]) ** 2
    # An event of any size is possible, so each gets the variance that would make it ordinary.
    events[[0, 2, 3], EVENTS] += EVENT_SIZE**2 + 2 * surprises[EVENTS] ** 2
    return events


def _odds(
    surprises: np.ndarray,
    variances: np.ndarray,
    hazards: np.ndarray,
    state: np.ndarray,
    turbulence: np.ndarray,
) -> np.ndarray:
    """Each regime's hazard times the density that it gives the count."""
    density = (
        STUDENT_PEAK / np.sqrt(variances) / (1 + surprises**2 / variances / TAIL) ** (TAIL // 2 + 1)
    )
    square, calm = surprises[Regime.ORDINARY] ** 2, variances[Regime.ORDINARY]
    scale = EVENT_SIZE**2 + 2 * calm
    # A change that the noise could hide is no event.
    density[EVENTS] = (
        np.sqrt(scale)
        / np.pi
        / (scale + square)
        * square**3
        / (square**3 + (calm + SMALLEST_EVENT**2) ** 3)
    )
    odds = density * np.where(surprises > 0, hazards[UP], hazards[DOWN])
    is_wide = np.abs(state[GAP]) > SMALLEST_GAP
    odds[Regime.SHOCK] *= 1 + RELAPSE * np.minimum(turbulence, 1)
    odds[Regime.REBOUND] *= is_wide
    odds[Regime.RECOVERY] *= state[STEPPED] < -SMALLEST_FALL
    odds[Regime.SETTLING] *= is_wide / (1 + turbulence**2)
    return odds


def _smooth(beam: _Beam, months: list[_Month]) -> list[Explanations]:
    """Follow each sequence back, and size its events in the light of all later counts."""
    shape = (beam.length, len(beam.weights))
    regimes, events, excess = np.zeros(shape, int), np.zeros((5, *shape)), np.zeros(shape)
    pull = np.zeros_like(beam.state)  # the disturbance smoother's weighted sum of later surprises
    own = np.arange(shape[1])
    for index, month in reversed(list(enumerate(months))):
        live, season = slice(len(month.parents)), beam.season_of(index)
        own, pull = own[live], pull[:, live]
        passing = month.surprises[own] - (month.gains[:, own] * pull).sum(axis=0)
        pull[[LEVEL, SPELL, STEPPED, GAP, season]] += passing
        variances, regime = month.variances[:, own], month.regimes[own]
        events[:, index, live] = variances * [passing, *pull[[LEVEL, STEPPED, GAP, season]]]
        regimes[index, live], excess[index, live] = regime, variances[0] + variances[3]
        kept = GAP_KEPT[regime, 0] * pull[GAP]
        pull[GAP] = kept + IS_SETTLING[regime, 0] * pull[STEPPED]
        pull[STEPPED] = np.where(IS_RECOVERY[regime, 0], kept, pull[STEPPED])
        pull[SLOPE] = pull[LEVEL] + month.slope_kept[own] * pull[SLOPE]
        pull[SPELL] *= SPELL_PERSISTENCE
        own = month.parents[own]

    one_offs, scars, stepped, gaps, new_seasons = events
    for index, regime in enumerate(regimes[1:], start=1):
        events[2:4, index] += _moved(stepped[index - 1], gaps[index - 1], regime)
    # Steps that were later undone were a gap all along.
    recoveries = IS_RECOVERY[regimes, 0].cumsum(axis=0)
    is_undone = recoveries < recoveries[-1]
    gaps += stepped * is_undone
    steps = np.diff(stepped * ~is_undone, axis=0, prepend=0)
    by_month = (regimes, one_offs, gaps, steps, scars, new_seasons, excess)
    explained = []
    for n, first in enumerate(beam.firsts):
        ours = slice(n * SEQUENCES, (n + 1) * SEQUENCES)
        at_end = (each[..., ours].T for each in (beam.state, beam.covariance, beam.noise))
        explained.append(
            Explanations(beam.weights[ours], *(each[first:, ours].T for each in by_month), *at_end)
        )
    return explained
