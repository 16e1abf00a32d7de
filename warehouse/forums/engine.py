"""What every forum engine is given, and what it hands back."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
from pydantic import Field

from warehouse.http.client import Site, Url
from warehouse.sources.source import Context
from warehouse.spreadsheets.words import tidy
from warehouse.toml_table import Month, TomlTable

THREAD_COLUMNS = ["thread_id", "title", "posted_on", "replies"]  # and never an author


def thread_table(threads: Iterable[tuple[int, str, date, int]]) -> pd.DataFrame:
    """Make a table from the id, title, day and reply count of each thread."""
    rows = [(str(int(id_)), tidy(title), day, replies) for id_, title, day, replies in threads]
    table = pd.DataFrame(rows, columns=THREAD_COLUMNS)
    return table.astype({"posted_on": "datetime64[ns]", "replies": float})


@dataclass(frozen=True)
class Page:
    address: str
    threads: pd.DataFrame  # THREAD_COLUMNS, in the forum's order
    is_dated_by_creation: bool
    next_cursor: Any  # any JSON from which the engine can go on; None after the last page
    # In a listing that runs newest first: the day by which each row is ordered.
    listed_on: pd.Series | None = None
    complete_through: date | None = None  # of an export, which is older than its reading


class Engine(TomlTable):
    """A forum's settings, and how to read it page by page."""

    lag: int = Field(default=0, ge=0, le=18)
    permitted: bool | None = None  # by default, unless the provider's terms are known to object
    since: Month | None = None  # older threads are left out

    @property
    @abstractmethod
    def provider(self) -> str:
        """The name for status tables and messages."""

    @property
    @abstractmethod
    def listing(self) -> str:
        """Identifies what is read. When it changes, the backfill begins again."""

    @abstractmethod
    def pages(self, cursor: Any, seen_through: date | None, context: Context) -> Iterator[Page]:
        """Fetch lazily, from the start or a cursor. Threads before `seen_through` are stored."""

    @property
    def restriction(self) -> str | None:
        return None

    @property
    def is_ordered_by_creation(self) -> bool:
        return True

    @property
    def page_budget(self) -> int:
        return 1

    @property
    def first_day(self) -> pd.Timestamp:
        return pd.Timestamp(self.since or "1970-01")

    @property
    def off_reason(self) -> str | None:
        if self.restriction and not self.permitted:
            return f"{self.restriction}; once you have it, set permitted = true for this forum"
        if self.permitted is False:
            return "this forum is switched off; set permitted = true to read it"
        return None


class WebEngine(Engine):
    url: Url
    delay: float = Field(default=1, ge=0, le=3600)  # seconds between requests, at least
    pages_per_run: int = Field(default=1000, ge=1)

    @property
    def provider(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def listing(self) -> str:
        return self.url

    @property
    def page_budget(self) -> int:
        return self.pages_per_run

    def _site(self, context: Context, obeys_robots: bool = True) -> Site:
        site = context.web.site(self.provider, self.url, obeys_robots)
        site.delay = self.delay
        return site
