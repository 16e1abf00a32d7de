"""What managers decide on: totals for periods and groups, and the risk of exceeding a capacity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.snapshot import History
from models.quantiles import COLUMNS, LEVELS, MEDIAN


class PeriodOfYear(NamedTuple):
    """The same months of each year, labelled by the year in which they start."""

    first_month: int = 1
    length: int = 12

    def ordinals(self, year: int) -> np.ndarray:
        return (year - 1970) * 12 + self.first_month - 1 + np.arange(self.length)

    def first_year_after(self, origin: pd.Period) -> int:
        """The first year that is not fully counted at that origin."""
        years = range(origin.year - 1, origin.year + 2)
        return next(year for year in years if self.ordinals(year)[-1] > origin.ordinal)


@dataclass(frozen=True, eq=False)
class Outlook:
    """Counts, then forecasts, on one calendar. Outlooks add up, and so do their months."""

    start: pd.Period
    line: np.ndarray  # by month: the counts, NaN where unreported, then the medians
    paths: np.ndarray  # by path, then month after the origin
    complete_from: pd.Period  # when the last of its members began to report

    @classmethod
    def of(cls, history: History, medians: np.ndarray, paths: np.ndarray) -> Self:
        return cls(history.start, np.append(history.visitors, medians), paths, history.start)

    @classmethod
    def total(cls, members: Sequence[Self]) -> Self:
        """A group, whose origin is its slowest member's, as far ahead as all of them reach.

        Before its first count a member adds nothing. A gap after it leaves the total unknown.
        """
        start = min(member.start for member in members)
        months = np.arange(start.ordinal, min(member.end.ordinal for member in members) + 1)
        future = months[months > min(member.origin.ordinal for member in members)]
        line, paths = np.zeros(len(months)), np.zeros((len(members[0].paths), len(future)))
        for member in members:
            line += member.line_at(months)
            paths += member.paths_at(future)
        return cls(start, line, paths, max(member.complete_from for member in members))

    @property
    def end(self) -> pd.Period:
        return self.start + len(self.line) - 1

    @property
    def origin(self) -> pd.Period:
        return self.end - self.paths.shape[1]

    @property
    def counts(self) -> pd.Series:
        months = pd.period_range(self.start, self.origin)
        return pd.Series(self.line[: len(months)], months)

    @property
    def future(self) -> pd.PeriodIndex:
        return pd.period_range(self.origin + 1, self.end)

    def line_at(self, ordinals: np.ndarray) -> np.ndarray:
        steps = ordinals - self.start.ordinal
        return np.where(steps >= 0, self.line[steps.clip(min=0)], 0)

    def paths_at(self, ordinals: np.ndarray) -> np.ndarray:
        """By path and month. A counted month is the same on every path."""
        steps = ordinals - self.origin.ordinal - 1
        return np.where(steps >= 0, self.paths[:, steps.clip(min=0)], self.line_at(ordinals))

    def monthly_quantiles(self) -> np.ndarray:
        return _quantiles(self.line_at(self.future.asi8), self.paths)

    def totals(
        self,
        period: PeriodOfYear,
        last_year: int,
        targets: Mapping[int, float] | None = None,
        base_year: int | None = None,
    ) -> list[dict[str, Any]]:
        """A row for each year in which the period is not fully counted."""
        rows = []
        for year in range(period.first_year_after(self.origin), last_year + 1):
            months = period.ordinals(year)
            line, sums = self.line_at(months), self.paths_at(months).sum(axis=1)
            counts = line[(months >= self.start.ordinal) & (months <= self.origin.ordinal)]
            [quantiles] = _quantiles(line.sum(keepdims=True), sums[:, None])
            target = (targets or {}).get(year, np.nan)
            rows.append(
                {
                    "year": year,
                    "first_month": np.datetime64(int(months[0]), "M").item(),
                    "last_month": np.datetime64(int(months[-1]), "M").item(),
                    "counted_visitors": np.nansum(counts),
                    "counted_months": np.isfinite(counts).sum(),
                    "missing_months": np.isnan(line).sum(),
                    "previous_year_visitors": self._whole_total(period, year - 1),
                    "base_year_visitors": self._whole_total(period, base_year),
                    "target": target,
                    "target_probability": np.heaviside(sums - target, 1).mean(),  # or NaN
                    "forecast": quantiles[MEDIAN],
                    **dict(zip(COLUMNS, quantiles, strict=True)),
                }
            )
        return rows

    def capacity_risk(self, capacities: np.ndarray) -> pd.DataFrame:
        excess = (self.paths - capacities).clip(min=0)
        return pd.DataFrame(
            {
                "month": self.future.to_timestamp(),
                "capacity": capacities,
                "probability": (excess > 0).mean(axis=0),
                "expected_excess": excess.mean(axis=0),
            }
        )

    def _whole_total(self, period: PeriodOfYear, year: int | None) -> float:
        """A total to compare with. It is NaN unless every member reported all of the period."""
        if year is None:
            return np.nan
        months = period.ordinals(year)
        is_whole = self.complete_from.ordinal <= months[0] and months[-1] <= self.end.ordinal
        return self.line_at(months).sum() if is_whole else np.nan


def _quantiles(medians: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """The paths' own quantiles, but for the middle one: a sum of medians, so that tables add up.

    Skewed paths put their median a little above that sum. A quantile that would cross it stops.
    """
    quantiles, middle = np.quantile(paths, LEVELS, axis=0).T, medians[:, None]
    lower, upper = quantiles[:, :MEDIAN], quantiles[:, MEDIAN + 1 :]
    return np.hstack([np.minimum(lower, middle), middle, np.maximum(upper, middle)])
