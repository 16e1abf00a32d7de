"""The commands that need no run. All files are made up."""

import subprocess
import sys
from importlib import import_module

import duckdb
import pandas as pd
import pytest
from openpyxl import load_workbook

from flows.cli import main
from tests.projects import counts, highseason
from warehouse.project import Project

AWKWARD = ['=HYPERLINK("x")', "Stopića pećina", "Stopica pecina", 'O\'Hare "T5"', "清水寺", "???"]


def forecast(tmp_path, table, *options):
    table.to_csv(tmp_path / "in.csv", index=False)
    files = [tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    return main(["forecast", *map(str, [*files, "--horizon", 3, *options])])


def test_the_horizon_counts_from_each_series_own_last_count(tmp_path):
    table = pd.concat([counts("2020-05", ["old"]), counts("2023-12", ["new"], "2023-12")])
    assert forecast(tmp_path, table, "--models", "seasonal_naive,smoother") == 0
    months = pd.read_csv(tmp_path / "out.csv").groupby("destination").month.agg(list).to_dict()
    assert months == {
        "new": ["2024-01", "2024-02", "2024-03"],
        "old": ["2020-06", "2020-07", "2020-08"],
    }


def test_a_model_that_cannot_be_fitted_says_why_and_nothing_stands_in(tmp_path, capsys):
    assert forecast(tmp_path, counts("2023-12"), "--models", "sarimax") == 1
    assert "lake: sarimax skipped: needs a signal" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_signals_for_other_destinations_are_refused(tmp_path, capsys):
    signals = counts("2023-12", ["loch"]).rename(columns={"visitors": "value"}).assign(keyword="a")
    signals.to_csv(tmp_path / "signals.csv", index=False)
    assert forecast(tmp_path, counts("2023-12"), "--signals", tmp_path / "signals.csv") == 1
    assert "same destination names" in capsys.readouterr().err


def test_the_output_never_replaces_the_input(tmp_path, capsys):
    assert forecast(tmp_path, counts("2023-12"), "--output", tmp_path / "in.csv") == 1
    assert "overwrite" in capsys.readouterr().err


def test_read_prints_one_month_key_and_takes_the_settings_as_options(tmp_path, capsys):
    rows = "date;kind;n\n31/01/2020;a;1.200,5\n29/02/2020;a;:\n31/03/2020;a;7\n31/03/2020;b;9\n"
    (tmp_path / "cave.csv").write_text(rows)
    assert (
        main(["read", str(tmp_path / "cave.csv"), "--where", "kind=a", "--value-column", "n"]) == 0
    )
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "destination,month,visitors"
    assert [line.partition(",")[2] for line in lines[1:]] == [
        "2020-01,1200.5",
        "2020-02,",
        "2020-03,7",
    ]


def test_init_makes_a_destination_of_every_series_whatever_its_name(tmp_path):
    counts("2023-12", AWKWARD).to_csv(tmp_path / "my counts.csv", index=False)
    call = ["init", str(tmp_path / "new"), "--from", str(tmp_path / "my counts.csv")]
    assert main([*call, "--capacity", "900", "--capacity-per", "day", "--country", "rs"]) == 0
    places = Project(tmp_path / "new").settings.destinations.values()
    assert sorted(place.visitors.series for place in places) == sorted(AWKWARD)
    assert {(place.country, place.capacity.per_day) for place in places} == {("RS", 900)}
    assert (tmp_path / "new" / "my counts.csv").exists()
    assert main(call) == 1


def test_the_three_cities_forums_are_off_until_permitted(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    places = Project(tmp_path).settings.destinations
    assert list(places) == ["paris", "amsterdam", "lisbon"]
    forums = [forum for place in places.values() for forum in place.forums.values()]
    assert len(forums) == 6
    assert all("permitted" in forum.off_reason for forum in forums)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "highseason.toml").touch()
    with duckdb.connect(tmp_path / "warehouse.duckdb") as warehouse:
        warehouse.execute(
            "create table destinations as select '=1+1' as name, false as is_simulated"
        )
    return Project(tmp_path)


def test_exported_text_stays_text_and_numbers_stay_numbers(project, capsys):
    query = "select name, -2.5 as change, date '2024-01-01' as month from destinations"
    assert highseason(project, "sql", query, "--csv") == 0
    assert capsys.readouterr().out == "name,change,month\n'=1+1,-2.5,2024-01-01\n"
    for name in ("out.xlsx", "out.parquet"):
        assert highseason(project, "sql", query, "--output", project.folder / name) == 0
    cells = load_workbook(project.folder / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [("=1+1", "s"), (-2.5, "n")]
    assert list(pd.read_parquet(project.folder / "out.parquet").name) == ["=1+1"]


@pytest.mark.parametrize(
    ("query", "message"),
    [("from destination", "destinations"), ("drop table destinations", "read-only")],
)
def test_a_bad_query_gets_one_line(project, capsys, query, message):
    assert highseason(project, "sql", query) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_folder_that_is_no_project_names_the_remedy(tmp_path, capsys):
    assert main(["run", "--project", str(tmp_path)]) == 1
    assert "highseason init" in capsys.readouterr().err


def test_light_commands_import_no_heavy_library():
    heavy = "{'pandas', 'prefect', 'dbt', 'torch', 'great_expectations'}"
    code = (
        f"import sys, flows.cli, flows.cli.sql, flows.cli.status; print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_libraries_that_clash_over_numpy_import_together():
    assert import_module("pyarrow").array(import_module("numpy").arange(2)).to_pylist() == [0, 1]
