"""Write tables.md from the dbt docs: make docs"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

PAGE = Path(__file__).with_name("tables.md")
MARTS = Path(__file__).parents[1] / "dbt_project" / "models" / "marts"
SECTIONS = ("forecasts", "planning", "inputs", "reasons", "operations")
OPENING = """\
# Tables

Every table of `warehouse.duckdb`. A SQL client shows the same text as comments. This page is
generated from the dbt docs by `make docs`; [cookbook.md](cookbook.md) has queries.

A row for `q05` to `q95` stands for the eleven quantiles `q05, q10, q20 ... q90, q95`. There is a
10% chance of fewer visitors than `q10`, and `q10` to `q90` is the 80% interval.
"""
QUANTILE_ROW = "| `q05` to `q95` | double | The quantiles. |"


def reference() -> str:
    sections = {
        name: yaml.safe_load((MARTS / name / f"{name}.yml").read_text(encoding="utf-8"))["models"]
        for name in SECTIONS
    }
    lines = [OPENING]
    for name, tables in sections.items():
        links = (f"[{table['name']}](#{table['name']})" for table in tables)
        lines.append(f"- **{name.title()}:** {', '.join(links)}")
    for tables in sections.values():
        lines += (line for table in tables for line in _described(table))
    return "\n".join([*lines, ""])


def _described(table: dict[str, Any]) -> Iterator[str]:
    yield f"\n## {table['name']}\n\n{table['description']}\n"
    yield "| Column | Type | Meaning |\n|---|---|---|"
    for column in table["columns"]:
        if column["name"] == "q05":
            yield QUANTILE_ROW
        elif not column["name"].removeprefix("q").isdecimal():
            yield f"| `{column['name']}` | {column['data_type']} | {column['description']} |"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
