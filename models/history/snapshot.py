"""All that a model may see of one destination."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Literal

import numpy as np
import pandas as pd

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
        return tuple(sorted({*self.holidays_of, *filter(None, [self.country])}))


@dataclass(frozen=True, eq=False)
class History:
    """One destination as it was known on one date.

    Arrays begin at `start` and have one value a month, NaN where it is unknown. `visitors` ends
    with the last count. Signals run on through the horizon, since they are often ahead of the
    counts. They are named "cases", "text", "posts:<forum>", "trends:<keyword>",
    "wikipedia:<article>" or "signal:<name>".
    """

    profile: Profile
    start: pd.Period
    visitors: np.ndarray
    horizon: int
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    titles: dict[pd.Period, tuple[str, ...]] = field(default_factory=dict)  # of whole months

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

    @cached_property
    def fingerprint(self) -> str:
        described = (self.profile, self.start.ordinal, self.horizon, list(self.signals))
        digest = blake2b(repr((described, self.titles)).encode(), digest_size=16)
        for values in (self.visitors, *self.signals.values()):
            digest.update(values.tobytes())
        return digest.hexdigest()
