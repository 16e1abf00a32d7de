"""pytrends, speaking through our own web client.

Private API of pytrends is used here, and nowhere else; see tests/test_private_apis.py.
"""

import warnings
from typing import Any

from pytrends.request import BASE_TRENDS_URL, TrendReq

from warehouse.errors import HighseasonError
from warehouse.http.client import Site
from warehouse.http.transport import Reply


class TrendsClient(TrendReq):
    """pytrends composes the requests; the site gives them our identity, limits and retries."""

    def __init__(self, site: Site, url: str) -> None:
        self._site, self._url = site, url.rstrip("/")
        super().__init__(hl="en-US", tz=0)

    def timeline(self, keyword: str, region: str, category: int) -> Reply:
        """Return the raw reply, since pytrends' own table shows both "<1" and "no data" as 0."""
        self.geo = region  # for "", pytrends would keep the previous keyword's region
        self.interest_over_time_widget: dict[str, Any] = {}  # and its token, if no new one came
        try:
            self.build_payload([keyword], cat=category, timeframe="all", geo=region)
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                self.interest_over_time()
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._site.unreadable(self._reply) from None
        return self._reply

    def GetGoogleCookie(self) -> dict[str, str]:
        # The site keeps the cookie, which comes even with these statuses.
        self._site.request(f"{self._url}/explore/", {"geo": "US"}, expect=(404, 429))
        return {}

    def _get_data(self, url: str, method: str, trim_chars: int, params: Any) -> dict[str, Any]:
        self._reply = self._site.request(
            url.replace(BASE_TRENDS_URL, self._url), params, method=method.upper(), expect=(400,)
        )
        if self._reply.status == 400:
            raise HighseasonError(
                "Google Trends rejected the query (HTTP 400); check `region` and `category`"
            )
        return self._reply.json_object(skip=trim_chars)
