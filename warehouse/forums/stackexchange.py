"""Questions from the Stack Exchange API."""

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from html import unescape
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from warehouse.errors import HighseasonError
from warehouse.forums.engine import Page, WebEngine, thread_table
from warehouse.http.client import Site, Url
from warehouse.http.transport import Reply
from warehouse.sources.source import Context

KEY_VARIABLE = "STACKEXCHANGE_KEY"
QUERY = {"sort": "creation", "order": "asc", "pagesize": 100, "page": 1}


class StackExchangeForum(WebEngine):
    engine: Literal["stackexchange"] = "stackexchange"
    tags: tuple[Annotated[str, Field(min_length=1)], ...] = Field(min_length=1)  # any of them
    site: str = "travel"
    url: Url = "https://api.stackexchange.com/2.3"

    @property
    def provider(self) -> str:
        return "Stack Exchange"

    @property
    def listing(self) -> str:
        return " ".join([self.url, self.site, *self.tags])

    @property
    def restriction(self) -> str:
        return "Stack Exchange's policy forbids collecting for model training without consent"

    def pages(self, cursor: Any, seen_through: date | None, context: Context) -> Iterator[Page]:
        site = self._site(context, obeys_robots=False)
        start = int(max(self.first_day, pd.Timestamp(seen_through or 0)).timestamp()) - 1
        start = max(start, 0)
        cursor = cursor or [0, start]
        while cursor:
            number, after = cursor
            reply = self._ask(site, self.tags[number], after)
            try:
                content = reply.json_object()
                questions, has_more = content["items"], content["has_more"]
                threads = thread_table(map(_thread, questions))
                site.hold(float(content.get("backoff", 0)))
                if has_more:
                    # Paging by date avoids the API's 25-page limit. An overlap of one second
                    # makes it immaterial whether `fromdate` is inclusive.
                    cursor = [number, max(each["creation_date"] for each in questions) - 1]
                else:
                    cursor = [number + 1, start] if number + 1 < len(self.tags) else None
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
                raise site.unreadable(reply) from None
            if has_more and cursor[1] <= after:
                raise site.unreadable(reply)  # `fromdate` had no effect, so paging would never end
            if content.get("quota_remaining") == 0:
                _stop_for_quota(site, "today's quota is spent")
            if not questions and after == start and seen_through is None:
                raise HighseasonError(
                    f"{self.site} on Stack Exchange has no question tagged "
                    f"{self.tags[number]!r}; correct `tags`"
                )
            yield Page(reply.address, threads, True, cursor)

    def _ask(self, site: Site, tag: str, after: int) -> Reply:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        reply = site.request(
            f"{self.url.rstrip('/')}/questions",
            {"site": self.site, "tagged": tag, "fromdate": after, **QUERY},
            expect=(400,),
            secrets={"key": key} if key else {},
        )
        content = reply.json_object()
        if "error_name" not in content:
            return reply
        message = " ".join(str(content.get("error_message")).split())
        message = (message.replace(key, "…") if key else message)[:200]
        if content["error_name"] == "throttle_violation":
            raise _stop_for_quota(site, message)
        raise HighseasonError(
            f"Stack Exchange refused the query ({message}); check `site` and {KEY_VARIABLE}"
        )


def _stop_for_quota(site: Site, message: str) -> HighseasonError:
    return site.stop(
        f"Stack Exchange is limiting our requests ({message}); "
        f"run again later, or set {KEY_VARIABLE} for a larger quota"
    )


def _thread(question: dict[str, Any]) -> tuple[int, str, date, int]:
    asked_on = datetime.fromtimestamp(question["creation_date"], UTC).date()
    return question["question_id"], unescape(question["title"]), asked_on, question["answer_count"]
