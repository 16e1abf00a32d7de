"""Every web source on one loopback server, answering with made-up data."""

import json
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from tests.loopback import Answer, Asked
from tests.models.made_up import seasonal_counts
from tests.warehouse.made_up_forum import FIRST_PAGE, paged, threads_of
from tests.warehouse.test_eurostat import airport_cube
from tests.warehouse.test_trends import TOKENS, points_of, timeline
from tests.warehouse.test_who import HEADER, reports

FIRST_MONTH = pd.Period("2008-01", "M")
# By the start of their paths. The forum has the rest.
SOURCES = ("eurostat", "who", "trends", "wikimedia")

WEB = '[web]\ncontact = "benchmark"\n'
SIGNALS = """
trends = {{ url = "{url}/trends", keywords = ["{key} hotel", "{key} museum", "{key} flight"] }}
wikipedia = {{ url = "{url}/wikimedia", articles = ["{key}"] }}
"""
TOWN = (
    """
[destinations.{key}]
country = "FR"
visitors = {{ url = "{url}/eurostat", airports = ["FR_LFPG"], lag = 0 }}
cases = {{ url = "{url}/who" }}
"""
    + SIGNALS
)
FORUM = f"""
[destinations.{{key}}.forums.travellers]
engine = "tripadvisor"
url = "{{url}}{FIRST_PAGE}"
permitted = true
delay = 0
"""


def source_of(asked: Asked) -> str | None:
    if asked.path == "/robots.txt":
        return None
    start = asked.path.split("/")[1]
    return start if start in SOURCES else "forum"


@dataclass
class Services:
    """A `respond` for Loopback. Each month Trends rescales its history, as the real one does."""

    last_month: pd.Period

    def __call__(self, asked: Asked) -> Answer | None:
        source = source_of(asked)
        return source and getattr(self, f"_{source}")(asked)

    def series(self, name: str) -> pd.Series:
        months = pd.period_range(FIRST_MONTH, self.last_month)
        return pd.Series(seasonal_counts(len(months), crc32(name.encode())).round(), months)

    def _eurostat(self, asked: Asked) -> Answer:
        counts = self.series("visitors").items()
        return Answer(airport_cube({("TOTAL", "FR_LFPG", str(month)): n for month, n in counts}))

    def _who(self, asked: Asked) -> Answer:
        days = pd.date_range(FIRST_MONTH.start_time, self.last_month.end_time)
        cases = np.random.default_rng(0).poisson(50, len(days))
        return Answer(HEADER + reports(cases, days[0].date(), step=1))

    def _trends(self, asked: Asked) -> Answer:
        if asked.method == "POST":  # the token names the keyword, for the request that follows
            keyword = json.loads(asked.param("req"))["comparisonItem"][0]["keyword"]
            return Answer(TOKENS.replace('"t"', json.dumps(keyword)))
        if not asked.param("token"):
            return Answer("a cookie")
        interest = self.series(asked.param("token"))
        interest *= np.random.default_rng(self.last_month.ordinal).normal(1, 0.02, len(interest))
        scaled = (100 * interest / interest.max()).round().astype(int).tolist()
        return timeline(points_of(scaled, str(FIRST_MONTH)))

    def _wikimedia(self, asked: Asked) -> Answer:
        views = self.series("views").items()
        return Answer(
            {"items": [{"timestamp": m.strftime("%Y%m0100"), "views": n} for m, n in views]}
        )

    def _forum(self, asked: Asked) -> Answer | None:
        """A thread a day, for the last few years."""
        newest = self.last_month.end_time.date()
        count = (newest - newest.replace(year=pd.Timestamp.now().year - 2, month=1, day=1)).days
        threads = [t._replace(id=t.day.toordinal(), replies=1) for t in threads_of(count, newest)]
        return paged(threads)(asked)
