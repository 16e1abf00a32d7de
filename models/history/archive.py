"""The one door to the past: every version of every feature in, what was known on a date out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from models.history.closures import with_shut_months_at_zero
from models.history.events import Event, without_events
from models.history.snapshot import History, Profile

# The day on which each month was declared, by destination, field of its profile, and month.
DeclaredOn = Mapping[tuple[str, str, pd.Period], date]
DECLARED_MONTHS = ("closed", "disrupted", "undisrupted")


class _Versions:
    """One destination's rows as arrays, since a run takes thousands of snapshots."""

    def __init__(self, columns: Mapping[str, np.ndarray], rows: np.ndarray) -> None:
        self.columns = {name: column[rows] for name, column in columns.items()}

    def known_on(self, as_of: date) -> dict[str, np.ndarray]:
        day = np.datetime64(as_of)
        # A version that still holds ends at NaT, which compares false.
        is_known = (self.columns["known_from"] <= day) & ~(self.columns["known_until"] <= day)
        return {name: column[is_known] for name, column in self.columns.items()}


def _by_destination(frame: pd.DataFrame) -> dict[str, _Versions]:
    columns = {name: frame[name].to_numpy() for name in frame.columns.drop("destination")}
    columns["month"] = columns["month"].astype("datetime64[M]").astype(int)  # Period ordinals
    for name in ("known_from", "known_until"):
        columns[name] = columns[name].astype("datetime64[D]")
    groups = frame.groupby("destination", sort=False).indices
    return {key: _Versions(columns, rows) for key, rows in groups.items()}


def _month(ordinal: int) -> pd.Period:
    return pd.Period(ordinal=ordinal, freq="M")


def _events_by_destination(events: Sequence[Event]) -> dict[str, list[Event]]:
    by_destination = defaultdict(list)
    for event in events:
        for key in event.destinations:
            by_destination[key].append(event)
    return by_destination


class Archive:
    """What was known when, up to and including `today`.

    `versions` has the columns destination, feature, month, value, is_closed, known_from and
    known_until. `titles` has title in place of feature, value and is_closed. Without `declared_on`,
    the profiles' months were all declared today.
    """

    def __init__(
        self,
        versions: pd.DataFrame,
        profiles: Mapping[str, Profile],
        today: date,
        titles: pd.DataFrame | None = None,
        events: Sequence[Event] = (),
        declared_on: DeclaredOn | None = None,
    ) -> None:
        self.profiles = profiles
        self.today = today
        self.events = tuple(events)
        self._events = _events_by_destination(events)
        self._declared_on = declared_on
        self._totals: dict[tuple[str, date], float] = {}
        versions = versions.dropna(subset="value")
        codes, self._features = pd.factorize(versions.feature, sort=True)
        is_count = (versions.feature == "visitors").to_numpy()
        versions = versions.assign(feature=codes)
        self._counts = _by_destination(versions[is_count])
        self._signals = _by_destination(versions[~is_count])
        self._titles = {} if titles is None else _by_destination(titles.sort_values("title"))

    def snapshot(self, key: str, as_of: date, horizon: int) -> History | None:
        """The destination as known at the end of that day, with events taken out of its counts.

        It is None before the first count.
        """
        history = self.as_reported(key, as_of, horizon)
        if history is None or not (events := self.events_on(key, as_of)):
            return history
        return replace(history, visitors=without_events(history, events))

    def with_events(self, events: Sequence[Event]) -> Self:
        """The same archive, had these events been declared too."""
        other = copy(self)
        other.events = (*self.events, *events)
        other._events, other._totals = _events_by_destination(other.events), {}
        return other

    def events_on(self, key: str, as_of: date) -> list[Event]:
        """The destination's events as known that day, with its own share of any `visitors`."""
        known = filter(None, (event.known_on(as_of) for event in self._events.get(key, ())))
        return [
            replace(event, visitors=event.visitors * self._share(key, event, as_of))
            if event.visitors and len(event.destinations) > 1
            else event
            for event in known
        ]

    def as_reported(self, key: str, as_of: date, horizon: int) -> History | None:
        """A snapshot with the events left in its counts: for totals, and never for models."""
        if as_of > self.today:
            raise ValueError(f"the archive ends on {self.today}, before {as_of}")
        counts = self._counts[key].known_on(as_of) if key in self._counts else None
        if counts is None or not len(counts["month"]):
            return None
        first = counts["month"].min()
        visitors = np.full(counts["month"].max() - first + 1, np.nan)
        visitors[counts["month"] - first] = counts["value"]
        profile = self._profile_on(key, as_of)
        if reported := tuple(map(_month, counts["month"][counts["is_closed"].astype(bool)])):
            profile = replace(profile, closed=tuple(sorted({*profile.closed, *reported})))
        history = History(
            profile,
            _month(first),
            visitors,
            horizon,
            self._signals_on(key, as_of, first, len(visitors) + horizon),
            self._titles_on(key, as_of),
        )
        return with_shut_months_at_zero(history)

    def date_counted(self, key: str, month: pd.Period) -> date | None:
        """The end of the calendar month in which that month's count arrived, or today if sooner."""
        counts = self._counts[key].columns
        arrivals = counts["known_from"][counts["month"] == month.ordinal]
        if not len(arrivals) or arrivals.min() > np.datetime64(self.today):
            return None
        following = arrivals.min().astype("datetime64[M]") + 1
        return min((following.astype("datetime64[D]") - 1).item(), self.today)

    def _profile_on(self, key: str, as_of: date) -> Profile:
        """A day sees the months that had been declared by then, and those that had begun."""
        profile = self.profiles[key]
        if not any(getattr(profile, field) for field in DECLARED_MONTHS):
            return profile
        current = pd.Period(as_of, "M")

        def is_known(field: str, month: pd.Period) -> bool:
            dates = self._declared_on
            declared_on = self.today if dates is None else dates.get((key, field, month), date.max)
            return month <= current or declared_on <= as_of

        known: dict[str, Any] = {
            field: tuple(month for month in getattr(profile, field) if is_known(field, month))
            for field in DECLARED_MONTHS
        }
        return replace(profile, **known)

    def _share(self, key: str, event: Event, as_of: date) -> float:
        """Its part of the event's destinations, by their last twelve counts before the event."""

        def size(key: str) -> float:
            if key not in self._counts:
                return 0
            counts = self._counts[key].known_on(as_of)
            values = counts["value"][np.argsort(counts["month"])]
            before = values[: (counts["month"] < event.months[0].ordinal).sum()][-12:]
            used = before if len(before) else values[:12]
            return float(used.mean()) if len(used) else 0

        if (event.key, as_of) not in self._totals:
            self._totals[event.key, as_of] = sum(map(size, event.destinations))
        total = self._totals[event.key, as_of]
        return size(key) / total if total else 1 / len(event.destinations)

    def _signals_on(self, key: str, as_of: date, first: int, length: int) -> dict[str, np.ndarray]:
        if key not in self._signals:
            return {}
        known = self._signals[key].known_on(as_of)
        steps = known["month"] - first
        inside = (steps >= 0) & (steps < length)
        codes, rows = np.unique(known["feature"][inside], return_inverse=True)
        table = np.full((len(codes), length), np.nan)
        table[rows, steps[inside]] = known["value"][inside]
        return dict(zip(self._features[codes], table, strict=True))

    def _titles_on(self, key: str, as_of: date) -> dict[pd.Period, tuple[str, ...]]:
        if key not in self._titles:
            return {}
        known = self._titles[key].known_on(as_of)
        return {
            _month(month): tuple(known["title"][known["month"] == month])
            for month in np.unique(known["month"])
        }
