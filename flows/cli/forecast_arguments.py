"""The options of the commands that forecast a file."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from flows.cli.sheet_arguments import add_sheet_arguments

LONGEST_HORIZON = 60


def add_forecast_arguments(forecast: ArgumentParser) -> None:
    forecast.add_argument("file", metavar="FILE", type=Path)
    forecast.add_argument("--horizon", metavar="H", type=_horizon, required=True, help="months")
    forecast.add_argument("--output", metavar="OUT.csv", type=Path, required=True)
    forecast.add_argument("--signals", metavar="FILE", type=Path, help="such as search interest")
    forecast.add_argument("--models", default="fast", help="fast (default), all, or names: a,b")
    add_country(forecast)
    add_sheet_arguments(forecast)


def add_country(parser: ArgumentParser) -> None:
    def code(text: str) -> str:
        if not (len(text) == 2 and text.isascii() and text.isalpha()):
            raise ArgumentTypeError("give a two-letter code, such as US")
        return text.upper()

    parser.add_argument("--country", metavar="CODE", type=code, help="for its moving holidays")


def _horizon(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= LONGEST_HORIZON):
        raise ArgumentTypeError(f"give a number of months from 1 to {LONGEST_HORIZON}")
    return int(text)
