"""What managers decide on: totals for years and groups, and the risk of exceeding a capacity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from models.history.snapshot import History
from models.planning.paths import sample_paths
from models.quantiles import COLUMNS, LEVELS, MEDIAN


@dataclass(frozen=True)
class Outlook:
    """Counts, then forecasts, on one calendar. Outlooks add up, and so do their months."""

    counts: pd.Series  # by month, through the origin; NaN where unreported
    medians: pd.Series  # by month, after it
    paths: np.ndarray  # by path, then month after the origin

    @classmethod
    def of(cls, history: History, quantiles: np.ndarray) -> Self:
        counted = len(history.visitors)
        months = pd.period_range(history.start, periods=counted + len(quantiles))
        return cls(
            pd.Series(history.visitors, months[:counted]),
            pd.Series(quantiles[:, MEDIAN], months[counted:]),
            sample_paths(history, quantiles),
        )

    @classmethod
    def total(cls, members: Sequence[Self]) -> Self:
        """A group, whose origin is its slowest member's. All must end on the same month."""
        future = max((member.medians.index for member in members), key=len)
        lines = [pd.concat([member.counts, member.medians]) for member in members]
        months = max((line.index for line in lines), key=len)
        # Before its first count a member adds nothing; a gap after it leaves the total unknown.
        line = reduce(pd.Series.add, [line.reindex(months, fill_value=0) for line in lines])
        paths = np.zeros((len(members[0].paths), len(future)))
        for member in members:
            paths[:, -len(member.medians) :] += member.paths - member.medians.to_numpy()
        return cls(line[: -len(future)], line[future], paths + line[future].to_numpy())

    def monthly_quantiles(self) -> np.ndarray:
        return _quantiles_around(self.medians.to_numpy(), self.paths)

    def years(self) -> Iterator[dict[str, Any]]:
        """A total for each year that is not fully counted."""
        counted_years, future_years = self.counts.index.year, self.medians.index.year
        before = self.counts[counted_years == future_years[0] - 1]
        previous = before.sum(min_count=12)
        for year in np.unique(future_years):
            counts, ahead = self.counts[counted_years == year].to_numpy(), future_years == year
            rest = self.medians.to_numpy()[ahead].sum(keepdims=True)
            [spread] = _quantiles_around(rest, self.paths[:, ahead].sum(axis=1, keepdims=True))
            total = counts.sum() + spread
            yield {
                "year": year,
                "counted_visitors": np.nansum(counts),
                "counted_months": np.isfinite(counts).sum(),
                "missing_months": np.isnan(counts).sum() + np.isnan(self.medians[ahead]).sum(),
                "previous_year_visitors": previous,
                "forecast": total[MEDIAN],
                **dict(zip(COLUMNS, total, strict=True)),
            }
            previous = total[MEDIAN] if len(counts) + ahead.sum() == 12 else np.nan

    def capacity_risk(self, capacities: np.ndarray) -> pd.DataFrame:
        excess = (self.paths - capacities).clip(min=0)
        return pd.DataFrame(
            {
                "month": self.medians.index.to_timestamp(),
                "capacity": capacities,
                "probability": (excess > 0).mean(axis=0),
                "expected_excess": excess.mean(axis=0),
            }
        )


def _quantiles_around(medians: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """The paths' spread around a sum of medians, so that every table adds up to the others."""
    quantiles = np.quantile(paths, LEVELS, axis=0).T
    return (quantiles - quantiles[:, [MEDIAN]] + medians[:, None]).clip(min=0)


def shock_factors(
    months: pd.PeriodIndex, start: pd.Period, change: float, length: int
) -> np.ndarray:
    """A change that strikes in one month and fades in even steps."""
    elapsed = months.asi8 - start.ordinal
    return 1 + change * np.where(elapsed >= 0, (1 - elapsed / length).clip(min=0), 0)
