"""Open the file that analysts read."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from warehouse.errors import HighseasonError
from warehouse.project import Project


@contextmanager
def open_published(project: Project) -> Iterator[duckdb.DuckDBPyConnection]:
    path = project.published_file
    if not path.exists():
        raise HighseasonError("nothing is published yet; run `highseason run` first")
    try:
        offline = {"autoinstall_known_extensions": "false"}
        published = duckdb.connect(path, read_only=True, config=dict(offline))
    except duckdb.Error as error:
        raise HighseasonError(
            f"{path.name} cannot be read ({_first_line(error)}); publish it again with "
            "`highseason run --stage publish`"
        ) from None
    with published:
        yield published


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
