"""From titles to the words that carry their meaning."""

import heapq
import unicodedata
from collections.abc import Iterable
from functools import cache
from zlib import crc32

LONGEST_TITLE = 300  # characters read of each; a judgement

# Words on the general stop lists that say something on a travel forum.
TRAVEL_WORDS = {
    "en": "abroad area buy fire free group home line open opening room rooms show site stop world",
    "de": "weg",
    "es": "tiempo",
    "fr": "été",
    "it": "città paese piedi",
    "nl": "meer weer",
    "pt": "caminho noite tempo viagem",
}


class _Letters(dict[int, str]):
    """A table for `str.translate`. Unlike \\w, it keeps the vowel marks of Indic scripts."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if unicodedata.category(chr(code))[0] in "LM" else " "
        return self[code]


_LETTERS = _Letters()


def split(text: str) -> list[str]:
    composed = unicodedata.normalize("NFKC", text[:LONGEST_TITLE])
    return composed.lower().translate(_LETTERS).split()


def words_of(title: str, language: str) -> list[str]:
    dropped = stop_words(language)
    return [word for word in split(title) if len(word) > 1 and word not in dropped]


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the language's stop words, or none if it has no list."""
    from stopwordsiso import stopwords

    code = base_language(language)
    return frozenset(stopwords(code) - set(TRAVEL_WORDS.get(code, "").split()))


def base_language(language: str) -> str:
    """Return a language code without its region: pt for pt-BR."""
    return language.replace("_", "-").partition("-")[0].lower()


def sample(titles: Iterable[str], size: int) -> list[str]:
    """Sample by hash, so that the choice ignores order and changes little as titles arrive."""
    return heapq.nsmallest(size, titles, key=lambda title: crc32(title.encode(errors="replace")))
