"""The settings' events, scenarios and periods, in the form that the models take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from models.history.archive import DECLARED_MONTHS, DeclaredOn
from models.history.events import Event
from models.planning.scenarios import Scenario, SignalChange
from models.planning.totals import PeriodOfYear
from warehouse.features import FeatureKind
from warehouse.settings import planning
from warehouse.settings.schema import Settings
from warehouse.store.declarations import MONTH_SETTINGS, Declaration


def months_of(texts: Sequence[str]) -> tuple[pd.Period, ...]:
    return tuple(pd.Period(text, "M") for text in texts)


def periods_of(settings: Settings) -> dict[str, PeriodOfYear]:
    return {key: PeriodOfYear(p.first_month, p.length) for key, p in settings.all_periods.items()}


def official_events(settings: Settings, first_seen: Mapping[Declaration, date]) -> list[Event]:
    return [
        replace(
            _event(key, event, settings.expand(event.destinations)),
            known_from=event.known_from or first_seen.get(Declaration.of(event), date.max),
        )
        for key, event in settings.events.items()
    ]


def months_declared_on(first_seen: Mapping[Declaration, date]) -> DeclaredOn:
    fields = dict(zip(MONTH_SETTINGS, DECLARED_MONTHS, strict=True))
    return {
        (destination, fields[setting], pd.Period(month, "M")): day
        for (destination, setting, month), day in first_seen.items()
        if destination is not None
    }


def scenarios_of(settings: Settings) -> list[Scenario]:
    return [_scenario(settings, key, scenario) for key, scenario in settings.scenarios.items()]


def _scenario(settings: Settings, key: str, scenario: planning.Scenario) -> Scenario:
    keys = tuple(settings.destinations_in(scenario))
    events = [
        _event(name, event, settings.expand(event.destinations or keys))
        for name, event in scenario.events.items()
    ]
    if scenario.closed:
        events.append(Event("closed", keys, months_of(scenario.closed), change=-1))
    if shock := scenario.shock:
        months = tuple(pd.period_range(shock.month, periods=shock.recovery_months, freq="M"))
        events.append(Event("shock", keys, months, change=shock.change, fades=True))
    assumed = (replace(e, key=f"scenarios.{key}.{e.key}", is_assumed=True) for e in events)
    if not (signal := scenario.signal):
        return Scenario(key, tuple(assumed))
    feature, months = FeatureKind.SIGNAL.feature(signal.name), months_of(signal.months)
    change = SignalChange(feature, keys, signal.change or 0, signal.add or 0, months)
    return Scenario(key, tuple(assumed), change)


def _event(key: str, event: planning.Event, destinations: tuple[str, ...]) -> Event:
    months = months_of([event.lasting_from] if event.lasting_from else event.months)
    return Event(key, destinations, months, bool(event.lasting_from), event.change, event.visitors)
