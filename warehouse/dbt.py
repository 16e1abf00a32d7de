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

from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.project import Project
from warehouse.store.database import OFFLINE, Store, append, one, open_store
from warehouse.store.runs import PUBLISHED_RUNS, Run

DBT_PROJECT = Path(__file__).parents[1] / "dbt_project"

Stage = Literal["features", "results", "operations"]
SELECTORS: dict[Stage, list[str]] = {
    "features": ["--select", "+path:models/marts/inputs", "int_post_changes"],
    "results": ["--exclude", "+path:models/marts/inputs", "path:models/marts/operations"],
    "operations": ["--select", "path:models/marts/operations"],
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
        has_live = one(store, f"select count(*) > 0 {PUBLISHED_RUNS} and not is_replay")
        latest_replay = one(store, f"select max(as_of) {PUBLISHED_RUNS}") or run.as_of
    shows_replays = run.is_replay and not has_live
    shown_as_of = max(run.as_of, latest_replay) if shows_replays else clock.now().date()
    settings = project.settings
    places = settings.destinations
    tables: dict[str, tuple[str, list[tuple[Any, ...]]]] = {
        "run": (
            "run_id integer, shown_as_of date, shows_replays boolean, is_simulated boolean",
            [(run.run_id, shown_as_of, shows_replays, settings.simulated)],
        ),
        "destinations": (
            "destination varchar, name varchar, country varchar, is_group boolean",
            [(key, settings.name_of(key), place.country, False) for key, place in places.items()]
            + [(key, settings.name_of(key), None, True) for key in settings.groups],
        ),
        "sources": (
            "destination varchar, source varchar, provider varchar, lag integer",
            [
                (key, name, source.provider, source.lag)
                for key, place in places.items()
                for name, source in (*place.sources.items(), *place.forum_sources.items())
            ],
        ),
        "keywords": (
            "destination varchar, feature varchar",
            [
                (key, f"trends:{keyword}")
                for key, place in places.items()
                for keyword in set(place.given_keywords or ())
            ],
        ),
        "group_members": (
            "group_key varchar, destination varchar",
            [(key, member) for key, group in settings.groups.items() for member in group.members],
        ),
        "calendar": (
            "country varchar, month date, easter_days double, other_holiday_days double",
            list(calendar.itertuples(index=False, name=None)),
        ),
    }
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
        counts = [one(store, f"select count(*) from store.{t}") for t in ("fetches", "decisions")]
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
