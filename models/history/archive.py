"""The one door to the past: every version of every feature in, what was known on a date out."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from models.history.closures import with_closures
from models.history.snapshot import History, Profile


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


class Archive:
    """What was known when, up to and including `today`.

    `versions` has the columns destination, feature, month, value, is_closed, known_from and
    known_until. `titles` has title in place of feature, value and is_closed.
    """

    def __init__(
        self,
        versions: pd.DataFrame,
        profiles: Mapping[str, Profile],
        today: date,
        titles: pd.DataFrame | None = None,
    ) -> None:
        self.profiles = profiles
        self.today = today
        versions = versions.dropna(subset="value")
        codes, self._features = pd.factorize(versions.feature, sort=True)
        is_count = (versions.feature == "visitors").to_numpy()
        versions = versions.assign(feature=codes)
        self._counts = _by_destination(versions[is_count])
        self._signals = _by_destination(versions[~is_count])
        self._titles = {} if titles is None else _by_destination(titles.sort_values("title"))

    def snapshot(self, key: str, as_of: date, horizon: int) -> History | None:
        """The destination as it was known at the end of that day; None before its first count."""
        if as_of > self.today:
            raise ValueError(f"the archive ends on {self.today}, before {as_of}")
        counts = self._counts[key].known_on(as_of) if key in self._counts else None
        if counts is None or not len(counts["month"]):
            return None
        first = counts["month"].min()
        visitors = np.full(counts["month"].max() - first + 1, np.nan)
        visitors[counts["month"] - first] = counts["value"]
        is_closed = np.zeros(len(visitors), bool)
        is_closed[counts["month"] - first] = counts["is_closed"]
        history = History(
            self._profile_on(key, as_of),
            _month(first),
            visitors,
            horizon,
            self._signals_on(key, as_of, first, len(visitors) + horizon),
            self._titles_on(key, as_of),
        )
        return with_closures(history, is_closed)

    def date_counted(self, key: str, month: pd.Period) -> date | None:
        """The end of the calendar month in which that month's count arrived, or today if sooner."""
        counts = self._counts[key].columns
        arrivals = counts["known_from"][counts["month"] == month.ordinal]
        if not len(arrivals) or arrivals.min() > np.datetime64(self.today):
            return None
        following = arrivals.min().astype("datetime64[M]") + 1
        return min((following.astype("datetime64[D]") - 1).item(), self.today)

    def _profile_on(self, key: str, as_of: date) -> Profile:
        """Declarations carry no date, so the past gets only those for months already begun."""
        profile = self.profiles[key]
        if as_of == self.today or not (profile.closed or profile.disrupted or profile.undisrupted):
            return profile
        current = pd.Period(as_of, "M")

        def begun(months: tuple[pd.Period, ...]) -> tuple[pd.Period, ...]:
            return tuple(month for month in months if month <= current)

        return replace(
            profile,
            closed=begun(profile.closed),
            disrupted=begun(profile.disrupted),
            undisrupted=begun(profile.undisrupted),
        )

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
