"""Month names and their abbreviations, in the languages of Europe."""

import re
from collections.abc import Iterable
from functools import cache

from warehouse.spreadsheets.words import TIME, fold

ENGLISH = "january february march april may june july august september october november december"
LANGUAGES = """
    de de_AT fr es it pt nl ca pl cs sk hu ro bg el hr sr sr_Latn sl
    sv da no fi is et lv lt ru uk tr
"""
SHORTEST = 3


def _with_abbreviations(names: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Each name, and each beginning of one that no other month shares."""
    whole = {name: month for month, name in names}
    beginnings: dict[str, set[int]] = {}
    for name, month in whole.items():
        for end in range(SHORTEST, len(name)):
            beginnings.setdefault(name[:end], set()).add(month)
    return {start: found.pop() for start, found in beginnings.items() if len(found) == 1} | whole


_ENGLISH = _with_abbreviations(enumerate(ENGLISH.split(), 1))


@cache
def _languages() -> list[dict[str, int]]:
    from babel import Locale

    def names(language: str) -> Iterable[tuple[int, str]]:
        for widths in Locale.parse(language).months.values():
            for month, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
                yield month, re.findall(r"\w+", fold(name))[-1]  # Catalan has "de gener"

    others = {"mrz": 3, "maerz": 3, "setiembre": 9}
    return [_ENGLISH | others, *(_with_abbreviations(names(code)) for code in LANGUAGES.split())]


def month_numbers(words: set[str]) -> dict[str, int]:
    """The month of each folded word that names one.

    "Listopad" is October in Croatia and November in Poland, so the language that knows most of
    the words has the last say.
    """
    languages = [_ENGLISH] if words - TIME <= _ENGLISH.keys() else _languages()  # slow to load
    found = [{word: names[word] for word in words & names.keys()} for names in languages]
    return {word: month for names in sorted(found, key=len) for word, month in names.items()}
