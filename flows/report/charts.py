"""Charts as inline SVG. Positions are percentages, so that text keeps its size on any screen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from math import floor, log10

from markupsafe import Markup

from flows.report.publication import Row

HEIGHT, TOP, BOTTOM = 260, 22, 24  # pixels
INK, BLUE, RED, GREY = "#1d2733", "#1769aa", "#c0392b", "#5d6874"


@dataclass(frozen=True)
class Axes:
    """From months and visitors to a square of 1,000 units."""

    first: int
    last: int
    top: float

    def x(self, month: date, shift: float = 0) -> int:
        return round(1000 * (_ordinal(month) + shift - self.first) / (self.last - self.first))

    def y(self, value: float) -> int:
        return round(1000 * (1 - value / self.top))

    def pixels(self, value: float) -> int:
        return round(TOP + (HEIGHT - TOP - BOTTOM) * (1 - value / self.top))

    def path(self, points: Iterable[tuple[date, float | None]]) -> str:
        """An unreported month breaks the line."""
        runs = (run for is_gap, run in groupby(points, lambda p: p[1] is None) if not is_gap)
        return "".join(
            "M" + " ".join(f"{self.x(month)},{self.y(value or 0)}" for month, value in run) + "h0"
            for run in runs
        )


def fan_chart(place: Row) -> Markup:
    forecasts = place.forecasts
    counts = [(row.month, row.visitors) for row in place.counts]
    months = [month for month, _ in counts] + [row.month for row in forecasts]
    highest = max([v or 0 for _, v in counts] + [row.q95 for row in forecasts] + [1])
    capacities = [row for row in forecasts if row.capacity and row.capacity < 1.5 * highest]
    highest = max([highest, *(row.capacity for row in capacities)])
    axes = Axes(_ordinal(min(months)) - 1, _ordinal(max(months)) + 1, 1.04 * highest)
    joint = [(m, v) for m, v in counts if _ordinal(m) == _ordinal(forecasts[0].month) - 1]

    shapes = []
    for low, high in (("q05", "q95"), ("q10", "q90")):
        upper, lower = ([(r.month, getattr(r, edge)) for r in forecasts] for edge in (high, low))
        outline = axes.path([*joint, *upper, *lower[::-1]])
        shapes.append(f'<path d="{outline}" fill="{BLUE}" opacity=".15"/>')
    shapes.append(_line(axes.path(counts), INK))
    shapes.append(_line(axes.path([*joint, *((r.month, r.forecast) for r in forecasts)]), BLUE))
    if capacities:
        limit = axes.path((row.month, row.capacity) for row in capacities)
        shapes.append(_line(limit, RED, 'stroke-dasharray="3 5"'))
    return Markup(
        f'<svg role="img" aria-label="Monthly counts and forecast" width="100%" height="{HEIGHT}" '
        f'font-family="sans-serif" font-size="12" fill="{GREY}">{_nowcast_band(axes, forecasts)}'
        f'{_grid(axes, months)}<svg y="{TOP}" height="{HEIGHT - TOP - BOTTOM}" overflow="visible" '
        f'viewBox="0 0 1000 1000" preserveAspectRatio="none">{"".join(shapes)}</svg>'
        f"{_value_labels(axes)}</svg>"
    )


def standalone(chart: Markup) -> str:
    """As an image file, on white, which a dark page would not give it."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{HEIGHT}">'
        f'<rect width="100%" height="100%" fill="#fff"/>{chart}</svg>'
    )


def sparkline(values: Sequence[float]) -> Markup:
    """Columns from a zero line."""
    high, low = max(0, *values), min(0, *values)
    unit = 100 / ((high - low) or 1)
    zero = round(high * unit)
    columns = "".join(f"M{n}.5,{zero}v{round(-value * unit)}" for n, value in enumerate(values))
    return Markup(
        f'<svg class="spark" viewBox="0 -2 {len(values)} 104" preserveAspectRatio="none">'
        f'<path d="{columns}" stroke="{BLUE}" stroke-width=".75"/>'
        f'<path d="M0,{zero}H{len(values)}" stroke="{GREY}" stroke-width="2"/></svg>'
    )


def _line(path: str, colour: str, more: str = "") -> str:
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-linecap="round" '
        f'stroke-linejoin="round" vector-effect="non-scaling-stroke" {more}/>'
    )


def _nowcast_band(axes: Axes, forecasts: Sequence[Row]) -> str:
    months = [row.month for row in forecasts if row.is_nowcast]
    if not months:
        return ""
    left, right = axes.x(months[0], -0.5) / 10, axes.x(months[-1], 0.5) / 10
    return (
        f'<rect x="{left}%" y="{TOP}" width="{right - left:.1f}%" height="{HEIGHT - TOP - BOTTOM}" '
        f'fill="#fbe7b2"/><text x="{(left + right) / 2:.1f}%" y="{TOP - 7}" text-anchor="middle">'
        "not yet counted</text>"
    )


def _grid(axes: Axes, months: Sequence[date]) -> str:
    marks = [
        f'<rect y="{axes.pixels(value)}" width="100%" height="1" fill="#e1e5ea"/>'
        for value in (0, *_ticks(axes.top))
    ]
    for month in sorted(set(months)):
        if month.month == 1:
            x = axes.x(month, -0.5) / 10
            marks.append(
                f'<rect x="{x}%" y="{HEIGHT - BOTTOM}" width="1" height="18" fill="#c5ccd4"/>'
                f'<text x="{x}%" dx="4" y="{HEIGHT - 7}">{month.year}</text>'
            )
    return "".join(marks)


def _value_labels(axes: Axes) -> str:
    return "".join(
        f'<text y="{axes.pixels(value) - 4}" stroke="#fff" stroke-width="3" paint-order="stroke">'
        f"{f'{value / 1e6:g} million' if value >= 1e6 else f'{value:,g}'}</text>"
        for value in _ticks(axes.top)
    )


def _ticks(top: float) -> list[float]:
    power = 10.0 ** floor(log10(top / 5))
    step = next(size * power for size in (1, 2, 5, 10) if top / (size * power) <= 5)
    return [step * count for count in range(1, int(top / step) + 1)]


def _ordinal(month: date) -> int:
    return 12 * month.year + month.month
