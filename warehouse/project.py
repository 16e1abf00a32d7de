"""A user's project folder, and where things lie in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.errors import HighseasonError

if TYPE_CHECKING:
    from warehouse.settings.schema import Settings

SETTINGS_FILE = "highseason.toml"
UNUSABLE_MARKS = "?\\"  # DuckDB takes these for a URL's query and a path separator


class Project:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.settings_file = self.folder / SETTINGS_FILE
        if not self.settings_file.is_file():
            raise HighseasonError(
                f"there is no {SETTINGS_FILE} in {self.folder}; "
                "pass --project DIR, or make a project with `highseason init DIR`"
            )
        if mark := next((mark for mark in UNUSABLE_MARKS if mark in str(self.folder)), None):
            raise HighseasonError(
                f'DuckDB cannot write to a path with "{mark}" in it; rename or move {self.folder}'
            )
        self.published_file = self.folder / "warehouse.duckdb"
        self.reports = self.folder / "reports"
        self.private = self.folder / ".highseason"
        self.store_file = self.private / "records.duckdb"  # the system of record
        self.build_file = self.private / "build.duckdb"  # dbt's tables, made anew by each run
        self.status_file = self.private / "status.json"
        self.publications = self.private / "publications"
        self.backups = self.private / "backups"
        self.writer_lock = self.private / "writer.lock"
        self.serve_lock = self.private / "serve.lock"
        self.serve_address = self.private / "serve.url"

    @cached_property
    def settings(self) -> "Settings":
        from warehouse.settings.schema import load_settings  # `status` and `sql` do without pandas

        return load_settings(self.settings_file)

    @contextmanager
    def locked(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Hold the writer's lock. It may be nested, and is released if its process dies."""
        from filelock import FileLock, Timeout

        self.private.mkdir(exist_ok=True)
        lock = FileLock(self.writer_lock, is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire(poll_interval=0.5)
        try:
            yield
        finally:
            lock.release()

    @property
    def is_locked(self) -> bool:
        return is_held(self.writer_lock)

    def check_store_is_there(self) -> None:
        """Raise if only backups remain: a new store would soon rotate them away."""
        if not self.store_file.exists() and any(self.backups.glob("*.duckdb")):
            raise HighseasonError(
                f"the store, {self.store_file}, is missing; bring back a backup with "
                f"`highseason restore` or, to start afresh, delete {self.private}"
            )

    def remove_drafts(self) -> None:
        """Delete the half-written files that a killed run left. Call this with the lock held."""
        drafts = [*self.folder.glob(f".{self.published_file.name}.*.draft")]
        for folder in (self.private, self.publications, self.backups, self.reports):
            drafts += folder.glob(".*.draft*")
        for draft in drafts:
            draft.unlink()


def is_held(lock_file: Path) -> bool:
    from filelock import FileLock, Timeout

    if not lock_file.exists():
        return False
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True
    except PermissionError:  # an analyst who may only read cannot tell
        return False
