"""The moving feasts that matter to travel: their dates, and the days on which people travel."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

# The library's private calendars, used nowhere else. Its public interface gives a feast only for
# the years in which some country had a day off for it, and takes seconds over 150 years.
from holidays.calendars.chinese import _ChineseLunisolar as Chinese
from holidays.calendars.hebrew import _HebrewLunisolar as Hebrew
from holidays.calendars.hindu import _HinduLunisolar as Hindu
from holidays.calendars.islamic import _IslamicLunar as Islamic
from holidays.calendars.mongolian import _MongolianLunisolar as Mongolian

YEARS = range(1950, 2100)
METONIC_CYCLE = 19  # years after which the moon's phases return to the same dates, within a day

Church = Literal["western", "orthodox"]


class Feast(NamedTuple):
    pattern: str  # matches its English names among a country's holidays
    # By year, its (month, day), or two of them. None if it is counted from Easter Sunday.
    dates: Mapping[int, Any] | None
    travel: range  # days from that date: the days off, and the weekend or journeys around them


FEASTS = {
    "easter": Feast("Easter", None, range(-6, 4)),
    "carnival": Feast(
        "Carnival|Shrove|Mardi Gras|Ash Wednesday|Green Monday", None, range(-50, -45)
    ),
    "ascension": Feast("Ascension", None, range(39, 43)),
    "whitsun": Feast("Whit|Pentecost|Trinity|Holy Spirit", None, range(47, 52)),
    "corpus_christi": Feast("Corpus", None, range(60, 64)),
    "lunar_new_year": Feast(
        "(Chinese|Lunar|Korean) New Year|Spring Festival",
        Chinese.LUNAR_NEW_YEAR_DATES,
        range(-2, 7),
    ),
    # Mongolia's new year, which in some years is a month after China's.
    "tsagaan_sar": Feast("Lunar New Year", Mongolian.TSAGAAN_SAR_DATES, range(-1, 5)),
    "dragon_boat": Feast("Dragon Boat|Tuen Ng", Chinese.DRAGON_BOAT_DATES, range(-1, 3)),
    "mid_autumn": Feast("Mid-Autumn|Chuseok", Chinese.MID_AUTUMN_DATES, range(-1, 3)),
    "ramadan": Feast("Eid al-Fitr", Islamic.EID_AL_FITR_DATES, range(-29, 0)),
    "eid_al_fitr": Feast("Eid al-Fitr", Islamic.EID_AL_FITR_DATES, range(5)),
    "eid_al_adha": Feast("Eid al-Adha", Islamic.EID_AL_ADHA_DATES, range(5)),
    "holi": Feast(r"Holi\b|Phagwa|Fagu", Hindu.HOLI_DATES, range(-1, 3)),
    "dashain": Feast("Dashain|Dassain|Dussehra", Hindu.DUSSEHRA_DATES, range(-4, 4)),
    # The library's longer table of Diwali is a month late in 2006, 2009, 2017, 2025 and 2028.
    "diwali": Feast("Diwali|Deepavali|Tihar", Hindu.DIWALI_INDIA_DATES, range(-2, 4)),
    "passover": Feast("Pesach|Passover", Hebrew.PASSOVER_DATES, range(7)),
    "sukkot": Feast("Sukkot", Hebrew.SUKKOT_DATES, range(8)),
}


@cache
def feast_dates(name: str, church: Church) -> np.ndarray:
    """The dates from which a feast's days of travel are counted, in all of `YEARS`."""
    table = FEASTS[name].dates
    if table is None:
        sundays = [
            easter(year, EASTER_ORTHODOX if church == "orthodox" else EASTER_WESTERN)
            for year in YEARS
        ]
        return np.array(sundays, "datetime64[D]")
    return np.array([day for year in YEARS for day in _dates_in(year, table)], "datetime64[D]")


def _dates_in(year: int, table: Mapping[int, Any]) -> list[date]:
    """A year's dates. Beyond the Hindu and Mongolian tables, they repeat by the Metonic cycle."""
    tabled = year
    while tabled not in table:
        tabled += METONIC_CYCLE if year < min(table) else -METONIC_CYCLE
    days = np.reshape(table[tabled], (-1, 2)).tolist()
    return [date(year, month, 1) + timedelta(day - 1) for month, day in days]
