"""Topic lists of a Discourse forum, in JSON."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import count
from typing import Any, Literal
from urllib.parse import parse_qs, urlsplit

from warehouse.errors import HighseasonError
from warehouse.forums.engine import Page, WebEngine, thread_table
from warehouse.sources.source import Context


class DiscourseForum(WebEngine):
    """`url` is the forum's front page, or that of a category or a tag."""

    engine: Literal["discourse"] = "discourse"

    def pages(self, cursor: Any, seen_through: date | None, context: Context) -> Iterator[Page]:
        site, parts = self._site(context), urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix(".json")
        if not {"c", "tag", "tags", "latest"} & set(path.split("/")):
            path += "/latest"
        address = parts._replace(path=f"{path}.json", query="", fragment="").geturl()
        query = parse_qs(parts.query) | {"order": ["created"]}
        query.pop("ascending", None)
        for number in count(cursor or 0):
            reply = site.request(address, query | {"page": number})
            try:
                listing = reply.json_object()["topic_list"]
                threads = thread_table(map(_thread, listing["topics"]))
            except (AttributeError, LookupError, TypeError, ValueError):
                raise site.unreadable(reply) from None
            if threads.empty and number == 0:
                raise HighseasonError(f"{self.provider} lists no topic at {path}; check `url`")
            has_more = bool(listing["topics"] and listing.get("more_topics_url"))
            # Pinned topics head the list whatever their age, so they say nothing of its order.
            is_listed = [not topic.get("pinned") for topic in listing["topics"]]
            listed_on = threads["posted_on"][is_listed]
            yield Page(reply.address, threads, True, number + 1 if has_more else None, listed_on)
            if not has_more:
                return


def _thread(topic: dict[str, Any]) -> tuple[int, str, date, int]:
    # `reply_count` covers only posts that answer another reply.
    created_on = datetime.fromisoformat(topic["created_at"]).date()
    return topic["id"], topic["title"], created_on, max(topic["posts_count"] - 1, 0)
