"""The settings that managers plan with: closures, capacities, groups and scenarios."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from warehouse.toml_table import Month, TomlTable


def _expand(spans: tuple[str, ...]) -> tuple[str, ...]:
    """Spell out spans such as "2020-03..2020-06"."""
    months = set()
    for span in spans:
        first, _, last = span.partition("..")
        ends = TypeAdapter(list[Month]).validate_python([first, last or first])
        start, end = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in ends)
        if end < start:
            raise ValueError(f"{span!r} ends before it begins")
        months |= {f"{index // 12:04}-{index % 12 + 1:02}" for index in range(start, end + 1)}
    return tuple(sorted(months))


Months = Annotated[tuple[str, ...], AfterValidator(_expand)]
Visitors = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Change = Annotated[float, Field(ge=-1, le=10)]  # -0.4 is a fall of 40%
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
    members: Annotated[tuple[str, ...], AfterValidator(lambda keys: tuple(dict.fromkeys(keys)))] = (
        Field(min_length=1)
    )
    name: str | None = None


class Shock(TomlTable):
    month: Month
    change: Change
    recovery_months: int = Field(ge=1)  # after which it has faded, in even steps


class SignalChange(TomlTable):
    name: str
    change: Change
    months: Months = ()  # by default every month not yet counted


class Scenario(TomlTable):
    destinations: tuple[str, ...] = ()  # by default all
    closed: Months = ()
    shock: Shock | None = None
    signal: SignalChange | None = None

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (self.closed or self.shock or self.signal):
            raise ValueError("set `closed`, `shock` or `signal`")
        return self
