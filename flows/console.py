"""What commands write to the terminal. Results go to standard output, all else to errors."""

import io
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

NAMES_SHOWN = 3
LINES_SHOWN = 20


def write_utf8() -> None:
    """Write results as UTF-8 in any locale, since they are often piped to a file."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def every_few_seconds(report: Callable[[int, int], None]) -> Callable[[int, int], None]:
    """Pass progress on only when some time has gone by, so that short work stays silent."""
    last = time.monotonic()

    def throttled(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= 5:
            last = time.monotonic()
            report(done, total)

    return throttled


def say_waiting() -> None:
    say("Waiting for another run of this project to finish")


def grouped(messages: Iterable[Sequence[str]], most: int | None = LINES_SHOWN) -> list[str]:
    """One line for each distinct message, naming the destinations that have it."""
    owners = defaultdict(list)
    for destination, message in messages:
        owners[message].append(destination)
    lines = []
    for message, keys in owners.items():
        more = f" and {len(keys) - NAMES_SHOWN} more" if len(keys) > NAMES_SHOWN else ""
        lines.append(f"{', '.join(keys[:NAMES_SHOWN])}{more}: {message}")
    if most and len(lines) > most:
        lines[most:] = [f"{len(lines) - most} more like these are in the tables"]
    return lines
