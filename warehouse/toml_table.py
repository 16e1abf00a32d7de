"""The base of every table in highseason.toml."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator


def nearest(word: str, choices: Iterable[str]) -> str:
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def check_month(text: str) -> str:
    year, _, month = text.partition("-")
    if not (len(year) == 4 and year.isdecimal() and month in [f"{m:02}" for m in range(1, 13)]):
        raise ValueError(f"{text!r} is not a month; write it as YYYY-MM")
    return text


Month = Annotated[str, AfterValidator(check_month)]


class TomlTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_typos(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}; did you mean {nearest(key, known)!r}?")
        return table
