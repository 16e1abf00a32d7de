"""Monthly search interest from Google Trends."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, StringConstraints

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.http.client import Url
from warehouse.sources.source import Context, Download, Request, Source

OPENING_REQUESTS = 2  # robots.txt and the cookie
REQUESTS_PER_KEYWORD = 2  # a token, then the series
FIRST_WAIT = 10.0  # seconds before a retry; a judgement, as Google's throttle outlasts a short wait
PREFIX = b")]}',"
BELOW_ONE = 0.5  # stands for Google's "<1": the middle of that range

Keyword = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


def plan_keywords(wanted: pd.DataFrame, budget_requests: int) -> dict[str, tuple[str, ...]]:
    """The keywords that each destination may fetch in this run.

    `wanted` has the columns destination, keyword, is_in_use and last_tried_at (NaT if never).
    Keywords in use come first. Within each kind, destinations take turns, the one served longest
    ago first, and each offers the keyword that has waited longest.
    """
    queue = wanted.assign(is_candidate=~wanted["is_in_use"].astype(bool))
    queue["tried_on"] = pd.to_datetime(queue["last_tried_at"]).dt.strftime("%Y-%m-%d").fillna("")
    queue = queue.sort_values(["is_candidate", "tried_on"], kind="stable")
    queue = queue.drop_duplicates(["destination", "keyword"])
    by_destination = queue.groupby(["is_candidate", "destination"])["tried_on"]
    queue["turn"] = by_destination.cumcount()
    queue["last_served"] = by_destination.transform("max")
    queue = queue.sort_values(["is_candidate", "turn", "last_served"], kind="stable")
    affordable = max(budget_requests - OPENING_REQUESTS, 0) // REQUESTS_PER_KEYWORD
    chosen = queue.head(affordable).groupby("destination")["keyword"].agg(tuple)
    return {destination: chosen.get(destination, ()) for destination in wanted["destination"]}


def read_timeline(
    points: list[dict[str, Any]], this_month: pd.Period
) -> tuple[pd.Series, dict[pd.Period, str]]:
    """Values and notes of the months that have ended; no values if none has data."""
    starts = pd.to_datetime([int(point["time"]) for point in points], unit="s")
    months = starts.to_period("M")
    if months.has_duplicates or not starts.is_month_start.all():
        raise HighseasonError(
            "Google Trends sent days or weeks in place of months; export the series by hand"
        )
    has_data = np.array([point["hasData"][0] for point in points], dtype=bool)
    is_partial = np.array([point.get("isPartial", False) for point in points], dtype=bool)
    values = pd.Series([point["value"][0] for point in points], months, dtype=float)
    values = values.where(has_data)[~is_partial & (months < this_month)].sort_index()
    if values.isna().all():
        return values.iloc[:0], {}
    return values.replace(0, BELOW_ONE), dict.fromkeys(values.index[values == 0], "<1")


class GoogleTrends(Source):
    keywords: tuple[Keyword, ...] = ()
    region: str = Field(default="", pattern=r"^([A-Z]{2}(-[A-Z0-9]+)*)?$")  # of those who search
    category: int = Field(default=0, ge=0)
    discover: bool = True  # whether forum titles may propose further keywords
    url: Url = "https://trends.google.com/trends"

    @property
    def provider(self) -> str:
        return "Google Trends"

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        # One keyword a request: terms asked together share a scale, and a large one flattens all.
        for keyword in request.keywords:
            query = (self.url, keyword, self.region, self.category)
            yield context.once(query, partial(self._interest, keyword, context))

    def _interest(self, keyword: str, context: Context) -> Download:
        from warehouse.sources.trends_client import TrendsClient

        site = context.web.site(self.provider, self.url, obeys_robots=True)
        site.first_wait = FIRST_WAIT
        budget = context.web.settings.trends_budget
        needed = max(site.requests_sent, OPENING_REQUESTS) + REQUESTS_PER_KEYWORD
        if needed > budget and not site.is_stopped:
            raise HighseasonError(
                f"this run's {budget} requests to Google Trends were spent before {keyword!r}; "
                "run again later, or raise trends_budget under [web]"
            )
        client = context.once((TrendsClient, self.url), lambda: TrendsClient(site, self.url))
        reply = client.timeline(keyword, self.region, self.category)
        try:
            points = reply.json_object(skip=len(PREFIX))["default"]["timelineData"]
            values, notes = read_timeline(points, pd.Period(context.today, "M"))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise site.unreadable(reply) from None
        return Download(FeatureKind.TRENDS.feature(keyword), values, reply.body, notes)
