"""highseason.toml, validated."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from warehouse.errors import HighseasonError, first_fault
from warehouse.features import FeatureKind
from warehouse.forums import Forum
from warehouse.http.client import WebSettings
from warehouse.settings.planning import Capacity, Group, Months, Scenario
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
    scenarios: dict[Key, Scenario] = {}
    models: str | Annotated[list[str], Field(min_length=1)] = "all"
    model_settings: ModelSettings = {}
    budget: Literal["full", "small"] = "full"
    keyword_ranking: Literal["levels", "changes"] = "changes"
    simulated: bool = False
    web: WebSettings = WebSettings()
    compute: Compute = Compute()
    schedule: Schedule = Schedule()

    def last_month(self, as_of: date) -> pd.Period:
        """The month through which a run on that day forecasts."""
        return pd.Period(year=as_of.year + 1, month=12, freq="M")

    def name_of(self, key: str) -> str:
        place = self.destinations.get(key) or self.groups[key]
        return place.name or key.replace("_", " ").title()

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        named = {f"groups.{key}": group.members for key, group in self.groups.items()}
        named |= {f"scenarios.{key}": s.destinations for key, s in self.scenarios.items()}
        named |= {
            f"destinations.{k}.like": (d.like,) for k, d in self.destinations.items() if d.like
        }
        for place, keys in named.items():
            for key in set(keys) - self.destinations.keys():
                guess = nearest(key, self.destinations)
                raise ValueError(
                    f"{place}: there is no destination {key!r}; did you mean {guess!r}?"
                )
        for key in self.groups.keys() & self.destinations.keys():
            raise ValueError(f"{key!r} is both a group and a destination; rename the group")
        for key, destination in self.destinations.items():
            if destination.renamed_from in self.destinations:
                raise ValueError(f"destinations.{key}: `renamed_from` names a key still in use")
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

        keys = dict.fromkeys(scenario.destinations or self.destinations)
        return [key for key in keys if not scenario.signal or has_signal(key, scenario.signal.name)]


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise HighseasonError(f"{path.name} is not UTF-8; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise HighseasonError(f"{path.name} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise HighseasonError(f"{path.name}: {first_fault(error)}") from None
