"""The private store: opening it, keeping its format current, and backing it up."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.export import replacing
from warehouse.project import Project

Store = duckdb.DuckDBPyConnection

# A store's format version is the number of these that it has been through.
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
BACKUPS_KEPT = 3  # of each kind; a judgement
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}


@contextmanager
def open_store(project: Project) -> Iterator[Store]:
    with project.locked():
        project.check_store_is_there()
        version = _format_version(project)
        if version > len(MIGRATIONS):
            raise HighseasonError(
                f"the store has format {version}, from a newer release than this one, which reads "
                f"up to {len(MIGRATIONS)}; upgrade highseason"
            )
        if 0 < version < len(MIGRATIONS):
            back_up(project, f"format-{version}")
        with duckdb.connect(project.store_file, config=OFFLINE) as store:
            for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
                with transaction(store):
                    store.execute(migration.read_text(encoding="utf-8"))
                    store.execute("update store.format set version = ?", [number])
            yield store


def _format_version(project: Project) -> int:
    if not project.store_file.exists():
        return 0
    try:
        with duckdb.connect(project.store_file, read_only=True, config=OFFLINE) as store:
            if not store.execute("from duckdb_tables()").fetchall():
                return 0
            return one(store, "select version from store.format")
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise HighseasonError(
            f"the store cannot be opened ({cause}); close any program that has it open, "
            "or bring back a backup with `highseason restore`"
        ) from None


def back_up(project: Project, kind: str) -> None:
    """Copy the store, which must not be open, and keep the newest few copies of this kind."""
    if not project.store_file.exists():
        return
    with duckdb.connect(project.store_file, config=OFFLINE) as store:
        store.execute("checkpoint")  # folds in the log that a killed run leaves
    project.backups.mkdir(exist_ok=True)
    with replacing(_backup_path(project, kind)) as draft:
        shutil.copyfile(project.store_file, draft)
    for old in sorted(project.backups.glob(f"[0-9]*-{kind}.duckdb"))[:-BACKUPS_KEPT]:
        old.unlink()


def backup_names(project: Project) -> list[str]:
    return sorted(path.stem for path in project.backups.glob("[0-9]*.duckdb"))


def restore(project: Project, name: str) -> Path | None:
    """Put a backup in the store's place. The store that it replaces is kept, and returned."""
    if name not in backup_names(project):
        raise HighseasonError(f"there is no backup {name!r}; `highseason restore` lists them")
    replaced = _backup_path(project, "replaced") if project.store_file.exists() else None
    with replacing(project.store_file) as draft:
        for suffix, source in (
            (".wal", Path(f"{project.store_file}.wal")),
            ("", project.store_file),
        ):
            if replaced and source.exists():
                shutil.copyfile(source, f"{replaced}{suffix}")
        shutil.copyfile(project.backups / f"{name}.duckdb", draft)
        Path(f"{project.store_file}.wal").unlink(missing_ok=True)
    if (log := project.backups / f"{name}.duckdb.wal").exists():
        shutil.copyfile(log, f"{project.store_file}.wal")
    return replaced


def _backup_path(project: Project, kind: str) -> Path:
    return project.backups / f"{clock.now():%Y%m%dT%H%M%S.%f}-{kind}.duckdb"


@contextmanager
def transaction(store: Store) -> Iterator[None]:
    store.begin()
    try:
        yield
    except BaseException:
        store.rollback()
        raise
    store.commit()


def append(store: Store, table: str, rows: pd.DataFrame) -> None:
    if len(rows):
        store.register("new_rows", rows)
        store.execute(f"insert into {table} by name from new_rows")
        store.unregister("new_rows")


def one(store: Store, query: str, *parameters: Any) -> Any:
    """Return the first value of the first row, or None if there is no row."""
    rows = store.execute(query, parameters).fetchall()
    return rows[0][0] if rows else None
