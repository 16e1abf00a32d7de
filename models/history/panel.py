"""What one destination can learn from the others, as all were known on the same date.

The constants are judgements.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from models.history.features import SignalKind
from models.history.months import usual_season
from models.history.snapshot import History, Panel

FEWEST_TO_SHARE = 4  # destinations, for a fall to be a shared shock
SHOCK = -0.35  # in logs: a month's fall, beyond that of a year before
FEWEST_MONTHS = 24  # of a destination that lends its season or its news
LENDING_MONTHS = 48
NEW_SITE, NEW_SITE_WITH_LIKE = 12, 36  # months for which a season is borrowed
UNLIKE = 0.25  # in logs: seasons that typically differ by more are no guide
NEIGHBOURS_KEPT = 3
LEAST_CORRELATION = 0.2  # of a neighbour's surprises with the destination's own


class Peers:
    """The snapshots of a project's destinations on one date."""

    def __init__(self, histories: Mapping[str, History]) -> None:
        self.histories = dict(sorted(histories.items()))

    def inform(self, history: History) -> History:
        """Add the shared shocks, a new site's season, and the counts of prompter neighbours."""
        shocks = tuple(month for month in self._shocks if month <= history.origin)
        return replace(
            history,
            panel=Panel(shocks, self._season_for(history)),
            signals=history.signals | self._neighbours_of(history),
        )

    @cached_property
    def _shocks(self) -> list[pd.Period]:
        if len(self.histories) < FEWEST_TO_SHARE:
            return []
        surprises = self._surprises.to_numpy()
        counted = np.isfinite(surprises).sum(axis=1)
        is_shared = (counted >= FEWEST_TO_SHARE) & ((surprises < SHOCK).sum(axis=1) > counted / 2)
        # A year after a rebound, a month seems to fall, but only beside the year before.
        has_fallen = (self._logs.diff(12).to_numpy() < SHOCK).sum(axis=1) > counted / 2
        months = self._logs.index[is_shared & has_fallen]
        return [pd.Period(ordinal=month, freq="M") for month in months]

    @cached_property
    def _logs(self) -> pd.DataFrame:
        """By month's ordinal and destination."""
        first = min(history.start.ordinal for history in self.histories.values())
        months = np.arange(first, max(h.origin.ordinal for h in self.histories.values()) + 1)
        logs = np.full((len(months), len(self.histories)), np.nan)
        for column, history in zip(logs.T, self.histories.values(), strict=True):
            column[history.start.ordinal - first :][: len(history.visitors)] = _logs_of(history)
        return pd.DataFrame(logs, months, list(self.histories))

    @cached_property
    def _surprises(self) -> pd.DataFrame:
        return self._logs.diff(12).diff()

    @cached_property
    def _seasons(self) -> dict[str, np.ndarray]:
        """Of the destinations old enough to lend theirs, from January on."""
        seasons = {}
        for key, history in self.histories.items():
            logs = _logs_of(history)[-LENDING_MONTHS:]
            if np.isfinite(logs).sum() >= FEWEST_MONTHS:
                season = np.nan_to_num(usual_season(logs))
                seasons[key] = np.roll(season, history.origin.month - len(logs))
        return seasons

    def _season_for(self, history: History) -> tuple[float, ...]:
        like, visited = history.profile.like, np.flatnonzero(history.visitors > 0)
        if not 0 < len(visited) < (NEW_SITE_WITH_LIKE if like else NEW_SITE):
            return ()
        if like in self._seasons:
            return tuple(self._seasons[like].tolist())
        if not self._seasons or len(visited) >= NEW_SITE:
            return ()
        seasons = np.array(list(self._seasons.values()))
        logs = np.log(history.visitors[visited])
        misfits = logs - seasons[:, (history.start.month - 1 + visited) % 12]
        errors = np.abs(misfits - np.median(misfits, axis=1, keepdims=True)).mean(axis=1)
        if errors.min() > UNLIKE:
            return ()
        weights = (errors + 0.02) ** -(len(visited) - 1)
        return tuple((weights @ seasons / weights.sum()).tolist())

    def _neighbours_of(self, history: History) -> dict[str, np.ndarray]:
        sooner = [key for key, other in self.histories.items() if other.origin > history.origin]
        if not sooner:
            return {}
        own = pd.Series(_logs_of(history), history.months.asi8[: len(history.visitors)])
        surprises = self._surprises[sooner].assign(**{"": own.diff(12).diff()})
        # A collapse that both went through says nothing of their ordinary months.
        ordinary = surprises.where(surprises.abs() < -SHOCK)
        alike = ordinary.corr(min_periods=FEWEST_MONTHS)[""].drop("")
        return {
            SignalKind.NEIGHBOUR.signal(str(key)): np.exp(
                self._logs[key].reindex(history.months.asi8).to_numpy()
            )
            for key in alike[alike > LEAST_CORRELATION].nlargest(NEIGHBOURS_KEPT).index
        }


def _logs_of(history: History) -> np.ndarray:
    """Unknown before the opening. After it, an empty month is far below the others."""
    counts = history.visitors
    if not (counts > 0).any():
        return np.full(len(counts), np.nan)
    floor = 0.02 * np.median(counts[counts > 0])
    return np.where(np.logical_or.accumulate(counts > 0), np.log(counts.clip(min=floor)), np.nan)
