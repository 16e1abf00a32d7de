"""Replace the file that analysts read, in one rename."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import Any

import duckdb

from warehouse import clock
from warehouse.dbt import open_build
from warehouse.errors import HighseasonError
from warehouse.export import replacing
from warehouse.project import Project
from warehouse.store.database import OFFLINE, Store, open_store, transaction
from warehouse.store.runs import PUBLISHED_RUNS, Run
from warehouse.store.training import prune_results

KEPT = 2  # publications: the current one, and one to go back to


def publish(project: Project, run: Run, manifest: Any) -> Path | None:
    """Publish the marts. If someone had written to the old file, return where it is kept."""
    project.publications.mkdir(exist_ok=True)
    edition = project.publications / f"{run.run_id}.duckdb"
    with replacing(edition) as draft:
        _export(project, draft, manifest)
    with open_store(project) as store:
        with _swapping(project, store, edition) as set_aside:
            # Recorded before the rename: a forecast that anyone saw is then always in the history.
            store.execute(
                "update store.runs set published_hash = ? where run_id = ?",
                [_hash(edition), run.run_id],
            )
        _prune(project, store)
    return set_aside


def roll_back(project: Project) -> tuple[int, int]:
    """Withdraw the last publication and put back the one before. Returns both runs' numbers."""
    with open_store(project) as store:
        runs = _kept_runs(store)
        if len(runs) < 2 or not (edition := project.publications / f"{runs[1]}.duckdb").exists():
            raise HighseasonError(
                "there is no earlier publication to go back to; only the last two are kept"
            )
        with _swapping(project, store, edition):
            store.execute(
                "update store.runs set withdrawn_at = ? where run_id = ?", [clock.now(), runs[0]]
            )
    return runs[0], runs[1]


def _kept_runs(store: Store) -> list[int]:
    latest = store.execute(f"select run_id {PUBLISHED_RUNS} order by run_id desc limit {KEPT}")
    return [run_id for (run_id,) in latest.fetchall()]


def marts(manifest: Any) -> list[Any]:
    nodes = manifest.nodes.values()
    return [node for node in nodes if node.resource_type == "model" and "marts" in node.fqn]


def _export(project: Project, path: Path, manifest: Any) -> None:
    def quoted(text: object) -> str:
        return "'" + str(text).replace("'", "''") + "'"

    # The oldest format, which DuckDB 1.x clients can open.
    config = OFFLINE | {"storage_compatibility_version": "v1.0.0"}
    with duckdb.connect(path, config=config) as edition:
        # Under dbt's names for them, which its views use.
        edition.execute(f"attach {quoted(project.build_file)} as build (read_only)")
        edition.execute(f"attach {quoted(project.store_file)} as raw (read_only)")
        with transaction(edition):
            for mart in marts(manifest):
                table = f'"{mart.name}"'
                edition.execute(f"create table {table} as from build.main.{table}")
                edition.execute(f"comment on table {table} is {quoted(mart.description)}")
                for column in mart.columns.values():
                    comment = quoted(column.description)
                    edition.execute(f'comment on column {table}."{column.name}" is {comment}')
        edition.execute("checkpoint")  # closing would do it too, but would hide a full disk


@contextmanager
def _swapping(project: Project, store: Store, edition: Path) -> Iterator[Path | None]:
    with replacing(project.published_file) as draft:
        shutil.copyfile(edition, draft)
        draft.chmod(0o444)  # clients open files for writing unless they cannot
        yield _set_aside_if_written(project.published_file, store)


def _set_aside_if_written(path: Path, store: Store) -> Path | None:
    log = Path(f"{path}.wal")
    if not log.exists():
        if not path.exists():
            return None
        is_ours = store.execute(
            "from store.runs where published_hash = ?", [_hash(path)]
        ).fetchall()
        if is_ours and not _is_open_for_writing(path):
            return None
    aside = path.with_stem(f"{path.stem}-set-aside-{clock.now():%Y%m%dT%H%M%S%f}")
    if path.exists():
        aside.hardlink_to(path)  # the same file, so a client that still has it open loses nothing
    if log.exists():
        log.rename(f"{aside}.wal")
    return aside


def _is_open_for_writing(path: Path) -> bool:
    try:
        duckdb.connect(path, read_only=True, config=OFFLINE).close()
    except duckdb.Error:
        return True
    return False


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _prune(project: Project, store: Store) -> None:
    """Delete old publications and their results, but never a forecast or a download."""
    names = {f"{run_id}.duckdb" for run_id in _kept_runs(store)}
    for path in project.publications.iterdir():
        if path.name not in names:
            path.unlink()
    with open_build(project) as build:
        prune_results(store, build.execute("from main_unpublished.kept_results").df())
