"""What differs between one March and the next: moving holidays, weekends and leap days."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

YEARS = range(1950, 2100)
FIRST_MONTH = np.datetime64(f"{YEARS[0]}-01")
MONTH_STARTS = (FIRST_MONTH + np.arange(12 * len(YEARS) + 1)).astype("datetime64[D]")


class Feast(NamedTuple):
    pattern: str  # of its English name among a country's public holidays
    days: tuple[int, ...]  # on which people travel, from Easter Sunday or the feast's first day


EASTER_DAYS = tuple(range(-6, 4))
AFTER_EASTER = {
    "carnival": Feast("Carnival|Shrove", tuple(range(-50, -45))),
    "ascension": Feast("Ascension Day", tuple(range(39, 43))),
    "whitsun": Feast("Whit |Pentecost", tuple(range(47, 52))),
    "corpus_christi": Feast("Corpus Christi", tuple(range(60, 64))),
}
LUNAR = {
    "lunar_new_year": Feast("(Chinese|Lunar|Korean) New Year(?!'s Eve)", tuple(range(-2, 7))),
    "mid_autumn": Feast("Mid-Autumn|Chuseok", tuple(range(-1, 3))),
    "ramadan": Feast("Eid al-Fitr", tuple(range(-29, 0))),
    "eid_al_fitr": Feast("Eid al-Fitr", tuple(range(5))),
    "eid_al_adha": Feast("Eid al-Adha", tuple(range(5))),
    "diwali": Feast("Diwali|Deepavali", tuple(range(-2, 4))),
    "passover": Feast("^Pesach", tuple(range(7))),
    "sukkot": Feast("^Sukkot", tuple(range(8))),
}


def holiday_days(country: str | None, months: pd.PeriodIndex) -> dict[str, np.ndarray]:
    """The days of each moving holiday that fall in each month.

    Easter moves travellers nearly everywhere, so every country has it, as has an unknown one.
    """
    return {name: _at(days, months.asi8) for name, days in _holiday_table(country).items()}


def calendar_terms(country: str | None, start: pd.Period, length: int) -> dict[str, np.ndarray]:
    """Holidays, weekend days and the leap day, in days more than is usual for the month."""
    ordinals = start.ordinal + np.arange(length)
    return {name: _at(days, ordinals) for name, days in _unusual_days(country).items()}


def _at(table: np.ndarray, ordinals: np.ndarray) -> np.ndarray:
    return table.take(ordinals - FIRST_MONTH.astype(int), mode="clip")


@cache
def _unusual_days(country: str | None) -> dict[str, np.ndarray]:
    lengths = np.diff(MONTH_STARTS).astype(float)
    weekends = np.busday_count(MONTH_STARTS[:-1], MONTH_STARTS[1:], weekmask="Fri Sat Sun")
    table = {"leap_day": lengths, "weekend": weekends - lengths * 3 / 7, **_holiday_table(country)}
    by_year = {name: days.reshape(-1, 12) for name, days in table.items()}
    return {name: (days - days.mean(axis=0)).ravel() for name, days in by_year.items()}


@cache
def _holiday_table(country: str | None) -> dict[str, np.ndarray]:
    public = _public_holidays(country)
    easters = max(
        [easter(year, EASTER_WESTERN) for year in YEARS],
        [easter(year, EASTER_ORTHODOX) for year in YEARS],
        key=lambda sundays: np.isin(_around(sundays, (-2, 0, 1)), _around(public, (0,))).sum(),
    )
    table = {"easter": _per_month(_around(easters, EASTER_DAYS))}
    for name, feast in (AFTER_EASTER | LUNAR).items():
        if first_days := _first_days(public, feast.pattern):
            anchors = easters if name in AFTER_EASTER else first_days
            table[name] = _per_month(_around(anchors, feast.days))
    return table


def _public_holidays(country: str | None) -> dict[date, str]:
    import holidays

    if country not in holidays.list_supported_countries():
        return {}
    return dict(holidays.country_holidays(country, years=YEARS, observed=False, language="en_US"))


def _first_days(public: dict[date, str], pattern: str) -> list[date]:
    days = sorted(day for day, name in public.items() if re.search(pattern, name))
    before = [date.min, *days]
    return [day for day, last in zip(days, before, strict=False) if (day - last).days > 30]


def _around(anchors: Iterable[date], offsets: tuple[int, ...]) -> np.ndarray:
    return (np.array(list(anchors), "datetime64[D]")[:, None] + np.array(offsets)).ravel()


def _per_month(days: np.ndarray) -> np.ndarray:
    return np.diff(np.searchsorted(np.sort(days), MONTH_STARTS)).astype(float)
