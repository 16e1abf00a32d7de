"""The kinds of signal. A signal is named by its kind alone, or as "<kind>:<name>"."""

from enum import StrEnum
from typing import Self


class SignalKind(StrEnum):
    CASES = "cases"
    TRENDS = "trends"  # a search keyword
    WIKIPEDIA = "wikipedia"
    POSTS = "posts"
    TEXT = "text"  # the text CNN's chance of an upturn
    NEIGHBOUR = "neighbour"  # the counts of a destination that reports sooner
    OWN = "signal"  # the user's own, such as seats or prices

    @classmethod
    def of(cls, signal: str) -> Self | None:
        """Return None for the signal of a source that has no kind of its own."""
        return next((kind for kind in cls if kind == signal.partition(":")[0]), None)

    def signal(self, name: str) -> str:
        return f"{self}:{name}"

    def name_in(self, signal: str) -> str:
        return signal.removeprefix(f"{self}:")


def source_of(signal: str) -> str:
    """All keywords count as one source, and so on. Each of the user's signals is its own."""
    return signal if SignalKind.of(signal) is SignalKind.OWN else signal.partition(":")[0]
