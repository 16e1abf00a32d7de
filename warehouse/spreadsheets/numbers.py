"""Cells as numbers: decimal marks, thousands, flags, and words in place of a number."""

import math
import re
from collections.abc import Iterable

from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.words import CLOSED, UNREPORTED, fold, folded

EXACT_DIGITS = 15  # a float holds any whole number of this length

# Provisional, estimated, revised and the like. No k, m or bn: they would change the number.
_LETTERS = r"[bdeprsuEPR]{1,3}"
FLAG = rf"(?:[*†‡¹²³⁰⁴-⁹]+|{_LETTERS}|[(\[](?:{_LETTERS}|[a-j]|(?:note )?\d\d?|est\.?|rev\.?)[)\]])"


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    group = rf"[{thousands}\s'’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(
        rf"\*?(?P<sign>[-+−]?)(?P<whole>{whole})(?:[{decimal}](?P<fraction>\d+))?\s*{FLAG}?"
    )


_WRITTEN = {".": _number(".", ","), ",": _number(",", ".")}
_PLAIN = {".": re.compile(r"-?\d+(?:\.\d+)?"), ",": re.compile(r"-?\d+")}
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d*)?[eE][-+]\d\d")
_NOTHING = re.compile(r"[-–—−.…:?*/]*|: ?[A-Za-z@]{1,4}|\[[a-z]\]")


def read_number(text: str, decimal: str) -> float | None:
    if _PLAIN[decimal].fullmatch(text):
        return float(text)
    if _SCIENTIFIC.fullmatch(text):
        return float(text.replace(",", "."))
    if not (match := _WRITTEN[decimal].fullmatch(text)):
        return None
    whole = re.sub(r"\D", "", match["whole"])
    return float(f"{match['sign'].replace('−', '-')}{whole}.{match['fraction'] or 0}")


def is_number(text: str) -> bool:
    return read_number(text, ".") is not None or read_number(text, ",") is not None


def read_whole_number(text: str) -> float | None:
    """A number known to be whole, so that any mark sets off thousands. NaN if unreported."""
    if text.isdecimal() and len(text) <= EXACT_DIGITS:  # most cells, and quick
        return float(text)
    if is_unreported(text):
        return math.nan
    readings = [number for mark in ".," if (number := read_number(text, mark)) is not None]
    number = max(readings, key=abs, default=math.nan)
    return number if number.is_integer() and abs(number) < 10**EXACT_DIGITS else None


def is_unreported(text: str) -> bool:
    """Whether a cell is empty, or holds a usual sign or word for a missing number."""
    return bool(_NOTHING.fullmatch(text)) or fold(text) in UNREPORTED


def shown_decimal(texts: Iterable[str]) -> tuple[str | None, str | None]:
    """The decimal mark that some cell proves, or else a cell whose value depends on the mark."""
    in_doubt = None
    for text in texts:
        if "." in text or "," in text:
            by_point, by_comma = read_number(text, "."), read_number(text, ",")
            if (by_point is None) != (by_comma is None):
                return "," if by_point is None else ".", None
            if by_point != by_comma:
                in_doubt = in_doubt or text
    return None, in_doubt


class Words:
    """Reads the words that stand in place of a number: closed is 0, and unreported is NaN."""

    def __init__(self, options: SheetOptions) -> None:
        self._closed = CLOSED | folded(options.closed_words)
        self._unreported = folded(options.missing_words)

    def means_closed(self, text: str) -> bool:
        return fold(text) in self._closed or fold(text).strip(" .*()") in self._closed

    def value(self, text: str) -> float | None:
        if self.means_closed(text):
            return 0.0
        return math.nan if is_unreported(text) or fold(text) in self._unreported else None
