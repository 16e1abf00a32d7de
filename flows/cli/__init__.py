"""The command line. A command imports what it needs when it is called, so light ones are quick."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pkgutil import resolve_name

from flows.cli.parser import make_parser
from flows.console import say, write_utf8
from warehouse.errors import one_line

GARBAGE_THRESHOLD = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    write_utf8()
    # Importing torch, Prefect or dbt makes millions of lasting objects, and at the default
    # threshold a quarter of the time goes to searching them for garbage.
    gc.set_threshold(GARBAGE_THRESHOLD)
    options: Namespace = make_parser().parse_args(arguments)
    # Or the Python processes that we start would import from the working folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        code = resolve_name(f"flows.cli.{options.handler}")(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("HIGHSEASON_TRACEBACK"):
            raise
        say(f"error: {one_line(error)}")
        return 1
    return code
