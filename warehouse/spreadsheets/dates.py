"""Cells as years, months and days."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.month_names import month_numbers
from warehouse.spreadsheets.numbers import FLAG
from warehouse.spreadsheets.words import fold, is_summary

FIRST_YEAR, LAST_YEAR = 1800, 2199
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
LONGEST = 60

# A time of day. Arrow matches it too, in large files, and knows no look-ahead.
CLOCK = (
    r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]m)?(?:\s*(?:Z|UTC|GMT|[+-][\d:]+))?\b"
)

_FLAGGED = re.compile(  # "sep" and "des" are months, though spelt with the letters of flags
    rf"(?:(?<=\d)|\s|(?=[^a-zA-Z]))(?!sep|des)(?:{FLAG}|\(?(?i:provisional|prov\.?)\)?)$"
)
_PLAINLY_A_NUMBER = re.compile(r"\d{0,5}|\d{7}|\d+,[\d,]+")  # a quick way out for most cells
_FILLER = re.compile(
    r"m|mm|d|de|del|of|at|st|nd|rd|th|er|г|r|年|月|日"
    r"|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?"
)
_YEAR = re.compile(r"\D*?((?:18|19|20|21)\d\d)(?: ?[-–/] ?(\d\d|\d{4}))?\D*")


class Stamp(NamedTuple):
    """A month, with its year and day where the cell gives them, and 0 where not."""

    year: int
    month: int
    day: int = 0


class Year(NamedTuple):
    number: int
    is_split: bool  # "2019/20", which begins in 2019


def unflagged(text: str) -> str:
    """Text without a closing flag, such as * or (p), or the ".0" that exports add to 2019."""
    if re.fullmatch(r"\d+\.0", text):
        return text[:-2]
    return _FLAGGED.sub("", text).strip()


def read_year(text: str) -> Year | None:
    """The one year that a label such as "2019", "Visitors 2019" or "2019/20" mentions."""
    if not (match := _YEAR.fullmatch(unflagged(text[:200]))):
        return None
    if match[2] and int(match[2]) % 100 != (int(match[1]) + 1) % 100:
        return None
    return Year(int(match[1]), bool(match[2]))


def is_year(text: str) -> bool:
    """Whether a cell is a year and nothing more."""
    return bool(read_year(text) and re.fullmatch(r"(?i)(fy ?)?[-–/\d ]+", unflagged(text)))


def read_month_number(text: str) -> Stamp | None:
    """A month written as 3, 03, M03 or III, for cells that are already known to be months."""
    word = fold(unflagged(text)).rstrip(".月").removeprefix("m")
    if word in ROMAN:
        return Stamp(0, ROMAN.index(word) + 1)
    return Stamp(0, int(word)) if re.fullmatch(r"0?[1-9]|1[0-2]", word) else None


class _Parts(NamedTuple):
    numbers: list[str]
    word: str  # perhaps a month's name
    is_dotted: bool


def _split(text: str) -> _Parts | None:
    if len(text) > LONGEST or _PLAINLY_A_NUMBER.fullmatch(text):
        return None
    text = re.sub(CLOCK, " ", fold(unflagged(text))).strip()
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    numbers = re.findall(r"\d+", text)
    if len(words) > 1 or len(numbers) > 3 or "%" in text:
        return None
    if words:
        return _Parts(numbers, words[0], False)
    if re.fullmatch(r"(19|20)\d{4}(\d\d)?", text):
        numbers = [part for part in (text[:4], text[4:6], text[6:]) if part]
    elif len(numbers) < 2 or re.search(r"\d,\d|^\d+, \d+$", text):
        return None
    return _Parts(numbers, "", text.count(".") >= 2)


def _full_year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (1900 if digits >= "69" else 2000)  # as strptime does
    return int(digits) if len(digits) == 4 else -1


def _stamp(year: str, month: int | str, day: str | None = None) -> Stamp | None:
    stamp = Stamp(_full_year(year), int(month), int(day or 0))
    if not (FIRST_YEAR <= stamp.year <= LAST_YEAR and 1 <= stamp.month <= 12):
        return None
    if len(str(month)) > 2 or len(day or "") > 2:
        return None
    return stamp if day is None or 1 <= stamp.day <= monthrange(*stamp[:2])[1] else None


def _named(numbers: list[str], month: int) -> Stamp | None:
    match numbers:
        case []:
            return Stamp(0, month)
        case [year]:
            return _stamp(year, month)
        case [year, day] if len(year) == 4:
            return _stamp(year, month, day)
        case [day, year]:
            return _stamp(year, month, day)
    return None


def _numeric(numbers: list[str], day_first: bool) -> Stamp | None:
    match numbers:
        case [year, month] if len(year) == 4:
            return _stamp(year, month)
        case [month, year] if len(year) == 4:
            return _stamp(year, month)
        case [year, month, day] if len(year) == 4:
            return _stamp(year, month, day)
        case [first, second, year]:
            return _stamp(year, second, first) if day_first else _stamp(year, first, second)
    return None


class Dates:
    """Reads dates together, so that all have one language and one order of day and month."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._parts = {text: parts for text in dict.fromkeys(texts) if (parts := _split(text))}
        self._months = month_numbers({p.word for p in self._parts.values() if p.word})
        for text in self._numbered_names():
            self._parts[text] = self._parts[text]._replace(numbers=[])

    def _numbered_names(self) -> list[str]:
        """Cells such as "01 Jan" and "02 Feb", whose number rises with the month and is no year.

        A fiscal year's may begin at "01 Apr". Two such cells prove nothing: Dec-09 and Jan-10.
        """
        by_shift, short = defaultdict(list), 0
        for text, (numbers, word, _) in self._parts.items():
            if word in self._months and len(numbers) == 1 and len(numbers[0]) <= 2:
                short += 1
                if 1 <= int(numbers[0]) <= 12:
                    by_shift[(self._months[word] - int(numbers[0])) % 12].append(text)
        for shift, texts in by_shift.items():
            months = {self._months[self._parts[text].word] for text in texts}
            if 2 * len(texts) > short and len(months) >= (3 if shift else 2):
                return texts
        return []

    def _read(self, day_first: bool) -> dict[str, Stamp]:
        stamps = {}
        for text, (numbers, word, _) in self._parts.items():
            if word in self._months:
                stamps[text] = _named(numbers, self._months[word])
            elif not word:
                stamps[text] = _numeric(numbers, day_first)
        return {text: stamp for text, stamp in stamps.items() if stamp}

    def in_both_orders(self) -> tuple[dict[str, Stamp], dict[str, Stamp]]:
        return self._read(day_first=True), self._read(day_first=False)

    def roughly(self) -> dict[str, Stamp]:
        """The cells that are dates in either order of day and month, to find a table's shape."""
        by_day, by_month = self.in_both_orders()
        return by_month | by_day

    def exactly(self, day_first: bool | None, source: str) -> dict[str, Stamp]:
        """The dates in the given order, or the one that they show. Refuses if it is in doubt."""
        if day_first is not None:
            return self._read(day_first)
        by_day, by_month = self.in_both_orders()
        if by_day.keys() != by_month.keys():
            return max(by_day, by_month, key=len)
        in_doubt = [text for text in by_day if by_day[text] != by_month[text]]
        if all(self._parts[text].is_dotted for text in in_doubt):
            return by_day
        for stamps in (by_day, by_month):
            # The first of each month, or else the first days of January, year after year.
            if {s.day for s in stamps.values()} == {1} and len(
                {s.year for s in stamps.values()}
            ) > 1:
                return stamps
        raise HighseasonError(
            f"{source}: {in_doubt[0]!r} may have its day or its month first; "
            "set `day_first` to true or false"
        )


