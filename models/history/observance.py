"""Which moving feasts a country keeps, and by which church's Easter."""

import re
from datetime import date
from functools import cache
from typing import NamedTuple

import holidays
import numpy as np

from models.history.feasts import FEASTS, Church, feast_dates

# Listed, because days off do not tell: Russia has none at Easter, and Egypt's has another name.
# Where both Easters are holidays, the larger church's comes first. Any other country is Western.
CHURCHES: dict[tuple[Church, ...], str] = {
    ("orthodox",): "BG CY EG ER ET GE GR MD ME MK RO RS RU SD UA",
    ("orthodox", "western"): "BA BY PS SY",
    ("western", "orthodox"): "AL LB XK",
}
# The library's other categories are the days off of a minority, such as Argentina's "islamic".
CATEGORIES = {"public", "optional", "government", "bank", "de_facto", "school", "workday"}
# Germany's Corpus Christi (6 of 16 states) counts; Mardi Gras in the United States does not.
MIN_SHARE_OF_REGIONS = 1 / 3
# A year in which China's and Mongolia's new years, which share a name, are a month apart.
REFERENCE_YEAR = 2025
MAX_DAYS_APART = 3  # between a country's day off and the feast's days of travel


class Observance(NamedTuple):
    feast: str
    church: Church = "western"  # matters only to the feasts that are counted from Easter


@cache
def observances(country: str) -> tuple[Observance, ...]:
    """The feasts that a country keeps, beginning with its Easter, which every country has."""
    listed = [churches for churches, codes in CHURCHES.items() if country in codes.split()]
    churches: tuple[Church, ...] = listed[0] if listed else ("western",)
    regions = _holidays_by_region(country)
    kept = [Observance("easter", church) for church in churches]
    for name, feast in FEASTS.items():
        for church in ("western",) if feast.dates else churches:
            observance = Observance(name, church)
            if (
                observance not in kept
                and _share_keeping(observance, regions) >= MIN_SHARE_OF_REGIONS
            ):
                kept.append(observance)
    return tuple(kept)


def _holidays_by_region(country: str) -> list[dict[date, str]]:
    """Each subdivision's holidays in the reference year, the national ones included."""
    try:
        nation = holidays.country_holidays(country)
    except NotImplementedError:
        return [{}]
    return [
        dict(
            holidays.country_holidays(
                country,
                subdiv=region,
                years=REFERENCE_YEAR,
                categories=CATEGORIES.intersection(nation.supported_categories),
                observed=False,
                language="en_US",
            )
        )
        for region in nation.subdivisions or [None]
    ]


def _share_keeping(observance: Observance, regions: list[dict[date, str]]) -> float:
    """The share of regions with a holiday that has both the feast's name and its date."""
    feast, dates = FEASTS[observance.feast], feast_dates(*observance)
    offsets = np.arange(feast.travel.start - MAX_DAYS_APART, feast.travel.stop + MAX_DAYS_APART)
    that_year = dates[dates.astype("datetime64[Y]") == np.datetime64(str(REFERENCE_YEAR))]
    near = (that_year[:, None] + offsets).ravel().tolist()
    has_name = re.compile(feast.pattern).search
    return float(
        np.mean([any(has_name(region[day]) for day in near if day in region) for region in regions])
    )
