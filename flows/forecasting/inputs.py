"""From dbt's feature tables to what the models take."""

from datetime import date

import pandas as pd

from flows.forecasting.planning_settings import months_declared_on, months_of, official_events
from models.history.archive import Archive
from models.history.calendar_terms import holiday_days
from models.history.snapshot import Profile
from warehouse.dbt import open_build
from warehouse.project import Project
from warehouse.quality.eligibility import refusal
from warehouse.quality.gate import Standing
from warehouse.settings.schema import Settings
from warehouse.store.database import open_store
from warehouse.store.declarations import first_seen
from warehouse.store.training import Outcome


def load_archive(project: Project, as_of: date) -> Archive:
    with open_build(project) as build:
        versions = build.execute(
            """
            select destination, feature, month, value, known_from, known_until,
                note is not distinct from 'closed' as is_closed
            from feature_versions
            """
        ).df()
        titles = build.execute("from main_unpublished.forum_titles").df()
    profiles = {key: _profile(project.settings, key) for key in project.settings.destinations}
    with open_store(project) as store:
        seen = first_seen(store)
    events = official_events(project.settings, seen)
    return Archive(versions, profiles, as_of, titles, events, months_declared_on(seen))


def load_standings(project: Project) -> dict[str, Standing]:
    with open_build(project) as build:
        rows = build.execute("from main_unpublished.previous_forecasts").fetchall()
    return {
        key: Standing(
            pd.Series(medians, pd.PeriodIndex(months, freq="M")),
            recent,
            pd.Period(origin, "M"),
            *rest,
        )
        for key, months, medians, recent, origin, *rest in rows
    }


def admit(project: Project, archive: Archive) -> tuple[dict[str, int], list[Outcome]]:
    """The months promised to each destination that can be forecast, and why the others cannot."""
    with open_build(project) as build:
        troubles = build.execute(
            "select destination, message from source_status "
            "where source = 'visitors' and status in ('failed', 'quarantined')"
        ).fetchall()
    outcomes = [Outcome(key, "blocked", message) for key, message in troubles]
    last_month = project.settings.last_month(archive.today)
    horizons = {}
    for key in sorted(archive.profiles.keys() - dict(troubles)):
        history = archive.snapshot(key, archive.today, 0)
        lag = project.settings.destinations[key].visitors.lag
        if reason := refusal(history and history.origin, archive.today, lag):
            outcomes.append(Outcome(key, "refused", reason))
        elif history:
            horizons[key] = last_month.ordinal - history.origin.ordinal
    return horizons, outcomes


def _profile(settings: Settings, key: str) -> Profile:
    destination = settings.destinations[key]
    return Profile(
        key,
        settings.name_of(key),
        destination.country,
        destination.language,
        destination.given_keywords,
        settings.keyword_ranking,
        closed=months_of(destination.closed),
        disrupted=months_of(destination.disrupted),
        undisrupted=months_of(destination.not_disrupted),
        holidays_of=destination.holidays_of,
        like=destination.like,
    )


def calendar_table(settings: Settings, today: date) -> pd.DataFrame:
    """The models' holiday terms, for dbt to publish among the features."""
    months = pd.period_range("1950-01", settings.last_month(today), freq="M")
    tables = []
    for country in {destination.country for destination in settings.destinations.values()}:
        days = pd.DataFrame(holiday_days((country,) if country else (), months))
        tables.append(
            pd.DataFrame(
                {
                    "country": country,
                    "month": months.to_timestamp(),
                    "easter_days": days.pop("easter"),
                    "other_holiday_days": days.sum(axis="columns"),
                }
            )
        )
    return pd.concat(tables)
