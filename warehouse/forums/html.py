"""Forum listings in HTML, read with CSS selectors."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from email.message import Message
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import pandas as pd
from pydantic import AfterValidator, model_validator

from warehouse.errors import HighseasonError
from warehouse.forums.engine import Page, WebEngine
from warehouse.http.client import Site
from warehouse.http.transport import Reply
from warehouse.sources.records import read_counts, read_days
from warehouse.sources.source import Context
from warehouse.spreadsheets.dates import CLOCK
from warehouse.spreadsheets.words import tidy

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

TRIPADVISOR_TERMS = "TripAdvisor's terms forbid automated access without written permission"
PINNED_THREADS = 5  # rows that may be out of order in a newest-first listing; a judgement
AGO = re.compile(r"(?i)(an?|\d{1,3}) (second|minute|hour|day)s? ago")


def _check_selector(selector: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        if selector:
            LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


def _check_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    if groups != 1:
        raise ValueError("put exactly one pair of brackets around the id, as in 't=(\\d+)'")
    return pattern


Selector = Annotated[str, AfterValidator(_check_selector)]  # "" for none
IdPattern = Annotated[str, AfterValidator(_check_pattern)]


class _Listing(WebEngine):
    rows: Selector
    title: Selector  # this and the following three are looked for within a row
    created: Selector = ""
    last_post: Selector = ""
    replies: Selector = ""
    thread_id: IdPattern  # looked for in the title's link
    next_page: Selector
    date_format: str | None = None

    @model_validator(mode="after")
    def _check_selectors(self) -> Self:
        if not (self.rows and self.title and (self.created or self.last_post)):
            raise ValueError("give selectors for `rows`, `title`, and `created` or `last_post`")
        return self

    @property
    def is_ordered_by_creation(self) -> bool:
        return not self.last_post

    def pages(self, cursor: Any, seen_through: date | None, context: Context) -> Iterator[Page]:
        site, address = self._site(context), cursor or self.url
        while address:
            page = self._read(site.request(address), site, context.today, address == self.url)
            yield page
            address = page.next_cursor

    def _read(self, reply: Reply, site: Site, today: date, is_first: bool) -> Page:
        if not reply.has_known_end and b"</html" not in reply.body.lower():
            raise HighseasonError(f"the page at {reply.address} was cut short; run again")
        document = _parse(reply)
        rows = [row for row in document.css(self.rows) if self._is_thread(row)]
        if not rows:
            if reply.looks_like_challenge:
                raise site.stop_as_blocked("a challenge page")
            raise self._changed(reply, "`rows` and `title` find no thread")
        links = self._cells(rows, "title", reply)
        days = {
            key: self._days(self._cells(rows, key, reply), key, today)
            for key in ("created", "last_post")
            if getattr(self, key)
        }
        threads = pd.DataFrame(
            {
                "thread_id": [self._id_of(link, reply) for link in links],
                "title": [_text(link) for link in links],
                "posted_on": days["created" if self.created else "last_post"],
                "replies": self._replies(rows, reply),
            }
        )
        listed_on = days["last_post" if self.last_post else "created"]
        steps = listed_on.diff().dt.days
        if (steps > 0).sum() > 2 * (steps < 0).sum() + PINNED_THREADS:
            raise HighseasonError(
                f"{self.provider} lists its oldest threads first; give a `url` that sorts the "
                "newest first, or new threads would be missed"
            )
        following = self._following(document, reply, site)
        # Taking a renamed link for the forum's end would lose all but its first page.
        if is_first and self.next_page and not following and _has_pager(document, rows):
            raise self._changed(reply, "`next_page` finds no link, yet there is a next page")
        return Page(reply.address, threads, bool(self.created), following, listed_on)

    def _is_thread(self, row: "LexborNode") -> bool:
        """Whether a row is a thread. Headings and advertisements have no title and no date."""
        return any(row.css_first(s) for s in (self.title, self.created, self.last_post) if s)

    def _cells(self, rows: list["LexborNode"], key: str, reply: Reply) -> list["LexborNode"]:
        cells = [cell for row in rows if (cell := row.css_first(getattr(self, key)))]
        if len(cells) < len(rows):
            missing = len(rows) - len(cells)
            raise self._changed(reply, f"`{key}` finds nothing in {missing} of {len(rows)} rows")
        return cells

    def _id_of(self, link: "LexborNode", reply: Reply) -> str:
        found = re.search(self.thread_id, link.attributes.get("href") or "")
        if not (found and found[1]):
            raise self._changed(reply, "`thread_id` finds no id in a title's link")
        return found[1]

    def _days(self, cells: list["LexborNode"], key: str, today: date) -> pd.Series:
        texts = [cell.attributes.get("datetime") or _text(cell) for cell in cells]
        dated = pd.Series([_absolute(text, today) for text in texts])
        return read_days(dated, f"`{key}` at {self.provider}", self.date_format)

    def _replies(self, rows: list["LexborNode"], reply: Reply) -> pd.Series | float:
        if not self.replies:
            return float("nan")
        texts = pd.Series([_bare_count(_text(c)) for c in self._cells(rows, "replies", reply)])
        counts = read_counts(texts, f"`replies` at {self.provider}")
        if len(counts) > 1 and counts.isna().all():
            raise self._changed(reply, "`replies` finds no number")
        return counts

    def _following(self, document: "LexborHTMLParser", reply: Reply, site: Site) -> str | None:
        link = document.css_first(self.next_page) if self.next_page else None
        href = link.attributes.get("href") if link else None
        address = site.resolve(href or "", reply.address)
        return None if address == reply.address.partition("#")[0] or not href else address

    def _changed(self, reply: Reply, symptom: str) -> HighseasonError:
        return HighseasonError(
            f"{symptom} at {reply.address}; the markup may have changed, so check the selectors"
        )


class HtmlForum(_Listing):
    engine: Literal["html"] = "html"

    @property
    def restriction(self) -> str | None:
        is_tripadvisor = "tripadvisor" in (urlsplit(self.url).hostname or "").split(".")
        return TRIPADVISOR_TERMS if is_tripadvisor else None


class TripAdvisorForum(_Listing):
    engine: Literal["tripadvisor"] = "tripadvisor"
    rows: Selector = "table#SHOW_FORUMS_TABLE tr"
    title: Selector = "td b a[href*=ShowTopic]:not(.datecol a)"
    last_post: Selector = "td.datecol a"
    replies: Selector = "td.reply"
    thread_id: IdPattern = r"-k(\d+)"
    next_page: Selector = "a.sprite-pageNext"

    @property
    def provider(self) -> str:
        return "TripAdvisor"

    @property
    def restriction(self) -> str:
        return TRIPADVISOR_TERMS


def _parse(reply: Reply) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    header = Message()
    header["Content-Type"] = reply.headers.get("Content-Type", "")
    with suppress(LookupError):  # no charset, or an unknown one: the page may name its own
        return LexborHTMLParser(reply.body.decode(header.get_content_charset("none"), "replace"))
    return LexborHTMLParser(reply.body, encoding=True)


def _has_pager(document: "LexborHTMLParser", rows: list["LexborNode"]) -> bool:
    within_rows = {link.mem_id for row in rows for link in row.css("a")}
    labels = {_text(link).lower() for link in document.css("a") if link.mem_id not in within_rows}
    return bool(labels & {"2", "next"} or document.css_first("[rel=next][href]"))


def _text(node: "LexborNode") -> str:
    return tidy(node.text())


def _absolute(text: str, today: date) -> str:
    """Turn a bare time of day, or an age such as "2 hours ago", into a date."""
    words = re.sub(rf"{CLOCK}|,|\bat\b", "", text).strip().lower()
    if words in ("today", "just now") or (text and not words):
        return str(today)
    if words == "yesterday":
        return str(today - timedelta(days=1))
    if ago := AGO.search(words):
        span = timedelta(**{f"{ago[2]}s": int(ago[1]) if ago[1].isdecimal() else 1})
        return str((datetime.combine(today, time(12)) - span).date())
    return text


def _bare_count(text: str) -> str:
    """The number in "1,204 replies", "Replies: 12" or "1.2K"."""
    if rounded := re.fullmatch(r"(\d{1,3}(?:\.\d)?)[kK]", text):
        return str(round(float(rounded[1]) * 1000))
    labelled = re.fullmatch(r"\D*?(\d(?:[\d,. ]*\d)?)(?: \D+)?", text)
    return labelled[1] if labelled else text
