"""The settings that managers plan with: capacities, groups, periods, events and scenarios."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from warehouse.toml_table import Month, TomlTable, check_month


def _expand(spans: tuple[str, ...]) -> tuple[str, ...]:
    """Spell out spans such as "2020-03..2020-06"."""
    months = set()
    for span in spans:
        first, _, last = span.partition("..")
        ends = map(check_month, (first, last or first))
        start, end = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in ends)
        if end < start:
            raise ValueError(f"{span!r} ends before it begins")
        months |= {f"{index // 12:04}-{index % 12 + 1:02}" for index in range(start, end + 1)}
    return tuple(sorted(months))


def _check_change(change: float) -> float:
    if not -1 <= change <= 10:
        raise ValueError(f"{change:g} is not a share from -1 to 10; a fall of 40% is -0.4")
    return change


def _check_years(targets: Any) -> Any:
    if not isinstance(targets, dict) or not all(isinstance(t, dict) for t in targets.values()):
        raise ValueError("write them by period and year, as { year = { 2030 = 50_000 } }")
    for period, by_year in targets.items():
        for year in map(str, by_year):
            if not (len(year) == 4 and year.isdecimal()):
                raise ValueError(f"{year!r} is not the year in which {period!r} starts, as YYYY")
    return targets


CALENDAR_YEAR = "year"  # the period that is built in
EVERY_DESTINATION = "*"

ONE_OR_MORE = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
Months = Annotated[tuple[str, ...], ONE_OR_MORE, AfterValidator(_expand)]
Keys = Annotated[tuple[str, ...], ONE_OR_MORE]  # of destinations or groups
Visitors = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Change = Annotated[float, AfterValidator(_check_change)]
Targets = Annotated[dict[str, dict[int, Visitors]], BeforeValidator(_check_years)]
OpenDays = Annotated[
    tuple[Annotated[float, Field(ge=0, le=31)], ...],
    Field(min_length=12, max_length=12),
    BeforeValidator(lambda days: days if isinstance(days, list | tuple) else [days] * 12),
]


class Capacity(TomlTable):
    per_month: Visitors | None = None
    per_day: Visitors | None = None  # on an average open day
    open_days: OpenDays | None = None  # from January to December; by default every day

    @model_validator(mode="before")
    @classmethod
    def _read_bare_number(cls, setting: Any) -> Any:
        return setting if isinstance(setting, dict | Capacity) else {"per_month": setting}

    @model_validator(mode="after")
    def _check_one_unit(self) -> Self:
        if (self.per_month is None) == (self.per_day is None):
            raise ValueError("set either `per_month` or `per_day`")
        if self.open_days and self.per_day is None:
            raise ValueError("`open_days` goes with `per_day`")
        return self

    def of_month(self, month_of_year: int, days: int) -> float:
        if self.per_day is None:
            assert self.per_month is not None
            return self.per_month
        return self.per_day * min(
            self.open_days[month_of_year - 1] if self.open_days else days, days
        )


class Group(TomlTable):
    members: Keys = Field(min_length=1)
    name: str | None = None
    targets: Targets = {}


class Period(TomlTable):
    """The same months of each year. It is labelled by the year in which it starts."""

    first_month: int = Field(ge=1, le=12)
    last_month: int = Field(ge=1, le=12)

    @property
    def length(self) -> int:
        return (self.last_month - self.first_month) % 12 + 1


class Event(TomlTable):
    destinations: Keys = ()  # by default all
    months: Months = ()
    lasting_from: Month | None = Field(default=None, alias="from")
    change: Change | None = None
    visitors: float | None = Field(default=None, allow_inf_nan=False)  # a month, in all
    note: str | None = None
    known_from: date | None = None

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if bool(self.months) == bool(self.lasting_from):
            raise ValueError("set either `months`, or `from` for a lasting change")
        if self.change is not None and self.visitors is not None:
            raise ValueError("set `change` or `visitors`, not both")
        return self


class Shock(TomlTable):
    month: Month
    change: Change
    recovery_months: int = Field(ge=1)  # after which it has faded, in even steps


class SignalChange(TomlTable):
    name: str
    change: Change | None = None
    add: float | None = Field(default=None, allow_inf_nan=False)  # in the signal's own unit
    months: Months = ()  # by default every month not yet counted

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if (self.change is None) == (self.add is None):
            raise ValueError("set either `change` or `add`")
        return self


class Scenario(TomlTable):
    destinations: Keys = ()  # by default all
    closed: Months = ()
    shock: Shock | None = None
    signal: SignalChange | None = None
    events: dict[str, Event] = {}  # by default for the scenario's destinations

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not (self.closed or self.shock or self.signal or self.events):
            raise ValueError("set `closed`, `shock`, `signal` or `events`")
        for key, event in self.events.items():
            if event.known_from:
                raise ValueError(f"events.{key}: a scenario has no date; remove `known_from`")
        return self
