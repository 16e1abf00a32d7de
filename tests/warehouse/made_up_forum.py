"""Made-up forum pages, in the layout that public descriptions give for TripAdvisor."""

import gzip
import re
from datetime import date, datetime, timedelta
from html import escape
from typing import NamedTuple

import duckdb
from pydantic import TypeAdapter

from tests.loopback import Answer
from tests.warehouse.guest import context_of
from warehouse.forums import Forum
from warehouse.ingest.forum_passes import collect_posts
from warehouse.sources.source import Request
from warehouse.store.database import MIGRATIONS

AUTHOR = "made_up_author"
FIRST_PAGE = "/ShowForum-g1-i2-Town.html"
JUNE, JULY = datetime(2026, 6, 3, 6), datetime(2026, 7, 3, 6)
FORUM = TypeAdapter(Forum)


class Thread(NamedTuple):
    id: int
    title: str
    day: date
    replies: int


def threads_of(count, newest=date(2026, 6, 1), first_id=0):
    """One a day, newest first."""
    return [
        Thread(first_id + i, f"Is café <{i}> open?", newest - timedelta(days=i), i * 37 % 1500)
        for i in range(count)
    ]


def listing_html(threads, next_href=None):
    rows = "".join(
        f"""<tr><td class="forumcol">Town</td>
        <td><b><a href="/ShowTopic-g1-i2-k{id_}-Topic.html">{escape(title)}</a></b>
          by <a href="/members/{AUTHOR}">{AUTHOR}</a></td>
        <td class="reply rowentry"> {replies:,} </td>
        <td class="datecol"><b><a href="/ShowTopic-g1-i2-k{id_}-o10-Topic.html">
          {day if isinstance(day, str) else f"{day:%b %d, %Y}"}</a></b>
          by <a href="/members/{AUTHOR}">{AUTHOR}</a></td></tr>"""
        for id_, title, day, replies in threads
    )
    pager = f'<a href="{next_href}">2</a><a class="guiArw sprite-pageNext" href="{next_href}"></a>'
    return f"""<html><body><table id="SHOW_FORUMS_TABLE"><tr><th>Topic</th></tr>{rows}</table>
        {pager if next_href else ""}</body></html>"""


def offset_of(asked):
    found = re.search(r"-o(\d+)-", asked.path)
    return int(found[1]) if found else 0


def offsets_asked(server):
    return [offset_of(asked) for asked in server.asked if "ShowForum" in asked.path]


def paged(threads, pinned=()):
    """A `respond` that lists these threads, twenty a page."""

    def respond(asked):
        start = offset_of(asked)
        if "ShowForum" not in asked.path or start >= len(threads):
            return None
        has_more = start + 20 < len(threads)
        next_href = f"/ShowForum-g1-i2-o{start + 20}-Town.html" if has_more else None
        return Answer(listing_html([*pinned, *threads[start : start + 20]], next_href))

    return respond


def new_store(path=":memory:"):
    store = duckdb.connect(path, config={"threads": 1})
    for migration in MIGRATIONS:
        store.execute(migration.read_text(encoding="utf-8"))
    return store


def tripadvisor(url, **settings):
    return {"engine": "tripadvisor", "url": url + FIRST_PAGE, "permitted": True, **settings}


def collect(store, settings, now=JUNE, context=None):
    request = Request("town", "FR", "forum:town")
    forum = FORUM.validate_python(settings)
    return collect_posts(store, forum, request, context or context_of(now.date()), now)


def stored(store):
    """Every version of every thread."""
    query = "select thread_id::bigint, title, posted_on, replies from store.posts order by all"
    return store.execute(query).fetchall()


def progress(store):
    query = "select is_backfilled, complete_through from store.forum_progress"
    return store.execute(query).fetchone()


def everything_in(store):
    tables = [store.table(f"store.{name}") for name in ("posts", "forum_pages", "forum_progress")]
    bodies = store.execute("select body from store.payloads").fetchall()
    return str([table.fetchall() for table in tables] + [gzip.decompress(b) for (b,) in bodies])
