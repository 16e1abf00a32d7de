"""One forum's threads, pages and progress in the store."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from io import BytesIO
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from warehouse.forums.engine import Page
from warehouse.payloads import keep_payload
from warehouse.sources.source import Request

OURS = "destination = $destination and source = $source"

# Each thread of the page once, unless its latest stored version says the same.
FIND_CHANGES = f"""
    create or replace temp table changed_threads as
    with seen as (
        select thread_id, title, posted_on::date as posted_on, replies::integer as replies
        from page_threads
        qualify row_number() over (
            partition by thread_id order by posted_on desc, replies desc, title
        ) = 1
    ),
    known as (
        select thread_id, title, posted_on, is_dated_by_creation, replies
        from store.posts
        where {OURS} and thread_id in (select thread_id from page_threads)
        qualify row_number() over (partition by thread_id order by downloaded_at desc) = 1
    )
    select seen.*, known.thread_id is null as is_new
    from seen left join known using (thread_id)
    where (seen.title, seen.posted_on, $is_dated_by_creation, seen.replies)
        is distinct from (known.title, known.posted_on, known.is_dated_by_creation, known.replies)
"""


@dataclass(frozen=True)
class Progress:
    complete_through: date | None = None  # None until the backfill has ended
    began_on: date | None = None  # of the pass that is under way, if one is
    cursor: Any = None


class Ledger:
    def __init__(
        self, store: DuckDBPyConnection, request: Request, listing: str, now: datetime
    ) -> None:
        self._store, self._listing, self._now = store, listing, now
        self._key = {"destination": request.destination, "source": request.source}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._store.begin()
        try:
            yield
            self._store.execute("drop table if exists changed_threads")
        except BaseException:
            self._store.rollback()
            raise
        self._store.commit()

    def progress(self) -> Progress:
        row = self._run(
            f"""select complete_through, (bookmark ->> 'began_on')::date, bookmark -> 'cursor'
            from store.forum_progress where {OURS} and listing = $listing""",
            listing=self._listing,
        ).fetchone()
        return Progress(row[0], row[1], json.loads(row[2] or "null")) if row else Progress()

    def mark(self, progress: Progress) -> None:
        bookmark = {"began_on": str(progress.began_on), "cursor": progress.cursor}
        self._run(f"delete from store.forum_progress where {OURS}")
        self._run(
            """insert into store.forum_progress
            values ($destination, $source, $listing, $is_backfilled, $through, $bookmark)""",
            listing=self._listing,
            is_backfilled=progress.complete_through is not None,
            through=progress.complete_through,
            bookmark=json.dumps(bookmark) if progress.began_on else None,
        )

    def has_threads(self) -> bool:
        return bool(self._run(f"select 1 from store.posts where {OURS} limit 1").fetchone())

    def add(self, page: Page, first_day: pd.Timestamp, is_backfill: bool) -> int:
        """Keep the page and its new or changed threads. Returns how many are new."""
        import pyarrow as pa
        import pyarrow.csv

        threads = page.threads[page.threads["posted_on"] >= first_day]
        types = [pa.string(), pa.string(), pa.date32(), pa.int32()]
        table = pa.Table.from_pandas(threads, preserve_index=False)
        table = table.cast(pa.schema(zip(table.column_names, types, strict=True)))
        self._store.register("page_threads", table)
        try:
            self._run(FIND_CHANGES, is_dated_by_creation=page.is_dated_by_creation)
        finally:
            self._store.unregister("page_threads")
        new, changed = self._store.execute(
            "select count(*) filter (is_new), count(*) filter (not is_new) from changed_threads"
        ).fetchall()[0]
        if changed:  # a thread that changes during a run still has one version for that run
            self._run(
                f"""delete from store.posts where {OURS} and downloaded_at = $now
                and thread_id in (select thread_id from changed_threads)""",
                now=self._now,
            )
        self._run(
            """insert into store.posts
            select $destination, $source, thread_id, title, posted_on, $is_dated_by_creation,
                replies, $is_backfill, $now
            from changed_threads""",
            is_dated_by_creation=page.is_dated_by_creation,
            is_backfill=is_backfill,
            now=self._now,
        )
        # The page as it came names authors, so only the rows read from it are kept.
        rows = BytesIO()
        pyarrow.csv.write_csv(table, rows)
        self._run(
            f"""insert into store.forum_pages
            select $destination, $source, $address, $hash, $now
            where not exists (
                from store.forum_pages where {OURS} and address = $address and payload_hash = $hash
            )""",
            address=page.address,
            hash=keep_payload(self._store, rows.getvalue()),
            now=self._now,
        )
        return new

    def was_just_changed(self, thread_id: str) -> bool:
        """Whether the page added last had news of this thread."""
        query = "select 1 from changed_threads where thread_id = ?"
        return bool(self._store.execute(query, [thread_id]).fetchone())

    def _run(self, sql: str, **parameters: Any) -> DuckDBPyConnection:
        return self._store.execute(sql, self._key | parameters)
