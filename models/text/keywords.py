"""Search keywords, such as "Paris museum", from what a forum talks about."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from models.text.words import base_language, sample, split, words_of

# These three are judgements.
MOST_KEYWORDS = 20
TITLES_COUNTED = 10_000  # sampled from a larger forum
FEWEST_TITLES = 3  # that use a word

# Words that frame a question, and say nothing of what people will search for.
GENERIC_WORDS = """
    advice advise afternoon answer anybody anyone area bad buy check choice comment daily day
    early evening experience feedback free hour idea info input issue late location min minute
    month morning night open opinion option people plan planning post query question quick
    recommend recommendation recommended report request required review start starting stay
    staying suggestion thought time timer tip update urgent visit visiting week
    jan feb apr jun jul aug sep sept oct nov dec mid
"""


def propose_keywords(titles: Sequence[str], name: str, language: str) -> tuple[str, ...]:
    """Return keywords to fetch from Google Trends, best first, without fitting topics."""
    return tuple(_keywords_by_word(titles, name, language).values())


def topic_keywords(
    titles: Sequence[str], name: str, language: str, topic_words: Collection[str]
) -> tuple[str, ...]:
    """Return the proposed keywords that are made from one of the topics' top words."""
    proposed = _keywords_by_word(titles, name, language)
    return tuple(keyword for word, keyword in proposed.items() if word in topic_words)


def _keywords_by_word(titles: Sequence[str], name: str, language: str) -> dict[str, str]:
    counts = Counter(
        word for title in sample(titles, TITLES_COUNTED) for word in set(words_of(title, language))
    )
    generic, name_words = _generic_words(language), set(split(name))
    found: dict[str, str] = {}
    for word, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if count < FEWEST_TITLES or len(found) == MOST_KEYWORDS:
            break
        forms = {word, word + "s", word.removesuffix("s")}
        keyword = name if word in name_words else f"{name} {word}"
        if not forms & (generic | found.keys()) and keyword not in found.values():
            found[word] = keyword
    return found


@cache
def _generic_words(language: str) -> frozenset[str]:
    from babel import dates, localedata

    code = base_language(language)
    locale = code if code.isalpha() and localedata.exists(code) else "en"
    calendar = [
        name
        for names in (dates.get_month_names, dates.get_day_names)
        for form in (names("wide", "format", locale), names("wide", "stand-alone", locale))
        for name in form.values()
    ]
    return frozenset([*GENERIC_WORDS.split(), *(word for name in calendar for word in split(name))])
