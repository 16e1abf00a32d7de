"""Small made-up projects, and ways to run and question them."""

import duckdb
import pandas as pd

from flows.cli import main
from tests.models.made_up import seasonal_counts
from warehouse.project import Project

QUICK_MODELS = 'models = ["seasonal_naive", "smoother"]\n'
# The tables that a first publication leaves empty.
AFTER_A_SECOND_RUN = {
    "track_record",
    "revisions",
    "revision_history",
    "pins",
    "pinned_totals",
    "pinned_forecasts",
}


def counts(last_month, names=("lake",), first_month="2018-01"):
    """A longer history has the same earlier counts, as a file that grows each month would."""
    months = pd.period_range(first_month, last_month, freq="M").astype(str)
    return pd.concat(
        pd.DataFrame(
            {
                "destination": name,
                "month": months,
                "visitors": seasonal_counts(len(months), seed).round().astype(int),
            }
        )
        for seed, name in enumerate(names)
    ).reset_index(drop=True)


def make_project(folder, table, settings=QUICK_MODELS, extra=""):
    """`settings` come first in highseason.toml. `extra` comes last, so in the last destination."""
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "counts.csv", index=False)
    places = [
        f'[destinations.{name}]\nvisitors = {{ file = "counts.csv" }}\n'
        for name in table.destination.unique()
    ]
    (folder / "highseason.toml").write_text("\n".join([settings, *places]) + extra)
    return Project(folder)


def highseason(project, *arguments):
    """The exit code of a command, run in this process."""
    return main([*map(str, arguments), "--project", str(project.folder)])


def published(project, query):
    with duckdb.connect(project.published_file, read_only=True) as warehouse:
        return warehouse.sql(query).df()
