"""highseason.toml, validated."""

import tomllib
from collections.abc import Collection, Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from warehouse.errors import HighseasonError, first_fault
from warehouse.features import FeatureKind
from warehouse.forums import Forum
from warehouse.http.client import WebSettings
from warehouse.settings.planning import (
    CALENDAR_YEAR,
    EVERY_DESTINATION,
    Capacity,
    Event,
    Group,
    Months,
    Period,
    Scenario,
    Targets,
)
from warehouse.settings.schedule import Schedule
from warehouse.sources.eurostat import EurostatAccommodation, EurostatAirports
from warehouse.sources.files import CountsFile, SignalFile
from warehouse.sources.source import Source
from warehouse.sources.trends import GoogleTrends
from warehouse.sources.trends_export import TrendsExport
from warehouse.sources.who import WhoCases
from warehouse.sources.wikipedia import WikipediaViews
from warehouse.spreadsheets.options import as_list
from warehouse.toml_table import TomlTable, nearest

Key = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Country = Annotated[str, StringConstraints(pattern="^[A-Z]{2}$")]
ModelSettings = dict[str, dict[str, Any]]  # by model; the models themselves check these


def _one_of(otherwise: type[Source] | None = None, /, **kinds: type[Source]) -> BeforeValidator:
    """Tell kinds of source apart by the key that only each of them has."""

    def choose(table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError(f"write it as a table, such as {{ {next(iter(kinds))} = ... }}")
        for key, kind in kinds.items():
            if key in table:
                return kind.model_validate(table)
        known = {field for kind in kinds.values() for field in kind.model_fields}
        for key in table.keys() - known:
            raise ValueError(f"unknown key {key!r}; did you mean {nearest(key, known)!r}?")
        if otherwise:
            return otherwise.model_validate(table)
        raise ValueError(f"set one of {', '.join(kinds)}")

    return BeforeValidator(choose)


Visitors = Annotated[
    Source, _one_of(file=CountsFile, airports=EurostatAirports, accommodation=EurostatAccommodation)
]
Trends = Annotated[Source, _one_of(GoogleTrends, file=TrendsExport, keywords=GoogleTrends)]


class Destination(TomlTable):
    visitors: Visitors
    name: str | None = None
    country: Country | None = None
    holidays_of: Annotated[tuple[Country, ...], BeforeValidator(as_list)] = ()  # visitors' homes
    like: Key | None = None  # the destination whose season it has, until it shows its own
    language: str = Field(default="en", pattern="^[a-z]{2}$")  # of its forums
    cases: WhoCases | None = None
    trends: Trends | None = None
    wikipedia: WikipediaViews | None = None
    signals: dict[Key, SignalFile] = {}
    forums: dict[Key, Forum] = {}
    closed: Months = ()
    disrupted: Months = ()
    not_disrupted: Months = ()
    capacity: Capacity | None = None
    targets: Targets = {}
    model_settings: ModelSettings = {}
    renamed_from: Key | None = None

    @property
    def sources(self) -> dict[str, Source]:
        """Its monthly sources by name. Forums are collected differently, and are not among them."""
        named = {name: value for name, value in self if isinstance(value, Source)}
        return named | {
            FeatureKind.SIGNAL.feature(name): file for name, file in self.signals.items()
        }

    @property
    def given_keywords(self) -> tuple[str, ...] | None:
        """The user's own, where others may be discovered. None where a file gives them all."""
        return self.trends.keywords if isinstance(self.trends, GoogleTrends) else None

    @property
    def forum_sources(self) -> dict[str, Forum]:
        return {f"forum:{name}": forum for name, forum in self.forums.items()}


class Compute(TomlTable):
    workers: int | None = Field(default=None, ge=1)
    fit_timeout: float = Field(default=900, gt=0)  # seconds
    dask_scheduler: str | None = None


class Settings(TomlTable):
    destinations: dict[Key, Destination] = Field(min_length=1)
    groups: dict[Key, Group] = {}
    events: dict[Key, Event] = {}
    scenarios: dict[Key, Scenario] = {}
    periods: dict[Key, Period] = {}
    years_ahead: int = Field(default=1, ge=1, le=5)  # calendar years after this one
    base_year: int | None = Field(default=None, ge=1900, le=2200)
    models: str | Annotated[list[str], Field(min_length=1)] = "all"
    model_settings: ModelSettings = {}
    budget: Literal["full", "small"] = "full"
    keyword_ranking: Literal["levels", "changes"] = "changes"
    simulated: bool = False
    web: WebSettings = WebSettings()
    compute: Compute = Compute()
    schedule: Schedule = Schedule()

    @property
    def all_periods(self) -> dict[str, Period]:
        return {CALENDAR_YEAR: Period(first_month=1, last_month=12)} | self.periods

    def last_year(self, as_of: date) -> int:
        """The last year for which a run on that day gives each period's total."""
        return as_of.year + self.years_ahead

    def last_month(self, as_of: date) -> pd.Period:
        """The month through which it forecasts: the end of the last of those periods."""
        january = pd.Period(year=self.last_year(as_of), month=1, freq="M")
        return january + max(p.first_month + p.length - 2 for p in self.all_periods.values())

    def place(self, key: str) -> Destination | Group:
        return self.destinations.get(key) or self.groups[key]

    def name_of(self, key: str) -> str:
        return self.place(key).name or key.replace("_", " ").title()

    def expand(self, keys: Iterable[str], within: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The destinations that these keys stand for, each once. No keys stand for all."""
        found: set[str] = set()
        for key in keys or [EVERY_DESTINATION]:
            if key in within:
                raise ValueError(f"groups.{key}: it contains itself: {' > '.join((*within, key))}")
            if key in self.groups:
                found.update(self.expand(self.groups[key].members, (*within, key)))
            else:
                found.update(self.destinations if key == EVERY_DESTINATION else [key])
        return tuple(sorted(found))

    @property
    def group_members(self) -> dict[str, tuple[str, ...]]:
        return {key: self.expand([key]) for key in self.groups}

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        named = {f"groups.{key}.members": group.members for key, group in self.groups.items()}
        named |= {f"events.{key}.destinations": e.destinations for key, e in self.events.items()}
        for key, scenario in self.scenarios.items():
            named[f"scenarios.{key}.destinations"] = scenario.destinations
            for name, event in scenario.events.items():
                named[f"scenarios.{key}.events.{name}.destinations"] = event.destinations
        known = self.destinations.keys() | self.groups.keys()
        for place, keys in named.items():
            _check_among(place, "destination or group", set(keys) - {EVERY_DESTINATION}, known)
        for key, destination in self.destinations.items():
            like = filter(None, [destination.like])
            _check_among(f"destinations.{key}.like", "destination", like, self.destinations)
        for key in self.groups.keys() & self.destinations.keys():
            raise ValueError(f"{key!r} is both a group and a destination; rename the group")
        for key, destination in self.destinations.items():
            if destination.renamed_from in self.destinations:
                raise ValueError(f"destinations.{key}: `renamed_from` names a key still in use")
        self.expand(self.groups)  # refuses a group that contains itself
        return self

    @model_validator(mode="after")
    def _check_periods(self) -> Self:
        if CALENDAR_YEAR in self.periods:
            raise ValueError(f"periods.{CALENDAR_YEAR}: it is built in; give yours another name")
        periods = self.all_periods
        for table, keys in (("destinations", self.destinations), ("groups", self.groups)):
            for key in keys:
                _check_among(f"{table}.{key}.targets", "period", self.place(key).targets, periods)
        return self

    @model_validator(mode="after")
    def _check_scenario_signals(self) -> Self:
        for key, scenario in self.scenarios.items():
            if scenario.signal and not self.destinations_in(scenario):
                raise ValueError(
                    f"scenarios.{key}: none of its destinations has a signal named "
                    f"{scenario.signal.name!r} with known_ahead = true"
                )
        return self

    def destinations_in(self, scenario: Scenario) -> list[str]:
        def has_signal(key: str, name: str) -> bool:
            signal = self.destinations[key].signals.get(name)
            return signal is not None and signal.known_ahead

        keys = self.expand(scenario.destinations)
        return [key for key in keys if not scenario.signal or has_signal(key, scenario.signal.name)]


def _check_among(place: str, kind: str, keys: Iterable[str], known: Collection[str]) -> None:
    for key in sorted(key for key in keys if key not in known):
        raise ValueError(
            f"{place}: there is no {kind} {key!r}; did you mean {nearest(key, known)!r}?"
        )


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise HighseasonError(f"{path.name} is not UTF-8; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise HighseasonError(f"{path.name} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise HighseasonError(f"{path.name}: {first_fault(error)}") from None
