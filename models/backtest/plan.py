"""Which snapshots a run fits: the live one, the backtests, and those for tuning."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from hashlib import blake2b
from typing import Self

import pandas as pd

from models.history.archive import Archive
from models.history.panel import Peers
from models.history.snapshot import History
from models.model import Budget, Forecast

# Every fit looks at least this far ahead, so a forecast does not depend on how much of it is asked
# for, and last month's live fit can serve as this month's backtest.
HORIZON = 24
ORIGINS = 24  # the months of backtests that are published, and that an ensemble learns from
# Costly models are backtested every so many months, counted from December. A fixed calendar grid
# lets one month's backtests be reused by the next.
COSTLY_STEP: dict[Budget, int] = {"full": 4, "small": 12}
# These three bound the time that a large project takes, and are judgements.
TEACHERS = 12  # destinations whose backtests set the ensemble's weights and widths
FULLY_BACKTESTED = 100  # destinations, up to which every one is backtested with every model
PEERS = 60  # destinations that inform the others


@dataclass(frozen=True, eq=False)
class Trial:
    """The members' forecasts for one destination from one origin, live or in a backtest."""

    as_of: date
    history: History
    is_on_grid: bool = True  # live, or at an origin on the costly models' grid
    is_full: bool = True  # costly models take part
    tuning: History | None = None  # the snapshot on which their open settings are chosen
    forecasts: dict[str, Forecast] = field(default_factory=dict)  # by model; fitting adds them


@dataclass(frozen=True, eq=False)
class BacktestPlan:
    """One destination's trials, oldest first. The last is the live one."""

    trials: list[Trial]
    # Older ones still, which only teach the ensemble of the backtests, as they did on the day.
    earlier: list[Trial] = field(default_factory=list)
    is_teacher: bool = False

    @property
    def live(self) -> Trial:
        return self.trials[-1]

    @property
    def every_trial(self) -> list[Trial]:
        return [*self.earlier, *self.trials]

    @property
    def tunings(self) -> list[History]:
        needed = dict.fromkeys(trial.tuning for trial in self.every_trial)
        return [history for history in needed if history is not None]

    def with_histories(self, change: Callable[[History], History]) -> Self:
        tunings: dict[History | None, History] = {h: change(h) for h in self.tunings}

        def changed(trials: list[Trial]) -> list[Trial]:
            return [
                replace(t, history=change(t.history), tuning=tunings.get(t.tuning), forecasts={})
                for t in trials
            ]

        return replace(self, trials=changed(self.trials), earlier=changed(self.earlier))


def make_plans(
    archive: Archive,
    horizons: Mapping[str, int],
    budget: Budget,
    keeps_backtests: bool = True,
    tested: tuple[int, int] | None = None,
) -> dict[str, BacktestPlan]:
    """A plan for each destination in `horizons`, all of which must have counts.

    Without `keeps_backtests`, there are only those that the live ensemble learns from. `tested`
    is a horizon and a number of origins, at each of which every model is to be tested in full.
    """
    # Ranked by hash, so that adding a destination changes a sample by at most one.
    ranked = sorted(horizons, key=lambda key: blake2b(key.encode()).digest())
    likes = {profile.like for profile in archive.profiles.values() if profile.like}
    snapshots = _Snapshots(archive, {*ranked[:PEERS], *likes}, COSTLY_STEP[budget])
    kept = tested[0] + tested[1] * COSTLY_STEP[budget] - 1 if tested else ORIGINS * keeps_backtests
    plans = {}
    for key, horizon in sorted(horizons.items()):
        is_teacher = key in ranked[:TEACHERS]
        live = snapshots.trial(key, archive.today, max(horizon, HORIZON), True, True)
        assert live is not None
        has_costly = is_teacher or len(horizons) <= FULLY_BACKTESTED or bool(tested)
        last = live.history.origin
        past = snapshots.backtests(key, last, kept + ORIGINS * is_teacher, has_costly)
        recent = [trial for trial in past if trial.history.origin >= last - (kept or ORIGINS)]
        plans[key] = BacktestPlan([*recent, live], past[: len(past) - len(recent)], is_teacher)
    return plans


class _Snapshots:
    def __init__(self, archive: Archive, peers: set[str], costly_step: int) -> None:
        self.archive, self.peers, self.costly_step = archive, peers, costly_step
        self._snapshot, self._peers_on = cache(archive.snapshot), cache(self._find_peers)
        self._informed = cache(self._inform)

    def trial(
        self, key: str, as_of: date, horizon: int, is_on_grid: bool, is_full: bool
    ) -> Trial | None:
        if (history := self._informed(key, as_of, horizon)) is None:
            return None
        december = history.origin - history.origin.month % 12
        counted = self.archive.date_counted(key, december) if is_full else None
        tuning = self._informed(key, min(counted, as_of), HORIZON) if counted else None
        return Trial(
            as_of,
            history,
            is_on_grid,
            is_full,
            tuning,
        )

    def backtests(self, key: str, last: pd.Period, months: int, has_costly: bool) -> list[Trial]:
        dates = {self.archive.date_counted(key, last - back) for back in range(1, months + 1)}
        by_origin: dict[pd.Period, Trial | None] = {}
        for as_of in sorted(day for day in dates if day is not None):
            seen = self._snapshot(key, as_of, HORIZON)
            if (
                seen
                and seen.origin < last
                and seen.origin not in by_origin
                and (seen.visitors > 0).any()
            ):
                is_on_grid = seen.origin.month % self.costly_step == 0
                by_origin[seen.origin] = self.trial(
                    key, as_of, HORIZON, is_on_grid, is_on_grid and has_costly
                )
        return [trial for trial in by_origin.values() if trial]

    def _inform(self, key: str, as_of: date, horizon: int) -> History | None:
        history = self._snapshot(key, as_of, horizon)
        return history and self._peers_on(as_of).inform(history)

    def _find_peers(self, as_of: date) -> Peers:
        seen = {key: self._snapshot(key, as_of, HORIZON) for key in self.peers}
        return Peers({key: history for key, history in seen.items() if history})
