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


ENGLISH_MONTHS = _with_abbreviations(enumerate(ENGLISH.split(), 1))


@cache
def _languages() -> list[dict[str, int]]:
    from babel import Locale

    def names(language: str) -> Iterable[tuple[int, str]]:
        for widths in Locale.parse(language).months.values():
            for month, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
                yield month, re.findall(r"\w+", fold(name))[-1]  # Catalan has "de gener"

    others = {"mrz": 3, "maerz": 3, "setiembre": 9}
    return [
        ENGLISH_MONTHS | others,
        *(_with_abbreviations(names(code)) for code in LANGUAGES.split()),
    ]


def month_numbers(words: set[str]) -> dict[str, int]:
    """The month of each folded word that names one.

    "Listopad" is October in Croatia and November in Poland, so each word is read in the language
    that knows most of the words. On a tie English wins, and a word still in doubt is left out.
    """
    languages = (
        [ENGLISH_MONTHS] if words - TIME <= ENGLISH_MONTHS.keys() else _languages()
    )  # slow to load
    ranks = [(len(words & names.keys()), names is languages[0]) for names in languages]
    months = {}
    for word in words & set().union(*languages):
        readings = [
            (r, names[word]) for r, names in zip(ranks, languages, strict=True) if word in names
        ]
        best, month = max(readings)
        if all(other == month for rank, other in readings if rank == best):
            months[word] = month
    return months
