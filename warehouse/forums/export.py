"""A forum's threads from a licensed export."""

import datetime as dt
from collections.abc import Iterator
from hashlib import blake2b
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.forums.engine import THREAD_COLUMNS, Engine, Page
from warehouse.http.unpack import read_file, unpack
from warehouse.sources.records import (
    STRINGS,
    MissingColumnError,
    read_counts,
    read_days,
    read_records,
)
from warehouse.sources.source import Context

USUAL_HEADINGS = {  # by setting, best first
    "title": ("title", "subject"),
    "date": ("created", "created at", "creation date", "date", "posted on", "last post"),
    "replies": ("replies", "answer count", "answers"),
    "id": ("thread id", "topic id", "question id", "id"),
}
LOST_ID = r"(?:\d[.,]\d+[eE]\+?\d+)?"  # empty, or rounded by a spreadsheet


class ForumFile(Engine):
    engine: Literal["file"] = "file"
    file: Path
    # Column headings, where they are not the usual ones. "" says that there is no such column.
    title: str | None = None
    date: str | None = None
    replies: str | None = None
    id: str | None = None
    dated_by: Literal["creation", "last_post"] | None = None  # by default, as the heading suggests
    date_format: str | None = None
    encoding: str = "utf-8-sig"

    @property
    def provider(self) -> str:
        return self.file.name

    @property
    def listing(self) -> str:
        return "file"  # next month's export may have another name

    def pages(self, cursor: Any, seen_through: dt.date | None, context: Context) -> Iterator[Page]:
        name = self.file.name
        threads, headings = self._read_records(context)
        suggested = "last_post" if "last" in headings["date"].lower() else "creation"
        by_creation = (self.dated_by or suggested) == "creation"
        threads["posted_on"] = read_days(threads.pop("date"), name, self.date_format)
        has_replies = "replies" in threads
        threads["replies"] = read_counts(threads["replies"], name) if has_replies else np.nan
        if "id" not in threads:
            threads["id"] = _invent_ids(threads, by_creation)
        elif threads["id"].str.fullmatch(LOST_ID).any():
            raise HighseasonError(
                f"{name} has threads without an id, or with a rounded one such as 1.2E+15; "
                'export it again, or set id = ""'
            )
        threads["id"] = threads["id"].str.removesuffix(".0")  # as a re-save may add
        yield Page(
            name,
            threads.rename(columns={"id": "thread_id"})[THREAD_COLUMNS],
            by_creation,
            next_cursor=None,
            complete_through=threads["posted_on"].max().date() + dt.timedelta(days=1),
        )

    def _read_records(self, context: Context) -> tuple[pd.DataFrame, dict[str, str]]:
        name, limit_mb = self.file.name, context.web.settings.size_limit_mb
        data = unpack(read_file(context.folder / self.file, limit_mb), limit_mb, name)
        headings = {
            key: [heading] if (heading := getattr(self, key)) else usual
            for key, usual in USUAL_HEADINGS.items()
            if getattr(self, key) != "" or key in ("title", "date")
        }
        try:
            text = TextIOWrapper(BytesIO(data), self.encoding, newline="")
            return read_records(text, headings, name, optional=[] if self.id else ["id"])
        except MissingColumnError as error:
            raise HighseasonError(f"{error}; set `{error.column}` to its heading") from None
        except (UnicodeError, LookupError):
            raise HighseasonError(
                f'{name} is not {self.encoding} text; set `encoding`, such as "cp1252" or "utf-16"'
            ) from None


def _invent_ids(threads: pd.DataFrame, is_dated_by_creation: bool) -> pd.Series:
    """Ids that a later export of the same threads will give again.

    Threads with the same title are told apart by their day of creation. Where only the last post's
    day is known, which moves, they are numbered instead.
    """
    digests = (blake2b(title.encode(), digest_size=8).digest() for title in threads["title"])
    keys = pd.Series(np.fromiter(map(int.from_bytes, digests), np.uint64), threads.index)
    days = (threads["posted_on"] - pd.Timestamp(0)).dt.days
    marks = days if is_dated_by_creation else days.groupby(keys).rank(method="dense").astype(int)
    return keys.astype(STRINGS) + "-" + marks.astype(STRINGS)
