"""Numbers and findings in plain words."""

from collections.abc import Sequence
from datetime import date

from flows.report.publication import Row

AT_RISK = 0.1  # the chance of exceeding capacity from which a month is listed
STEADY = 0.01


def rounded(visitors: float | None) -> str:
    """Three significant digits: more would claim a precision that no forecast has."""
    if visitors is None:
        return "–"
    value = float(f"{visitors:.3g}")
    return f"{value / 1e6:g} million" if abs(value) >= 1e6 else f"{round(value):,}"


def signed(visitors: float | None) -> str:
    if visitors is None or not round(visitors):
        return rounded(visitors and 0)
    return ("+" if visitors > 0 else "−") + rounded(abs(visitors))


def percent(share: float | None, sign: str = "") -> str:
    if share is None:
        return "–"
    return f"{share:{sign}.0%}".replace("-", "−") if round(100 * share) else "0%"


def chance(probability: float) -> str:
    return "over 99%" if probability > 0.99 else percent(probability)


def month_name(month: date | None) -> str:
    return f"{month:%b %Y}" if month else "–"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def months_at_risk(place: Row) -> list[Row]:
    return [m for m in place.forecasts if (m.probability or 0) >= AT_RISK and not m.is_nowcast]


def next_year(place: Row) -> Row | None:
    """The total for the year after the one in which its forecast was made."""
    return next((year for year in place.years if year.year == place.as_of.year + 1), None)


def place_headline(place: Row) -> str:
    if (year := next_year(place)) is None or year.forecast is None:
        return "There is no forecast."
    line = f"Expect about {rounded(year.forecast)} visitors in {year.year}"
    if year.growth is None:
        return f"{line}."
    if abs(year.growth) < STEADY:
        return f"{line}, much the same as in {year.year - 1}."
    direction = "more" if year.growth > 0 else "fewer"
    return f"{line}, {abs(year.growth):.0%} {direction} than in {year.year - 1}."


def overall_headline(places: Sequence[Row], year: int) -> str:
    if len(places) == 1:
        line = place_headline(places[0])
    else:
        growths = [y.growth or 0 for place in places for y in place.years if y.year == year]
        outlooks = {
            "grow": sum(growth >= STEADY for growth in growths),
            "hold steady": sum(abs(growth) < STEADY for growth in growths),
            "shrink": sum(growth <= -STEADY for growth in growths),
        }
        parts = [
            f"all to {verb}" if count == len(places) else f"{count:,} to {verb}"
            for verb, count in outlooks.items()
            if count
        ]
        line = f"Of {len(places):,} destinations, we expect {_listed(parts)} in {year}."
    crowded = [place.name for place in places if months_at_risk(place)]
    if crowded:
        names = _listed(crowded) if len(crowded) <= 3 else f"{len(crowded):,} of them"
        line += f" {names} may exceed capacity."
    return line


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
