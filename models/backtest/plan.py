"""Which snapshots a run fits: the live one, the backtests, and those for tuning."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from hashlib import blake2b

import pandas as pd

from models.history.archive import Archive
from models.history.snapshot import History
from models.model import Budget, Forecast

# Every fit looks at least this far ahead, so a forecast does not depend on how much of it is asked
# for, and last month's live fit can serve as this month's backtest.
HORIZON = 24
ORIGINS = 24
# Costly models are backtested every so many months, counted from December. A fixed calendar grid
# lets one month's backtests be reused by the next.
COSTLY_STEP: dict[Budget, int] = {"full": 4, "small": 12}
COSTLY_SAMPLE = 12  # destinations


@dataclass(frozen=True, eq=False)
class Trial:
    """The members' forecasts for one destination from one origin, live or in a backtest."""

    as_of: date
    history: History
    forecasts: dict[str, Forecast]  # by model; costly ones are absent from most backtests


@dataclass(eq=False)
class BacktestPlan:
    """One destination's trials, oldest first. Fitting fills in their forecasts."""

    trials: list[Trial]
    costly: list[Trial]  # those that costly models take part in
    live_tuning: History | None
    backtest_tuning: History | None

    @property
    def live(self) -> Trial:
        return self.trials[-1]

    def tuning_for(self, trial: Trial) -> History | None:
        return self.live_tuning if trial is self.live else self.backtest_tuning

    @property
    def tunings(self) -> list[History]:
        needed = dict.fromkeys(map(self.tuning_for, self.costly))
        return [history for history in needed if history is not None]

    def replace_histories(self, change: Callable[[History], History]) -> None:
        changed = {trial: replace(trial, history=change(trial.history)) for trial in self.trials}
        self.trials = list(changed.values())
        self.costly = [changed[trial] for trial in self.costly]
        self.live_tuning = self.live_tuning and change(self.live_tuning)
        self.backtest_tuning = self.backtest_tuning and change(self.backtest_tuning)


def make_plans(
    archive: Archive, horizons: Mapping[str, int], budget: Budget, keeps_backtests: bool = True
) -> dict[str, BacktestPlan]:
    """A plan for each destination in `horizons`, all of which must have counts.

    The ensemble learns from the costly trials alone, so the others may be left out.
    """
    # Ranked by hash, so that adding a destination changes the sample by at most one.
    sample = sorted(horizons, key=lambda key: blake2b(key.encode()).digest())[:COSTLY_SAMPLE]
    plans = {}
    for key, horizon in sorted(horizons.items()):
        history = archive.snapshot(key, archive.today, max(horizon, HORIZON))
        assert history is not None
        live = Trial(archive.today, history, {})
        is_backtested = keeps_backtests or key in sample
        trials = [*(_backtests(archive, key, history.origin) if is_backtested else ()), live]
        on_grid = [t for t in trials[:-1] if t.history.origin.month % COSTLY_STEP[budget] == 0]
        costly = [*on_grid, live] if key in sample else [live]
        plans[key] = BacktestPlan(
            trials if keeps_backtests else costly,
            costly,
            _year_end(archive, key, live),
            _year_end(archive, key, trials[0]),
        )
    return plans


def _backtests(archive: Archive, key: str, last: pd.Period) -> list[Trial]:
    dates = {archive.date_counted(key, last - back) for back in range(1, ORIGINS + 1)}
    by_origin: dict[pd.Period, Trial] = {}
    for as_of in sorted(day for day in dates if day is not None):
        history = archive.snapshot(key, as_of, HORIZON)
        if history is not None and history.origin < last:
            by_origin.setdefault(history.origin, Trial(as_of, history, {}))
    return list(by_origin.values())


def _year_end(archive: Archive, key: str, trial: Trial) -> History | None:
    """The snapshot in which the last December before the trial was first counted."""
    origin = trial.history.origin
    counted: date | None = archive.date_counted(key, origin - origin.month % 12)
    return archive.snapshot(key, min(counted, trial.as_of), HORIZON) if counted else None
