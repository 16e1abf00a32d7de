"""Each setting for reading a spreadsheet, as an option of the commands that read one."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections import defaultdict
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from warehouse.errors import HighseasonError, first_fault
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.words import as_utf8


def add_sheet_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the spreadsheet (most files need none of these)")
    for name, field in SheetOptions.model_fields.items():
        kinds = [
            get_origin(kind) or kind for kind in (field.annotation, *get_args(field.annotation))
        ]
        form: dict[str, Any] = {"metavar": "TEXT", "type": as_utf8}
        if bool in kinds:
            form = {"action": BooleanOptionalAction}
        elif dict in kinds:
            form = {"action": "append", "type": _condition, "metavar": "COLUMN=VALUE"}
        elif list in kinds:
            form["action"] = "append"
        group.add_argument(
            f"--{name.replace('_', '-')}", default=SUPPRESS, help=field.description, **form
        )


def sheet_options(options: Namespace) -> SheetOptions:
    given = {
        name: value for name, value in vars(options).items() if name in SheetOptions.model_fields
    }
    if len(given.get("value_column", ())) == 1:
        [given["value_column"]] = given["value_column"]
    if "where" in given:
        where = defaultdict(list)
        for column, value in given["where"]:
            where[column].append(value)
        given["where"] = dict(where)
    try:
        return SheetOptions(**given)
    except ValidationError as error:
        raise HighseasonError(first_fault(error)) from None


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = as_utf8(text).partition("=")
    if not equals:
        raise ArgumentTypeError("write it as COLUMN=VALUE")
    return column, value
