"""`highseason sql`: query the published file."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path

import duckdb

from flows.console import say
from warehouse.errors import HighseasonError
from warehouse.export import XLSX_ROWS, replacing, save_csv, save_xlsx, write_csv
from warehouse.project import Project
from warehouse.published import open_published

ROWS_SHOWN = 200


def sql(options: Namespace) -> None:
    with open_published(Project(options.project)) as published:
        if published.execute("from destinations where is_simulated limit 1").fetchall():
            say("This project's data is simulated.")
        try:
            result = published.sql(options.query)
            if result is None:
                raise HighseasonError("the query gives no rows; write a SELECT")
            if options.output:
                _save(result, options.output)
            elif options.csv:
                write_csv(sys.stdout, result.columns, result.iter_rows())
            else:
                show(result)
        except duckdb.Error as error:
            cause = " ".join(str(error).partition("\nLINE")[0].split())
            raise HighseasonError(
                f'{cause} (`highseason sql "show tables"` lists them all)'
            ) from None


def show(result: duckdb.DuckDBPyRelation) -> None:
    result.show(max_rows=ROWS_SHOWN, max_width=shutil.get_terminal_size((10_000, 0)).columns)


def _save(result: duckdb.DuckDBPyRelation, path: Path) -> None:
    match path.suffix.lower():
        case ".csv":
            save_csv(path, result.columns, result.iter_rows())
        case ".xlsx":
            save_xlsx(path, result.columns, result.limit(XLSX_ROWS + 1).fetchall())
        case ".parquet":
            with replacing(path) as draft:
                result.write_parquet(str(draft))
        case _:
            raise HighseasonError(f"{path.name} must end in .csv, .parquet or .xlsx")
    say(f"Wrote {path}")
