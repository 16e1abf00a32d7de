"""What differs between one March and the next: moving feasts, weekends and leap days."""

from functools import cache

import numpy as np
import pandas as pd

from models.history.feasts import FEASTS, YEARS, feast_dates
from models.history.observance import Observance, observances

FIRST_MONTH = np.datetime64(f"{YEARS[0]}-01")
MONTH_STARTS = (FIRST_MONTH + np.arange(12 * len(YEARS) + 1)).astype("datetime64[D]")
# Days before and after a feast's travel. Not tuned: the week and the weekend on either side.
SHOULDER = 9
# Feasts large enough to move the visitors of a country that does not keep them.
WORLD_FEASTS = (
    "easter",
    "carnival",
    "ascension",
    "whitsun",
    "lunar_new_year",
    "mid_autumn",
    "ramadan",
    "eid_al_fitr",
    "eid_al_adha",
    "diwali",
)


def holiday_days(countries: tuple[str, ...], months: pd.PeriodIndex) -> dict[str, np.ndarray]:
    """Each month's days of travel, for every feast that any of the countries keeps.

    "easter" is always there: it is the first country's, or the Western one. The other church's
    feasts have its name in front, as in "orthodox_easter".
    """
    return {
        name: _at(_days_per_month(kept, FEASTS[kept.feast].travel), months.asi8)
        for name, kept in _kept(countries).items()
    }


def calendar_terms(
    countries: tuple[str, ...], start: pd.Period, length: int
) -> dict[str, np.ndarray]:
    """The leap day, weekend days and the countries' feasts, in days more than usual for the month.

    Each feast also has `<name>:before` and `<name>:after`, for the days next to its days of travel,
    and `<name>:eve` for those of its days of travel that come before the feast itself.
    """
    tables = dict(_fixed_days())
    for name, kept in _kept(countries).items():
        travel = FEASTS[kept.feast].travel
        before = range(travel.start - SHOULDER, travel.start)
        after = range(travel.stop, travel.stop + SHOULDER)
        tables[name] = _days_per_month(kept, travel)
        if travel.start < 0 < travel.stop:
            tables[f"{name}:eve"] = _days_per_month(kept, range(travel.start, 0))
        tables[f"{name}:before"] = _days_per_month(kept, before)
        tables[f"{name}:after"] = _days_per_month(kept, after)
    return _more_than_usual(tables, start, length)


def foreign_feast_terms(
    countries: tuple[str, ...], start: pd.Period, length: int
) -> dict[str, np.ndarray]:
    """The world's large feasts that none of the countries keeps, in days more than usual.

    No name is also in `calendar_terms`. Orthodox countries get "western_easter".
    """
    kept = _kept(countries)
    foreign = [Observance(name) for name in WORLD_FEASTS if Observance(name) not in kept.values()]
    tables = {
        f"western_{other.feast}" if other.feast in kept else other.feast: _days_per_month(
            other, FEASTS[other.feast].travel
        )
        for other in foreign
    }
    return _more_than_usual(tables, start, length)


def _kept(countries: tuple[str, ...]) -> dict[str, Observance]:
    """The feasts of all the countries, by the names of their terms."""
    kept = [one for country in countries for one in observances(country)] or [Observance("easter")]
    main_church = kept[0].church
    return {
        one.feast
        if FEASTS[one.feast].dates or one.church == main_church
        else f"{one.church}_{one.feast}": one
        for one in kept
    }


@cache
def _days_per_month(observance: Observance, offsets: range) -> np.ndarray:
    days = np.sort((feast_dates(*observance)[:, None] + np.array(offsets)).ravel())
    return np.diff(np.searchsorted(days, MONTH_STARTS)).astype(float)


@cache
def _fixed_days() -> dict[str, np.ndarray]:
    lengths = np.diff(MONTH_STARTS).astype(float)
    weekends = np.busday_count(MONTH_STARTS[:-1], MONTH_STARTS[1:], weekmask="Fri Sat Sun")
    return {"leap_day": lengths, "weekend": weekends - lengths * 3 / 7}


def _more_than_usual(
    tables: dict[str, np.ndarray], start: pd.Period, length: int
) -> dict[str, np.ndarray]:
    ordinals = start.ordinal + np.arange(length)
    by_year = {name: days.reshape(-1, 12) for name, days in tables.items()}
    return {
        name: _at((days - days.mean(axis=0)).ravel(), ordinals) for name, days in by_year.items()
    }


def _at(table: np.ndarray, ordinals: np.ndarray) -> np.ndarray:
    return table.take(ordinals - FIRST_MONTH.astype(int), mode="clip")
