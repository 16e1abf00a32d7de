"""What commands write to the terminal. Results go to standard output, all else to errors."""

import sys
import time
from collections.abc import Callable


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
