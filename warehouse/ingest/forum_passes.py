"""Passes through a forum: first all of it, then only what is new."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice

import pandas as pd
from duckdb import DuckDBPyConnection

from warehouse.errors import HighseasonError
from warehouse.forums.engine import Engine, Page
from warehouse.http.client import NotFoundError
from warehouse.sources.source import Context, Request
from warehouse.store.database import transaction
from warehouse.store.forum_threads import Progress, ThreadStore

TIME_ZONE_MARGIN = timedelta(days=1)  # a forum's day is within this of ours
MOST_REPLIES = 10**9  # more is taken for a misread cell; a judgement


@dataclass(frozen=True)
class Collected:
    new_threads: int
    pages: int
    unfinished: str | None = None  # a message, if the page budget ended the pass


def collect_posts(
    store: DuckDBPyConnection, forum: Engine, request: Request, context: Context, now: datetime
) -> Collected:
    """Store a forum's new and changed threads. Pages read before a failure stay stored."""
    if forum.off_reason:
        raise HighseasonError(forum.off_reason)
    stored = ThreadStore(store, request, f"{forum.listing} since {forum.first_day:%Y-%m}", now)
    new_threads = pages = 0
    while pages < forum.page_budget:
        began_on = stored.progress().began_on or now.date()
        this_pass = _read_pass(stored, forum, context, began_on, now.date())
        for new in islice(this_pass, forum.page_budget - pages):
            new_threads, pages = new_threads + new, pages + 1
        # A pass begun on an earlier day has missed what was posted since; another fetches that.
        if began_on >= now.date() and not stored.progress().began_on:
            return Collected(new_threads, pages)
    task = "reading what is new" if stored.progress().complete_through else "the backfill"
    return Collected(
        new_threads,
        pages,
        f"{task} is unfinished after {pages} pages; the next run goes on, or raise pages_per_run",
    )


def _read_pass(
    stored: ThreadStore, forum: Engine, context: Context, began_on: date, today: date
) -> Iterator[int]:
    """Store page after page, each with its bookmark, yielding the number of new threads."""
    progress = stored.progress()
    through = progress.complete_through
    pages_seen: set[int] = set()
    for page in _resume(forum, progress, context):
        _check_plausible(page, forum, today)
        if page.listed_on is not None:
            _check_advancing(page, pages_seen, forum)
        with transaction(stored.store):
            is_new = stored.add(page, forum.first_day, is_backfill=through is None)
            is_last = page.next_cursor is None or _has_caught_up(page, forum, is_new.index, through)
            if not is_last:
                stored.mark(Progress(through, began_on, page.next_cursor))
            elif stored.has_threads():
                stored.mark(Progress(min(began_on, page.complete_through or began_on)))
            else:
                raise HighseasonError(
                    f"{forum.provider} has no thread to read; check the address and `since`"
                )
        yield int(is_new.sum())
        if is_last:
            return


def _resume(forum: Engine, progress: Progress, context: Context) -> Iterator[Page]:
    through = progress.complete_through and _read_again_from(progress.complete_through, forum)
    pages = forum.pages(progress.cursor, through, context)
    if progress.cursor is not None:
        try:
            yield next(pages)
        except NotFoundError:  # the forum has shrunk, or its addresses have changed
            pages = forum.pages(None, through, context)
    yield from pages


def _read_again_from(complete_through: date, forum: Engine) -> date:
    """Return the day back to which a later pass reads.

    In a listing ordered by creation, a reply moves no thread up. There the last pass's whole month
    is read again, so that each thread's replies are counted once its month has ended.
    """
    day = complete_through.replace(day=1) if forum.is_ordered_by_creation else complete_through
    return day - TIME_ZONE_MARGIN


def _has_caught_up(page: Page, forum: Engine, changed_ids: pd.Index, through: date | None) -> bool:
    """Whether the rest of a newest-first listing is either stored or unwanted."""
    if page.listed_on is None or page.listed_on.empty:
        return False
    if page.listed_on.max() < forum.first_day:
        return True
    if through is None:
        return False
    # Judge by the last row, since old threads may be pinned above new ones.
    last = page.listed_on.index[-1]
    is_old = page.listed_on[last] < pd.Timestamp(_read_again_from(through, forum))
    return is_old and page.threads["thread_id"][last] not in changed_ids


def _check_plausible(page: Page, forum: Engine, today: date) -> None:
    latest = page.threads["posted_on"].max()
    if latest > pd.Timestamp(today + TIME_ZONE_MARGIN):
        raise HighseasonError(
            f"{forum.provider} dates a thread {latest:%Y-%m-%d}, which is in the future; "
            "check the dates and `date_format`"
        )
    if len(page.threads) and (page.threads["title"] == "").all():
        raise HighseasonError(f"{forum.provider} has only empty titles; check `title`")
    if not page.threads["replies"].dropna().between(0, MOST_REPLIES).all():
        raise HighseasonError(f"{forum.provider} has an impossible reply count; check `replies`")


def _check_advancing(page: Page, pages_seen: set[int], forum: Engine) -> None:
    fingerprint = hash(tuple(page.threads["thread_id"]))
    if fingerprint in pages_seen:
        raise HighseasonError(
            f"{forum.provider} repeats a page at {page.address}; check `url` and the paging link"
        )
    pages_seen.add(fingerprint)
