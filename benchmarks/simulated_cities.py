"""Simulated cities, whose demand follows searches, forum volume and the titles' tone by a month.

Every size is in logs, and is a judgement of what is plausible for a large city. None was chosen by
a forecast's error.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from flows.demo.simulator import THEMES
from models.history.archive import Archive
from models.history.months import TRAVEL_STOPPED
from models.history.snapshot import Profile

MONTHS = pd.period_range("2011-01", "2023-01", freq="M")
GROWTH, SEASON, COUNT_NOISE = 0.003, 0.25, 0.015
# Demand has three passing causes, and each source sees one of them. These are their monthly shocks.
INTEREST, TALK, MOOD = 0.05, 0.025, 0.025
PERSISTENCE = 0.7
# Travel falls by about 90%, and recovers through waves of restrictions that die away.
COLLAPSE, RECOVERY, WAVES, WAVE_PERSISTENCE = 2.3, 0.93, 0.25, 0.6
# People go on searching and posting when they cannot travel, so both fall less than the counts.
SEARCH_FALL, FORUM_FALL = 0.6, 0.8
KEYWORD_NOISE = {"hotel": 0.02, "flights": 0.03, "museum": 0.05}
UNRELATED_KEYWORDS = ("football", "weather")
POSTS, TITLES = 2_000, 60  # in an ordinary month; most posts are replies
TONE_SHARE = 0.4  # of titles; the others ask about transport, lodging and sights


class City(NamedTuple):
    visitors: np.ndarray
    signals: dict[str, np.ndarray]
    titles: list[list[str]]  # by month


def simulate(seed: int, has_useful_signals: bool = True) -> City:
    """Useless signals have the same season and noise, and follow causes that the counts do not."""
    random = np.random.default_rng(seed)
    steps = np.arange(len(MONTHS) + 1)  # the last month's signals lead one more

    def noise(size: float, persistence: float = 0) -> np.ndarray:
        return lfilter([1], [1, -persistence], random.normal(0, size, len(steps)))

    def causes() -> list[np.ndarray]:
        return [noise(size, PERSISTENCE) for size in (INTEREST, TALK, MOOD)]

    usual = GROWTH * steps + SEASON * np.cos(2 * np.pi * (steps - random.uniform(5, 7)) / 12)
    since = steps - MONTHS.get_loc(TRAVEL_STOPPED[0])
    depth = COLLAPSE * np.interp(since, [-1, 0, 1], [0, 0.3, 1]) * RECOVERY ** (since - 1).clip(0)
    gap = -depth * np.exp(noise(WAVES, WAVE_PERSISTENCE))
    interest, talk, mood = causes()
    visitors = 1e6 * np.exp(usual + gap + interest + talk + mood + noise(COUNT_NOISE))
    if not has_useful_signals:
        gap, (interest, talk, mood) = np.zeros(len(steps)), causes()

    searches = {
        word: usual + SEARCH_FALL * gap + interest + noise(size)
        for word, size in KEYWORD_NOISE.items()
    } | {word: noise(0.1, PERSISTENCE) for word in UNRELATED_KEYWORDS}
    signals = {f"trends:{w}": np.round(100 * np.exp(s - s.max()))[1:] for w, s in searches.items()}
    activity = np.exp(usual + FORUM_FALL * gap + talk)[1:]
    signals["posts:forum"] = random.poisson(POSTS * activity).astype(float)
    # Titles are hopeful when the mood is lifting or restrictions are easing.
    hope = 1 / (1 + np.exp(-np.diff(mood + gap) / MOOD))
    titles = [_titles(random, *month) for month in zip(TITLES * activity, hope, strict=True)]
    return City(visitors[:-1].round(), signals, titles)


def archive_of(cities: dict[str, City]) -> Archive:
    """Counts, signals and titles all become known as their month ends."""
    dates = {
        "month": MONTHS.to_timestamp(),
        "known_from": (MONTHS + 1).to_timestamp(),
        "known_until": pd.NaT,
    }
    versions = pd.concat(
        pd.DataFrame({"destination": key, "feature": name, "value": values, **dates})
        for key, city in cities.items()
        for name, values in {"visitors": city.visitors, **city.signals}.items()
    )
    titles = pd.concat(
        pd.DataFrame({"destination": key, "title": city.titles, **dates}).explode("title")
        for key, city in cities.items()
    )
    return Archive(
        versions.assign(is_closed=False),
        {key: Profile(key) for key in cities},
        (MONTHS[-1] + 1).end_time.date(),
        titles.dropna(subset="title"),
    )


def _titles(random: np.random.Generator, expected: float, hope: float) -> list[str]:
    plain = (1 - TONE_SHARE) / 3
    shares = dict.fromkeys(("transport", "lodging", "sights"), plain)
    shares |= {"rising": TONE_SHARE * hope, "falling": TONE_SHARE * (1 - hope)}
    themes = random.choice(list(shares), random.poisson(expected), p=list(shares.values()))
    return [" ".join(random.choice(THEMES[theme].split(), 3, replace=False)) for theme in themes]
