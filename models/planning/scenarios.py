"""What-ifs: events that are not official, and changes to a signal that is known ahead."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models.backtest.ensemble import Combination
from models.backtest.plan import Trial
from models.history.archive import Archive
from models.history.events import Event
from models.history.snapshot import History
from models.planning.adjustment import Adjusted

Refit = Callable[[Sequence[History]], Mapping[str, Combination]]


@dataclass(frozen=True)
class SignalChange:
    feature: str
    destinations: tuple[str, ...]
    change: float
    add: float
    months: tuple[pd.Period, ...]  # none for every month not yet counted

    def applied_to(self, history: History) -> History:
        """The same history, if the change alters no value."""
        if history.profile.key not in self.destinations or self.feature not in history.signals:
            return history
        is_changed = history.months > history.origin
        if self.months:
            is_changed &= history.months.isin(self.months)
        values = history.signals[self.feature]
        changed = values * (1 + self.change) + self.add
        floor = -np.inf if (values < 0).any() else 0
        changed = np.where(is_changed, changed.clip(min=floor), values)
        if np.array_equal(changed, values, equal_nan=True):
            return history
        return replace(history, signals=history.signals | {self.feature: changed})


@dataclass(frozen=True)
class Scenario:
    key: str
    events: tuple[Event, ...] = ()
    signal: SignalChange | None = None

    @property
    def destinations(self) -> set[str]:
        signalled = self.signal.destinations if self.signal else ()
        return {*signalled, *(key for event in self.events for key in event.destinations)}


@dataclass(frozen=True)
class ScenarioResult:
    forecasts: dict[str, Adjusted]  # by destination
    notes: list[tuple[str, str]]  # a destination, and what the scenario could not do there
    failed: set[str]


def run_scenario(
    scenario: Scenario,
    archive: Archive,
    baseline: Mapping[Trial, Combination],
    horizons: Mapping[str, int],
    refit: Refit,
) -> ScenarioResult:
    """Forecast the scenario's destinations, where it changes any of their promised months.

    Months of it that are already counted are taken out, and the models fitted again: the baseline
    has seen them, and the shock would otherwise be applied twice.
    """
    assumed, destinations = archive.with_events(scenario.events), scenario.destinations
    quantiles, changed, notes = {}, [], []
    for trial, combination in baseline.items():
        if (key := trial.history.profile.key) not in destinations:
            continue
        history = scenario.signal.applied_to(trial.history) if scenario.signal else trial.history
        events = [event for event in scenario.events if key in event.destinations]
        if scenario.signal and key in scenario.signal.destinations and history is trial.history:
            notes.append((key, _idle_signal(scenario.key)))
        notes += [
            (key, note) for note in _out_of_reach(scenario.key, events, history, horizons[key])
        ]
        first = history.origin.ordinal + 1
        if history is trial.history and not any(
            e.strength(first, horizons[key]).any() for e in events
        ):
            continue
        snapshot = assumed.snapshot(key, archive.today, 0)
        assert snapshot is not None
        if not np.array_equal(snapshot.visitors, history.visitors, equal_nan=True):
            history = replace(history, visitors=snapshot.visitors)
        if history is trial.history:
            quantiles[key] = combination.quantiles
        else:
            changed.append(history)
    if changed:
        quantiles |= {key: combination.quantiles for key, combination in refit(changed).items()}
    failed = {history.profile.key for history in changed} - quantiles.keys()
    notes += [
        (key, f"scenario {scenario.key} is left out, as no model could be fitted") for key in failed
    ]
    forecasts = {
        key: Adjusted.on(assumed, key, archive.today, block[: horizons[key]])
        for key, block in quantiles.items()
    }
    return ScenarioResult(forecasts, notes, failed)


def _idle_signal(scenario: str) -> str:
    return (
        f"scenario {scenario} leaves its signal as it is, which is zero or not given in those "
        "months; give its values, or set `add` in place of `change`"
    )


def _out_of_reach(
    scenario: str, events: Sequence[Event], history: History, horizon: int
) -> list[str]:
    last = history.origin + horizon
    if any(event.months[-1] > last for event in events):
        return [
            f"scenario {scenario} has months after {last}, which are not forecast; "
            "raise `years_ahead` to see them"
        ]
    if events and all(not e.is_lasting and e.months[-1] <= history.origin for e in events):
        return [f"scenario {scenario} has only months that are counted; move or remove it"]
    return []
