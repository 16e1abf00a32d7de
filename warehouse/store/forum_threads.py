"""One forum's threads, pages and progress in the store."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from io import BytesIO
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from duckdb import DuckDBPyConnection

from warehouse.forums.engine import Page
from warehouse.sources.source import Request
from warehouse.store.payloads import keep_payload

BATCH_ROWS = 50_000  # bounds the memory that a large export takes
THREAD_TYPES = pa.schema(
    {
        "thread_id": pa.string(),
        "title": pa.string(),
        "posted_on": pa.date32(),
        "replies": pa.int32(),
    }
)
OURS = "destination = $destination and source = $source"

# The threads of which the store has no version, or a latest version that differs.
FIND_CHANGES = f"""
    with known as (
        from store.posts
        where {OURS} and thread_id in (select thread_id from seen_threads)
        qualify row_number() over (partition by thread_id order by downloaded_at desc) = 1
    )
    select seen.*, known.thread_id is null as is_new
    from seen_threads as seen left join known using (thread_id)
    where (seen.title, seen.posted_on, seen.replies, $is_dated_by_creation)
        is distinct from (known.title, known.posted_on, known.replies, known.is_dated_by_creation)
"""


@dataclass(frozen=True)
class Progress:
    complete_through: date | None = None  # None until the backfill has ended
    began_on: date | None = None  # of the pass that is under way, if one is
    cursor: Any = None


class ThreadStore:
    def __init__(
        self, store: DuckDBPyConnection, request: Request, listing: str, now: datetime
    ) -> None:
        self.store, self._listing, self._now = store, listing, now
        self._key = {"destination": request.destination, "source": request.source}

    def progress(self) -> Progress:
        rows = self._run(
            f"""select complete_through, (bookmark ->> 'began_on')::date, bookmark -> 'cursor'
            from store.forum_progress where {OURS} and listing = $listing""",
            listing=self._listing,
        ).fetchall()
        if not rows:
            return Progress()
        complete_through, began_on, cursor = rows[0]
        return Progress(complete_through, began_on, json.loads(cursor or "null"))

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
        return bool(self._run(f"select 1 from store.posts where {OURS} limit 1").fetchall())

    def add(self, page: Page, first_day: pd.Timestamp, is_backfill: bool) -> pd.Series:
        """Keep the page and its new or changed threads. Returns, by their ids, which are new."""
        threads = page.threads
        if threads["thread_id"].duplicated().any():
            threads = threads.sort_values(["posted_on", "replies"], ascending=False)
            threads = threads.drop_duplicates("thread_id")
        changes = []
        for start in range(0, max(len(threads), 1), BATCH_ROWS):
            batch = threads[start : start + BATCH_ROWS]
            batch = batch[batch["posted_on"] >= first_day]
            table = pa.Table.from_pandas(batch, preserve_index=False).cast(THREAD_TYPES)
            self._keep_rows(page.address, table)
            changes.append(self._add_versions(table, page.is_dated_by_creation, is_backfill))
        return pd.concat(changes)

    def _keep_rows(self, address: str, threads: pa.Table) -> None:
        """The page as it came names authors, so only the rows read from it are kept."""
        rows = BytesIO()
        pyarrow.csv.write_csv(threads, rows)
        self._run(
            f"""insert into store.forum_pages
            select $destination, $source, $address, $hash, $now
            where not exists (
                from store.forum_pages where {OURS} and address = $address and payload_hash = $hash
            )""",
            address=address,
            hash=keep_payload(self.store, rows.getvalue()),
            now=self._now,
        )

    def _add_versions(self, threads: pa.Table, by_creation: bool, is_backfill: bool) -> pd.Series:
        with self._named("seen_threads", threads):
            parameters = self._key | {"is_dated_by_creation": by_creation}
            changes = self.store.sql(FIND_CHANGES, params=parameters).to_arrow_table()
        is_new = pd.Series(
            changes["is_new"], pd.arrays.ArrowStringArray(changes["thread_id"]), bool
        )
        with self._named("changed_threads", changes):
            if not is_new.all():  # a thread that changes during a run has one version for that run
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
                is_dated_by_creation=by_creation,
                is_backfill=is_backfill,
                now=self._now,
            )
        return is_new

    @contextmanager
    def _named(self, name: str, table: pa.Table) -> Iterator[None]:
        self.store.register(name, table)
        yield
        self.store.unregister(name)

    def _run(self, sql: str, **parameters: Any) -> DuckDBPyConnection:
        return self.store.execute(sql, self._key | parameters)
