"""When each event and each declared month became known, so that no earlier day sees it."""

from datetime import date
from typing import NamedTuple

import pandas as pd

from warehouse.settings.planning import Event
from warehouse.settings.schema import Settings
from warehouse.store.database import Store, append
from warehouse.store.runs import Run

MONTH_SETTINGS = ("closed", "disrupted", "not_disrupted")


class Declaration(NamedTuple):
    destination: str | None
    setting: str
    declared: str

    @classmethod
    def of(cls, event: Event) -> "Declaration":
        """An event whose months, size or destinations are edited is a new one."""
        definition = event.model_dump_json(exclude={"note", "known_from"}, exclude_defaults=True)
        return cls(None, "events", definition)


def first_seen(store: Store) -> dict[Declaration, date]:
    rows = store.execute("from store.declarations").fetchall()
    return {Declaration(*declaration): day for *declaration, day in rows}


def record_declarations(store: Store, settings: Settings, run: Run) -> None:
    """Date what a live run sees for the first time. Months already begun need no date."""
    if run.is_replay:
        return
    declared = {Declaration.of(event) for event in settings.events.values()} | {
        Declaration(key, setting, month)
        for key, destination in settings.destinations.items()
        for setting in MONTH_SETTINGS
        for month in getattr(destination, setting)
        if month > f"{run.as_of:%Y-%m}"
    }
    news = pd.DataFrame(list(declared - first_seen(store).keys()))
    append(store, "store.declarations", news.assign(first_seen_on=run.as_of))