def mentioned_months(text: str) -> set[int]:
    """The months that a heading names among other words, or its numbers if it has no letters."""
    if words := set(re.findall(r"[^\W\d_]{3,}", fold(text[:200]))):
        return set(month_numbers(words).values())
    return {int(number) for number in re.findall(r"\b\d\d?(?!\d)", text[:200])}


def read_formatted(text: str, date_format: str) -> Stamp | None:
    """A day in a format of `strptime`, whatever its separators, weekday and time of day."""
    day_format = re.sub(r"%[aA]|T?%[HI]\W%M(\W%S)?(\W%f)?\s*(%p)?\s*(%[zZ]|Z)?", " ", date_format)
    with suppress(ValueError, re.error):
        day = datetime.strptime(_spaced(re.sub(CLOCK, " ", text)), _spaced(day_format))
        return Stamp(day.year, day.month, day.day)
    return None


def _spaced(text: str) -> str:
    """The words, numbers and `%` directives of a date or its format, with one space between."""
    parts = re.findall(r"(?:%.)+|[^\W\d_]+|\d+", text)
    return " ".join(part for part in parts if not _FILLER.fullmatch(part.lower()))


def is_longer_span(text: str) -> bool:
    """Whether a label is that of a year, a quarter, a total or the like."""
    return is_year(text) or is_summary(text)
