"""From the forecasts that passed the gate to the rows of the planning tables."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from flows.forecasting.planning_settings import periods_of
from models.history.archive import Archive
from models.planning import rows
from models.planning.adjustment import Adjusted
from models.planning.scenarios import ScenarioResult
from models.planning.totals import Outlook
from models.quantiles import COLUMNS
from warehouse.settings.schema import Settings

Table = tuple[str, pd.DataFrame]  # the name of a table of the store, and some of its rows

# Revisions look two years back from the earlier of two origins. A third allows for retractions.
COUNTED_MONTHS_KEPT = 36


class PlanningRows:
    def __init__(
        self, settings: Settings, archive: Archive, forecasts: Mapping[str, Adjusted], share: float
    ) -> None:
        self.settings, self.archive, self.forecasts, self.share = (
            settings,
            archive,
            forecasts,
            share,
        )
        self.periods, self.last_year = periods_of(settings), settings.last_year(archive.today)
        self.destinations = {key: forecast.outlook(share) for key, forecast in forecasts.items()}
        # A group is renewed only with all of its members.
        self.members = {
            key: members
            for key, members in settings.group_members.items()
            if forecasts.keys() >= set(members)
        }
        self.outlooks = self.destinations | self._groups(self.destinations, self.members)

    def months(self, key: str) -> pd.DataFrame:
        """The rows of store.forecasts."""
        outlook = self.outlooks[key]
        if forecast := self.forecasts.get(key):
            events = {"model_forecast": forecast.model_medians, "event_factor": forecast.factor}
            return rows.month_rows(
                key, outlook.origin, forecast.quantiles, is_group=False, **events
            )
        before = outlook.line_at(outlook.future.asi8)
        for member in self.members[key]:
            effect = self.forecasts[member].effect
            before[-len(effect) :] -= effect
        quantiles = outlook.monthly_quantiles()
        return rows.month_rows(key, outlook.origin, quantiles, is_group=True, model_forecast=before)

    def tables(self, earlier_origins: list[pd.Period]) -> Iterator[Table]:
        origin = min(outlook.origin for outlook in self.destinations.values())
        first_open = min(p.ordinals(p.first_year_after(origin))[0] for p in self.periods.values())
        for table in rows.path_rows(self.destinations, first_open):
            yield "results.paths", table
        first_kept = min([origin, *earlier_origins]) - COUNTED_MONTHS_KEPT + 1
        for key, outlook in self.destinations.items():
            yield "store.forecast_counts", rows.count_rows(key, outlook, first_kept)
            if capacity := self.settings.destinations[key].capacity:
                months = outlook.future
                limits = np.array(list(map(capacity.of_month, months.month, months.days_in_month)))
                yield "results.capacity_risk", outlook.capacity_risk(limits).assign(destination=key)
            if self.forecasts[key].effect.any():
                yield "results.explanations", rows.event_components(key, self.forecasts[key])
        members = [(key, member) for key, members in self.members.items() for member in members]
        yield "store.group_members", pd.DataFrame(members, columns=["group_key", "destination"])
        yield "store.period_forecasts", self._totals(self.outlooks)
        yield "results.events", pd.DataFrame(self._events())
        yield _notes("event", list(self._event_notes()))
        yield _notes("target", list(self._target_notes()))

    def scenario_tables(self, name: str, result: ScenarioResult) -> Iterator[Table]:
        yield _notes("scenario", result.notes)
        for key, forecast in result.forecasts.items():
            months = rows.month_rows(
                key, forecast.history.origin, forecast.quantiles, scenario=name
            )
            yield "results.scenario_forecasts", months
        if changed := {key: f.outlook(self.share) for key, f in result.forecasts.items()}:
            affected = [
                key
                for key, members in self.members.items()
                if changed.keys() & members and result.failed.isdisjoint(members)
            ]
            totals = self._totals(changed | self._groups(self.destinations | changed, affected))
            kept = ["destination", "period", "year", "target_probability", "forecast", *COLUMNS]
            yield "results.scenario_totals", totals[kept].assign(scenario=name)

    def _groups(self, outlooks: Mapping[str, Outlook], keys: Iterable[str]) -> dict[str, Outlook]:
        return {key: Outlook.total([outlooks[m] for m in self.members[key]]) for key in keys}

    def _totals(self, outlooks: Mapping[str, Outlook]) -> pd.DataFrame:
        return pd.DataFrame(
            {"destination": key, "is_group": key in self.members, "period": name} | row
            for key, outlook in outlooks.items()
            for name, period in self.periods.items()
            for row in outlook.totals(
                period,
                self.last_year,
                self.settings.place(key).targets.get(name),
                self.settings.base_year,
            )
        )

    def _events(self) -> Iterator[dict[str, Any]]:
        for key, forecast in self.forecasts.items():
            for event in forecast.events:
                declared = self.settings.events[event.key]
                yield {
                    "destination": key,
                    "event": event.key,
                    "first_month": _first_day(event.months[0]),
                    "last_month": None if event.is_lasting else _first_day(event.months[-1]),
                    "change": event.change,
                    "visitors": event.visitors,
                    "is_learned": declared.change is None and declared.visitors is None,
                    "known_from": None if event.known_from == date.max else event.known_from,
                    "note": declared.note,
                }

    def _event_notes(self) -> Iterator[tuple[str, str]]:
        today = self.archive.today
        for event in self.archive.events:
            if event.known_on(today) != event:
                note = f"event {event.key} is not yet known on {today}; if it was, set `known_from`"
                yield from ((key, note) for key in event.destinations if key in self.forecasts)
        for key, forecast in self.forecasts.items():
            sized, end = {event.key for event in forecast.events}, self.outlooks[key].end
            for event in self.archive.events_on(key, today):
                if event.months[0] > end:
                    yield (
                        key,
                        f"event {event.key} begins after {end}; raise `years_ahead` to see it",
                    )
                elif event.key not in sized:
                    why = "as its size cannot be learned from the counts so far"
                    yield key, f"event {event.key} moves nothing, {why}; set `change` or `visitors`"

    def _target_notes(self) -> Iterator[tuple[str, str]]:
        for key in self.outlooks:
            for period, targets in self.settings.place(key).targets.items():
                for year in (year for year in targets if year > self.last_year):
                    yield (
                        key,
                        f"its target for {period} {year} is not forecast yet; raise `years_ahead`",
                    )


def _first_day(month: pd.Period) -> date:
    return date(month.year, month.month, 1)


def _notes(kind: str, notes: list[tuple[str, str]]) -> Table:
    table = pd.DataFrame(notes, columns=["destination", "note"])
    return "results.forecast_notes", table.assign(kind=kind, needs_attention=False)
