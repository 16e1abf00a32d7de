"""The settings and the run, as the tables that dbt reads."""

from typing import Any, NamedTuple

import pandas as pd

from warehouse import clock
from warehouse.features import FeatureKind
from warehouse.settings.schema import Settings
from warehouse.store.database import Store, one
from warehouse.store.runs import PUBLISHED_RUNS, Run


class Table(NamedTuple):
    columns: str  # as in a CREATE TABLE
    rows: list[tuple[Any, ...]]


def settings_tables(
    store: Store, settings: Settings, run: Run, calendar: pd.DataFrame
) -> dict[str, Table]:
    places = settings.destinations
    return {
        "run": _run_table(store, settings, run),
        "destinations": Table(
            "destination varchar, name varchar, country varchar, is_group boolean",
            [(key, settings.name_of(key), place.country, False) for key, place in places.items()]
            + [(key, settings.name_of(key), None, True) for key in settings.groups],
        ),
        "sources": Table(
            "destination varchar, source varchar, provider varchar, lag integer",
            [
                (key, name, source.provider, source.lag)
                for key, place in places.items()
                for name, source in (*place.sources.items(), *place.forum_sources.items())
            ],
        ),
        "keywords": Table(
            "destination varchar, feature varchar",
            [
                (key, FeatureKind.TRENDS.feature(keyword))
                for key, place in places.items()
                for keyword in set(place.given_keywords or ())
            ],
        ),
        "group_members": Table(
            "group_key varchar, destination varchar",
            [
                (key, member)
                for key, members in settings.group_members.items()
                for member in members
            ],
        ),
        "periods": Table(
            "period varchar, first_month integer, length integer",
            [(key, p.first_month, p.length) for key, p in settings.all_periods.items()],
        ),
        "calendar": Table(
            "country varchar, month date, easter_days double, other_holiday_days double",
            list(calendar.itertuples(index=False, name=None)),
        ),
    }


def _run_table(store: Store, settings: Settings, run: Run) -> Table:
    """The publication shows the latest replay until there is a live run, and today from then on."""
    has_live = one(store, f"select count(*) > 0 {PUBLISHED_RUNS} and not is_replay")
    latest_replay = one(store, f"select max(as_of) {PUBLISHED_RUNS}") or run.as_of
    shows_replays = run.is_replay and not has_live
    shown_as_of = max(run.as_of, latest_replay) if shows_replays else clock.now().date()
    last_month = settings.last_month(shown_as_of).start_time.date()
    shown = (shown_as_of, shows_replays, last_month, settings.simulated)
    return Table(
        "run_id integer, as_of date, is_replay boolean, "
        "shown_as_of date, shows_replays boolean, last_month date, is_simulated boolean",
        [(run.run_id, run.as_of, run.is_replay, *shown)],
    )
