"""Every command and its options."""

from argparse import ArgumentParser, ArgumentTypeError
from calendar import monthrange
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from flows.cli.forecast_arguments import add_backtest_arguments, add_country, add_forecast_arguments
from flows.cli.sheet_arguments import add_sheet_arguments

STAGES = ("ingest", "build", "train", "publish")


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}; see `{self.prog} --help`\n")


def make_parser() -> Parser:
    parser = Parser(prog="highseason", description="Monthly forecasts of tourism demand.")
    parser.add_argument("--version", action="version", version=version("highseason"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str, in_project: bool = True) -> Parser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(handler=handler)
        if in_project:
            about = "the project's folder (default: this one)"
            added.add_argument("--project", metavar="DIR", type=Path, default=Path(), help=about)
        return added

    demo = command("demo", "demo:demo", "make a project of simulated places, and run it", False)
    demo.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo"))

    init = command("init", "init:init", "make a project: three cities, or a file's places", False)
    init.add_argument("folder", metavar="DIR", type=Path)
    init.add_argument("--from", dest="file", type=Path, help="a spreadsheet of visitor counts")
    init.add_argument("--capacity", metavar="N", type=_positive, help="visitors a place can carry")
    init.add_argument("--capacity-per", choices=("month", "day"), default="month")
    add_country(init)
    add_sheet_arguments(init)

    run = command("run", "run:run", "fetch, build, train and publish once")
    when = run.add_mutually_exclusive_group()
    when.add_argument("--as-of", metavar="DATE", type=_day, help="replay a past date")
    when.add_argument("--stage", choices=STAGES, help="do only this stage")

    serve = command("serve", "serve:serve", "run the Prefect server, its UI and the schedule")
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=int, default=4200)

    command("status", "status:status", "the last run and the sources; fails if any needs attention")

    sql = command("sql", "sql:sql", "query the published tables")
    sql.add_argument("query", metavar="QUERY")
    form = sql.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print CSV")
    form.add_argument("--output", metavar="FILE", type=Path, help="save as .csv, .parquet or .xlsx")

    add_forecast_arguments(
        command("forecast", "forecast_commands:forecast", "spreadsheet in, forecast out", False)
    )
    about = "how well a spreadsheet's past would have been forecast"
    add_backtest_arguments(command("backtest", "forecast_commands:backtest", about, False))

    read = command("read", "read:read", "print how a spreadsheet is understood", False)
    read.add_argument("file", metavar="FILE", type=Path)
    add_sheet_arguments(read)

    accept = command("accept", "repairs:accept", "overrule a check that stopped something")
    retract = command("retract", "repairs:retract", "take back a bad download")
    retract.add_argument("--download", metavar="ID", type=int, help="default: the latest")
    for decision, also in ((accept, ', or "forecast"'), (retract, "")):
        decision.add_argument("destination", metavar="DESTINATION")
        about = f"a feature (default: visitors){also}"
        decision.add_argument("subject", metavar="WHAT", nargs="?", default="visitors", help=about)
        decision.add_argument("--note", help="why, for the record")

    pin = command("pin", "pin:pin", "name this publication, to compare later ones with")
    pin.add_argument("name", metavar="NAME", help="such as budget")
    pin.add_argument("--remove", action="store_true", help="forget that name instead")

    command("rollback", "repairs:rollback", "go back to the previous publication")
    restore = command("restore", "repairs:restore", "list the store's backups, or bring one back")
    restore.add_argument("backup", metavar="NAME", nargs="?")
    return parser


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError("give a whole number above zero, with no separators")
    return int(text)


def _day(text: str) -> date:
    """A bare month stands for its last day."""
    try:
        if len(text) != len("2024-01"):
            return date.fromisoformat(text)
        first = date.fromisoformat(f"{text}-01")
    except ValueError:
        raise ArgumentTypeError("write it as YYYY-MM-DD or YYYY-MM") from None
    return first.replace(day=monthrange(first.year, first.month)[1])
