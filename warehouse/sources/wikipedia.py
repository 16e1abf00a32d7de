"""Monthly views of Wikipedia articles, from Wikimedia's pageviews API."""

from collections.abc import Iterator
from typing import Annotated
from urllib.parse import quote

import pandas as pd
from pydantic import Field, StringConstraints

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.http.client import Url
from warehouse.sources.source import Context, Download, Request, Source

FIRST_DAY = "20150701"  # of the API's data
# The API allows 200 requests a minute to those who give a contact, and 10 to others.
DELAY_WITH_CONTACT, DELAY_WITHOUT = 0.3, 6.0

Article = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"[^.\s]")]


class WikipediaViews(Source):
    articles: tuple[Article, ...] = Field(min_length=1)
    language: str = Field(default="en", pattern=r"^[a-z][a-z-]*$")
    url: Url = "https://wikimedia.org/api/rest_v1"

    @property
    def provider(self) -> str:
        return "Wikimedia"

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        unknown = []
        for article in dict.fromkeys(self.articles):
            if download := self._views(article, context):
                yield download
            else:
                unknown.append(repr(article))
        if unknown:
            raise HighseasonError(
                f"Wikimedia has no views of {', '.join(unknown)} on {self.language}.wikipedia; "
                "give each title exactly as the article does, capitals included"
            )

    def _views(self, article: str, context: Context) -> Download | None:
        site = context.web.site(self.provider, self.url)
        site.delay = DELAY_WITH_CONTACT if context.web.settings.contact else DELAY_WITHOUT
        # The API gives an incomplete month as a smaller sum with no flag, so ask for none.
        last_month = pd.Period(context.today - pd.Timedelta(days=1), "M") - 1
        title = quote(article.replace(" ", "_"), safe="")
        reply = site.request(
            f"{self.url.rstrip('/')}/metrics/pageviews/per-article/{self.language}.wikipedia"
            f"/all-access/user/{title}/monthly/{FIRST_DAY}/{last_month.end_time:%Y%m%d}",
            expect=(404,),
        )
        content = reply.json_object()
        if content.get("status") == 404 or content.get("items") == []:
            return None
        try:
            items = pd.DataFrame(content["items"])
            months = pd.to_datetime(items["timestamp"], format="%Y%m%d%H").dt.to_period("M")
            views = items["views"].astype(float).set_axis(months)
            views = views.reindex(pd.period_range(months.min(), min(months.max(), last_month)))
        except (LookupError, TypeError, ValueError):
            raise site.unreadable(reply) from None
        return (
            None
            if views.empty
            else Download(FeatureKind.WIKIPEDIA.feature(article), views, reply.body)
        )
