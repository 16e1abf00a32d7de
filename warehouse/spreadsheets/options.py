"""The settings that say how to read a spreadsheet. Most files need none."""

from typing import Literal

from pydantic import ConfigDict, Field

from warehouse.toml_table import TomlTable

EVERY_COLUMN = "*"


class SheetOptions(TomlTable):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # sheet = 2024, value_column = 17

    sheet: str | None = Field(default=None, description="The workbook's sheet, by name.")
    month_column: str | None = Field(
        default=None, description="The column of months or dates, by heading or number."
    )
    value_column: str | list[str] | None = Field(
        default=None,
        description="The column of counts, by heading or number. "
        "Name several, or * for all, when each is a destination.",
    )
    destination_column: str | None = Field(
        default=None, description="The column that names destinations, by heading or number."
    )
    where: dict[str, str | list[str]] = Field(
        default={}, description="Keep only rows in which a column has a value, or one of several."
    )
    encoding: str = Field(
        default="utf-8", description="A text file's encoding, such as cp1252 or utf-16."
    )
    day_first: bool | None = Field(
        default=None, description="Whether 03/04/2020 is 3 April, if the file does not show it."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, if the file does not show it."
    )
    closed_words: list[str] = Field(
        default=[], description="Further words that mean closed, in place of a count."
    )
    missing_words: list[str] = Field(
        default=[], description="Further words that mean unreported, in place of a count."
    )
    add_rows: bool = Field(
        default=False, description="Add up rows that share a date, such as single ticket sales."
    )
    missing_days: Literal["closed", "unreported"] | None = Field(
        default=None, description="What a day without a count means in a daily file."
    )


def as_list(setting: str | list[str] | None) -> list[str]:
    return [setting] if isinstance(setting, str) else list(setting or ())
