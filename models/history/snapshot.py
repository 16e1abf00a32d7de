"""All that a model may see of one destination."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from hashlib import blake2b
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.months import Span

ORDINARY_ERROR = 0.15  # in logs: the error of a month whose gap is about 40%

UNKNOWN_ERROR = 1.0  # the error variance of a month that has no count to go by

KeywordRanking = Literal["levels", "changes"]


@dataclass(frozen=True)
class Profile:
    """What the user has declared about a destination."""

    key: str
    name: str = ""  # as people would search for it
    country: str | None = None
    language: str = "en"  # of its forums
    keywords: tuple[str, ...] | None = None  # the user's own; any other was discovered. None: all
    keyword_ranking: KeywordRanking = "changes"
    closed: tuple[pd.Period, ...] = ()  # past or planned
    disrupted: tuple[pd.Period, ...] = ()
    undisrupted: tuple[pd.Period, ...] = ()  # where a detected disruption is dismissed
    holidays_of: tuple[str, ...] = ()  # its visitors' home countries
    like: str | None = None  # the destination whose season it borrows while it is new

    @property
    def holiday_countries(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [self.country, *self.holidays_of])))


class View(Enum):
    """How much of what the reading found is left in the counts that a member sees."""

    USUAL = auto()  # nothing: they are gap-free, above zero, and at today's level
    WITH_GAPS = auto()  # collapses, recoveries and other spells, which it must then carry on itself
    RAW = auto()  # everything since the opening


class Panel(NamedTuple):
    """What the project's other destinations showed on the same date."""

    shocks: tuple[pd.Period, ...] = ()  # months in which most of them fell abruptly
    season: tuple[float, ...] = ()  # of those that resemble a new site: logs, from January on


@dataclass(frozen=True, eq=False)
class History:
    """One destination as it was known on one date.

    Arrays begin at `start` and have one value a month, NaN where it is unknown. `visitors` ends
    with the last count. Signals run on through the horizon, since they are often ahead of the
    counts. `SignalKind` says how they are named.
    """

    profile: Profile
    start: pd.Period
    visitors: np.ndarray
    horizon: int
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    titles: dict[pd.Period, tuple[str, ...]] = field(default_factory=dict)  # of whole months
    panel: Panel = field(default_factory=Panel)
    blanks: tuple[pd.Period, ...] = ()  # unreported, and counted as 0 for being shut every year
    # Set by the reading, in which each count becomes what it would be in an ordinary month today.
    log_error_variance: np.ndarray | None = None  # of that estimate; 0 where the count stands
    gaps: np.ndarray | None = None  # in logs: those left in the counts, by `View.WITH_GAPS`
    baseline: np.ndarray | None = None  # the reading's own quantiles of the usual path

    @cached_property
    def origin(self) -> pd.Period:
        """The last month counted."""
        return self.start + len(self.visitors) - 1

    @property
    def months(self) -> pd.PeriodIndex:
        """The counted months, then the horizon."""
        return pd.period_range(self.start, periods=len(self.visitors) + self.horizon)

    @property
    def future(self) -> pd.PeriodIndex:
        return pd.period_range(self.origin + 1, periods=self.horizon)

    @property
    def error_variance(self) -> np.ndarray:
        known = self.log_error_variance
        return np.zeros(len(self.visitors)) if known is None else known

    @property
    def is_ordinary(self) -> np.ndarray:
        """Whether each counted month stands much as it was counted."""
        return (self.error_variance < ORDINARY_ERROR**2) & np.isfinite(self.visitors)

    @property
    def as_reported(self) -> np.ndarray:
        return np.where(self.is_among(self.blanks)[: len(self.visitors)], np.nan, self.visitors)

    @property
    def open_counts(self) -> np.ndarray:
        """The counts, unknown where the reading found none to go by."""
        return np.where(self.error_variance < UNKNOWN_ERROR, self.visitors, np.nan)

    @property
    def counted_months(self) -> int:
        return int(np.isfinite(self.open_counts).sum())

    def is_among(self, months: Iterable[pd.Period]) -> np.ndarray:
        """For each month, counted or to come."""
        flags = np.zeros(len(self.visitors) + self.horizon, bool)
        steps = [month.ordinal - self.start.ordinal for month in months]
        flags[[step for step in steps if 0 <= step < len(flags)]] = True
        return flags

    def is_in(self, span: Span) -> np.ndarray:
        """For each counted month."""
        ordinals = self.start.ordinal + np.arange(len(self.visitors))
        return (span[0].ordinal <= ordinals) & (ordinals <= span[1].ordinal)

    def without_first(self, months: int) -> Self:
        signals = {name: values[months:] for name, values in self.signals.items()}
        return replace(
            self, start=self.start + months, visitors=self.visitors[months:], signals=signals
        )

    @cached_property
    def fingerprint(self) -> str:
        described = (
            self.profile,
            self.panel,
            self.blanks,
            self.start.ordinal,
            self.horizon,
            list(self.signals),
        )
        digest = blake2b(repr((described, self.titles)).encode(), digest_size=16)
        read = (
            np.asarray(each, float) for each in (self.log_error_variance, self.gaps, self.baseline)
        )
        for values in (self.visitors, *read, *self.signals.values()):
            digest.update(values.tobytes())
        return digest.hexdigest()
