"""Build tables with dbt, in a file of their own that each run makes anew.

Private API of dbt is used here, and nowhere else; see tests/test_private_apis.py.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import duckdb
import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.project import Project
from warehouse.settings_tables import settings_tables
from warehouse.store.database import OFFLINE, Store, append, one, open_store
from warehouse.store.declarations import record_declarations
from warehouse.store.runs import Run

DBT_PROJECT = Path(__file__).parents[1] / "dbt_project"

Stage = Literal["features", "results"]
BEFORE_TRAINING = ["+path:models/marts/inputs", "+path:models/unpublished/training"]
SELECTORS: dict[Stage, list[str]] = {
    "features": ["--select", *BEFORE_TRAINING],
    "results": ["--exclude", *BEFORE_TRAINING],
}


@dataclass(frozen=True)
class Node:
    """The result of one dbt model or test."""

    name: str
    kind: str  # model, test or unit_test
    table: str
    status: str
    message: str | None
    seconds: float

    @property
    def has_failed(self) -> bool:
        return self.status in ("error", "fail")


@contextmanager
def open_build(project: Project) -> Iterator[Store]:
    with duckdb.connect(project.build_file, config=OFFLINE) as build:
        yield build


def is_built_for(project: Project, run: Run) -> bool:
    """Whether this run's feature tables are whole, and nothing was fetched or decided since."""
    marker = _marker(project)
    return marker.exists() and marker.read_text() == _state(project, run)


def begin_build(project: Project, run: Run, calendar: pd.DataFrame) -> None:
    """Start a new file, holding the settings as tables."""
    with open_store(project) as store:
        record_declarations(store, project.settings, run)
        tables = settings_tables(store, project.settings, run, calendar)
    for path in (_marker(project), project.build_file, Path(f"{project.build_file}.wal")):
        path.unlink(missing_ok=True)
    with open_build(project) as build:
        build.execute("create schema settings")
        for name, (columns, rows) in tables.items():
            build.execute(f"create table settings.{name} ({columns})")
            names = [column.split()[0] for column in columns.split(",")]
            append(build, f"settings.{name}", pd.DataFrame(rows, columns=names))


def build_stage(project: Project, run: Run, stage: Stage) -> list[Node]:
    """Build and test one stage's tables, and record the tests' results."""
    tests = ["--indirect-selection", "cautious"]
    results = invoke_dbt(project, "build", *SELECTORS[stage], *tests, manifest=manifest(project))
    nodes = [_node(result) for result in results]
    checks = [
        {"check_name": n.name, "subject": n.table, "is_passed": not n.has_failed}
        | {"detail": n.message if n.has_failed else None}
        for n in nodes
        if n.has_failed or (n.kind != "model" and n.status != "skipped")
    ]
    with open_store(project) as store:
        append(store, "store.checks", pd.DataFrame(checks).assign(run_id=run.run_id, tool="dbt"))
    if stage == "features" and not any(node.has_failed for node in nodes):
        _marker(project).write_text(_state(project, run))
    return nodes


def raise_if_failed(nodes: list[Node]) -> None:
    if failed := [node for node in nodes if node.has_failed]:
        faults = "; ".join(f"{node.kind} {node.name} ({node.message})" for node in failed)
        raise HighseasonError(
            f"dbt {faults} failed, so nothing was published; if a download is at fault, "
            "take it back with `highseason retract`"
        )


def manifest(project: Project) -> Any:
    """The parsed dbt project. Parsing takes seconds, and gives the same for every project."""
    parsed = _parsed()
    if not parsed:
        parsed.append(invoke_dbt(project, "parse"))
    return parsed[0]


@cache
def _parsed() -> list[Any]:
    return []


def _marker(project: Project) -> Path:
    return project.build_file.with_suffix(".state")


def _state(project: Project, run: Run) -> str:
    with open_store(project) as store:
        records = ("fetches", "decisions", "runs where withdrawn_at is not null")
        counts = [one(store, f"select count(*) from store.{rows}") for rows in records]
    return repr((run, counts, project.settings_file.stat().st_mtime_ns))


def invoke_dbt(project: Project, *arguments: str, manifest: Any = None) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    os.environ["HIGHSEASON_BUILD_FILE"] = str(project.build_file)
    os.environ["HIGHSEASON_STORE_FILE"] = str(project.store_file)
    scratch = str(project.private / "dbt")
    places = ["--project-dir", str(DBT_PROJECT), "--profiles-dir", str(DBT_PROJECT)]
    places += ["--target", "project", "--target-path", scratch, "--log-path", scratch]
    quiet = ["--log-level", "none", "--log-level-file", "warn", "--no-write-json"]
    try:
        outcome = dbtRunner(manifest).invoke([*arguments, *places, *quiet])
    finally:
        DuckDBConnectionManager.close_all_connections()  # or dbt would keep both files locked
    if outcome.exception:
        raise outcome.exception
    return outcome.result


def _node(result: Any) -> Node:
    node = result.node
    tested = node.depends_on.nodes[0] if node.resource_type != "model" else node.name
    message = " ".join(result.message.split())[:1000] if result.message else None
    table = tested.rpartition(".")[2]
    return Node(
        node.name,
        str(node.resource_type),
        table,
        str(result.status),
        message,
        result.execution_time,
    )
