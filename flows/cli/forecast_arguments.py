"""The options of the commands that forecast a file."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flows.cli.sheet_arguments import add_sheet_arguments
from warehouse.spreadsheets.words import as_utf8

LONGEST_HORIZON, LONGEST_TESTED, MOST_ORIGINS = 60, 24, 24
# The options that stand for a destination's settings, and the fields of `Profile` that they fill.
DECLARATIONS = {
    "closed": "closed",
    "disrupted": "disrupted",
    "not_disrupted": "undisrupted",
    "holidays_of": "holidays_of",
    "like": "like",
}


def add_forecast_arguments(forecast: ArgumentParser) -> None:
    horizon = partial(_number, LONGEST_HORIZON)
    forecast.add_argument("--horizon", metavar="H", type=horizon, required=True, help="months")
    about = "the forecast, as .csv, .parquet or .xlsx"
    forecast.add_argument("--output", metavar="OUT", type=Path, required=True, help=about)
    _add_inputs(forecast)


def add_backtest_arguments(backtest: ArgumentParser) -> None:
    horizon, origins = partial(_number, LONGEST_TESTED), partial(_number, MOST_ORIGINS)
    backtest.add_argument(
        "--horizon", metavar="H", type=horizon, default=12, help="months (default: 12)"
    )
    about = "how many past months to forecast from, four months apart (default: 4)"
    backtest.add_argument("--origins", metavar="N", type=origins, default=4, help=about)
    about = "every forecast beside its count, as .csv, .parquet or .xlsx"
    backtest.add_argument("--output", metavar="OUT", type=Path, help=about)
    _add_inputs(backtest)


def add_country(parser: ArgumentParser) -> None:
    parser.add_argument("--country", metavar="CODE", type=_country, help="for its moving holidays")


def _add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--signals", metavar="FILE", type=Path, help="such as search interest")
    parser.add_argument("--models", default="fast", help="fast (default), all, or names: a,b")
    add_country(parser)
    group = parser.add_argument_group(
        "what you know",
        "Each may be repeated, and applies to every series unless it begins with NAME=. "
        "MONTHS is 2024-05 or 2024-05..2024-08.",
    )
    for option, form, parse, about in (
        ("closed", "MONTHS", _months, "closures, past or planned"),
        ("disrupted", "MONTHS", _months, "counts whose cause will pass"),
        ("not-disrupted", "MONTHS", _months, "counts that are the new level"),
        ("holidays-of", "CODES", _countries, "the visitors' home countries, such as TW,KR"),
        ("like", "OTHER", lambda name: (name,), "the series whose season a new site has"),
    ):
        kind = partial(_for_series, parse)
        group.add_argument(
            f"--{option}",
            metavar=f"[NAME=]{form}",
            type=kind,
            action="append",
            default=[],
            help=about,
        )
    add_sheet_arguments(parser)


def _for_series(
    parse: Callable[[str], tuple[str, ...]], text: str
) -> tuple[str | None, tuple[str, ...]]:
    name, _, value = as_utf8(text).rpartition("=")
    return name or None, parse(value)


def _months(text: str) -> tuple[str, ...]:
    from pydantic import TypeAdapter, ValidationError

    from warehouse.settings.planning import Months

    try:
        return TypeAdapter(Months).validate_python(text.split(","))
    except ValidationError:
        raise ArgumentTypeError("write the months as 2024-05, or 2024-05..2024-08") from None


def _countries(text: str) -> tuple[str, ...]:
    return tuple(map(_country, text.split(",")))


def _country(text: str) -> str:
    if not (len(text) == 2 and text.isascii() and text.isalpha()):
        raise ArgumentTypeError("give a two-letter code, such as US")
    return text.upper()


def _number(most: int, text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise ArgumentTypeError(f"give a number from 1 to {most}")
    return int(text)
