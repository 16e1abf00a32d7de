"""The one reading of the past: what each history would be without its events, and what they imply.

Members forecast the usual path alone. The reading then puts back what is still under way or in
doubt: a recovery, a closure, or a last count that may be a one-off or a step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.history.closures import read_closures
from models.history.episodes import Episode, EpisodeKind, find_episodes
from models.history.evidence import evidence_of
from models.history.features import SignalKind
from models.history.months import each_year
from models.history.outlook import Outlook, outlook_of
from models.history.snapshot import UNKNOWN_ERROR, History, View
from models.history.switching import SEASON, Explanations, explain
from models.quantiles import LEVELS, tidy

MONTHS_READ = 180  # older counts cost time and say little about next year
BEYOND_DOUBT = 0.95  # the chance of an empty month at which its whole range is zero


@dataclass(frozen=True, eq=False)
class PastReading:
    """Arrays over the past begin `skipped` months into the history, and end with its last count."""

    skipped: int
    usual_counts: np.ndarray  # what each month would have had at today's level, with no event
    error_variance: np.ndarray  # of their logarithms
    gaps: np.ndarray  # of the counts from them, in logs, in spells that pass
    outlook: Outlook
    episodes: tuple[Episode, ...]

    def view(self, history: History, view: View) -> History:
        """The history as a member sees it."""
        seen = replace(history.without_first(self.skipped), log_error_variance=self.error_variance)
        if view is View.RAW:
            return seen
        if view is View.WITH_GAPS:
            return replace(seen, visitors=self.usual_counts * np.exp(self.gaps), gaps=self.gaps)
        # Signals share the counts' disruptions, and would put back what the reading took out.
        is_disrupted = ~seen.is_ordinary & (self.error_variance < UNKNOWN_ERROR)
        is_disrupted = np.pad(
            is_disrupted, (0, history.horizon), constant_values=is_disrupted[-3:].all()
        )
        signals = {name: np.where(is_disrupted, np.nan, v) for name, v in seen.signals.items()}
        baseline = self.outlook.usual_quantiles
        return replace(seen, visitors=self.usual_counts, signals=signals, baseline=baseline)

    def to_counts(self, quantiles: np.ndarray, view: View) -> np.ndarray:
        """A member's forecast, with what its view left out put back."""
        outlook = self.outlook
        if view is View.RAW:
            return tidy(quantiles) * (outlook.zero_chance < BEYOND_DOUBT)[:, None]
        own_gaps = np.exp(outlook.gaps * (view is View.WITH_GAPS))[:, None]
        return tidy(tidy(quantiles) * outlook.factors / own_gaps)

    @property
    def quantiles(self) -> np.ndarray:
        """The reading's own forecast of the counts."""
        return self.to_counts(self.outlook.usual_quantiles, View.USUAL)


def what_is_read(history: History) -> History:
    """The history without what the reading ignores, so that its result is reused more often."""
    own = {name: v for name, v in history.signals.items() if SignalKind.of(name) is SignalKind.OWN}
    return replace(history, signals=own, titles={})


@dataclass(frozen=True)
class PastReader:
    """A class, since jobs are the methods of frozen dataclasses."""

    def read(self, histories: Sequence[History]) -> list[PastReading]:
        """Each reading is made from its own history alone."""
        sites = {n: _Site(h) for n, h in enumerate(histories) if (h.visitors > 0).any()}
        explained = explain([site.evidence for site in sites.values()]) if sites else []
        readings = {n: sites[n].reading(e) for n, e in zip(sites, explained, strict=True)}
        return [readings.get(n) or _never_open(history) for n, history in enumerate(histories)]


class _Site:
    def __init__(self, whole: History) -> None:
        visited = np.flatnonzero(whole.visitors > 0)
        self.whole, self.opening = whole, int(visited[0])
        self.skipped = int(visited[visited > visited[-1] - MONTHS_READ][0])
        self.history = whole.without_first(self.skipped)
        self.closures = read_closures(self.history)
        self.evidence, self.effects = evidence_of(self.history, self.closures)

    def reading(self, explanations: Explanations) -> PastReading:
        counted, weights = len(self.history.visitors), explanations.weights
        logs = self.evidence.logs + weights @ _adjustments(explanations)
        is_known = np.isfinite(logs)
        # A month without a count takes its season, and the level of the months around it.
        season = each_year(np.roll(weights @ explanations.state[:, SEASON:], counted), counted)
        logs = np.interp(np.arange(counted), np.flatnonzero(is_known), (logs - season)[is_known])
        errors = weights @ explanations.excess_variance
        return PastReading(
            self.skipped,
            np.exp(logs + season + self.effects[:counted]),
            np.where(is_known, errors.clip(max=0.99 * UNKNOWN_ERROR), UNKNOWN_ERROR),
            weights @ explanations.gaps,
            outlook_of(explanations, self.evidence, self.effects[counted:], self.closures),
            (
                *_before_opening(self.whole, self.opening),
                *find_episodes(self.history, self.closures, explanations),
            ),
        )


def _never_open(history: History) -> PastReading:
    counted, nothing = len(history.visitors), np.zeros((history.horizon, len(LEVELS)))
    outlook = Outlook(nothing, nothing, np.ones(history.horizon), 0, nothing[:, 0], doubt=None)
    episodes = _before_opening(history, counted)
    return PastReading(
        0, np.ones(counted), np.full(counted, UNKNOWN_ERROR), np.zeros(counted), outlook, episodes
    )


def _before_opening(history: History, months: int) -> tuple[Episode, ...]:
    if not months:
        return ()
    last, is_ongoing = history.start + months - 1, months == len(history.visitors)
    kind = EpisodeKind.NOT_YET_OPEN
    return (Episode(kind, history.start, last, "Not yet open", is_ongoing=is_ongoing),)


def _adjustments(explanations: Explanations) -> np.ndarray:
    """By sequence and month: passing events are taken out, and later lasting ones put in."""
    steps, seasons = explanations.steps, explanations.new_seasons
    sequences, months = steps.shape
    years = np.pad(seasons, ((0, 0), (0, -months % 12))).reshape(sequences, -1, 12)
    later_seasons = (years.sum(axis=1, keepdims=True) - years.cumsum(axis=1)).reshape(sequences, -1)
    later_steps = steps.sum(axis=1, keepdims=True) - steps.cumsum(axis=1)
    return later_steps + later_seasons[:, :months] - explanations.one_offs - explanations.gaps
