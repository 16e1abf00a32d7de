"""What every monthly source is given, and what it hands back."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import Field

from warehouse.errors import HighseasonError
from warehouse.http.client import Web
from warehouse.toml_table import TomlTable

T = TypeVar("T")


@dataclass(frozen=True)
class Download:
    """The whole history of one feature, as its source gave it today."""

    feature: str  # "visitors", "cases", or "<kind>:<name>" such as "trends:paris museum"
    values: pd.Series  # floats by monthly Period; NaN where nothing was reported
    payload: bytes  # the reply or file that it was read from
    notes: dict[pd.Period, str] = field(default_factory=dict)  # "closed", "<1"


@dataclass
class Context:
    """What the sources of one run share."""

    folder: Path  # the project, against which relative paths resolve
    today: date
    web: Web
    _outcomes: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Fetch or parse what several destinations use only once, even if it fails."""
        if key not in self._outcomes:
            try:
                self._outcomes[key] = compute()
            except HighseasonError as error:
                self._outcomes[key] = error
        if isinstance(self._outcomes[key], HighseasonError):
            raise self._outcomes[key]
        return self._outcomes[key]


@dataclass(frozen=True)
class Request:
    """The destination and source that one fetch is for."""

    destination: str  # its key in the settings
    country: str | None
    source: str  # "visitors", "cases", "trends", "wikipedia", or "signal:<name>"
    keywords: tuple[str, ...] = ()  # the search terms that this run's Trends budget allows


class Source(TomlTable):
    """A source's settings, and how to fetch it."""

    # Months from a month's end to its publication. It dates history older than the first download.
    lag: int = Field(default=0, ge=-36, le=18)

    @property
    @abstractmethod
    def provider(self) -> str:
        """The name for status tables and messages: "Eurostat", or a file's name."""

    @abstractmethod
    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        """Yield each feature, or raise HighseasonError. What was already yielded is kept."""
