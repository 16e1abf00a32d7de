"""The demo's publication, as an analyst finds it."""

import stat

import duckdb
import pytest

from flows.cli import main
from models.registry import MODELS
from tests.projects import AFTER_A_SECOND_RUN, published


def test_every_model_is_fitted_and_backtested_for_the_city(demo):
    runs = published(demo, "from model_runs where destination = 'simulated_city'")
    fitted = set(runs.model[(runs.status == "fitted") & (runs.failed_fits == 0)])
    assert fitted == {*MODELS, "forum_text"}
    scores = published(demo, "from backtest_metrics where destination = 'simulated_city'")
    assert set(scores.model) == fitted - {"forum_text"} | {"ensemble"}
    assert scores.groupby("horizon_band").origins.nunique().max() == 1


def test_every_table_has_rows_and_every_table_and_column_a_comment(demo):
    tables = published(demo, "from duckdb_tables()")
    empty = set(tables.table_name[tables.estimated_size == 0])
    assert empty - {"forecast_notes"} == AFTER_A_SECOND_RUN
    assert set(tables.schema_name) == {"main"}
    columns = published(demo, "from duckdb_columns() where not internal")
    assert tables.comment.str.len().min() > 0
    assert columns.comment.str.len().fillna(0).min() > 0


def test_the_file_is_read_only_and_in_the_format_that_old_clients_open(demo):
    assert not demo.published_file.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    with duckdb.connect(demo.published_file, read_only=True) as warehouse:
        [(tags,)] = warehouse.sql(
            "select tags from duckdb_databases() where not internal"
        ).fetchall()
    assert tags["storage_version"].startswith("v1.0.0")


def test_the_cave_is_forecast_shut_in_winter_and_at_risk_in_summer(demo):
    risk = published(demo, "from capacity_risk")
    winter, july = risk[risk.month.dt.month <= 2], risk[risk.month.dt.month == 7]
    assert (winter.forecast == 0).all()
    assert (winter.probability == 0).all()
    assert (july.probability > 0.1).all()


@pytest.mark.parametrize(
    "total",
    [
        "select forecast, year(month) from group_forecasts",
        "select forecast, year from annual_forecasts",
        "select forecast, year from group_annual_forecasts",
        "select value, year(month) from explanations where model = 'ensemble'",
    ],
)
def test_totals_add_up_to_the_monthly_forecasts(demo, total):
    next_year = published(demo, "select max(year(month)) from forecasts").iloc[0, 0]
    query = "select sum(forecast) from ({}) as parts(forecast, year) where year = {}"
    monthly = "select forecast, year(month) from forecasts"
    ours, expected = (
        published(demo, query.format(q, next_year)).iloc[0, 0] for q in (total, monthly)
    )
    assert ours == pytest.approx(expected)


def test_the_members_weights_add_up_to_one(demo):
    weights = published(
        demo, "select sum(weight) as total from model_forecasts group by destination, month"
    )
    assert list(weights.total) == pytest.approx([1] * len(weights))


def test_scenarios_stand_beside_the_baseline(demo):
    works = published(
        demo, "from scenario_forecasts where scenario = 'cave_works' and difference != 0"
    )
    assert list(works.month.dt.month) == [4, 5]
    assert (works.q95 == 0).all()
    assert (works.baseline > 0).all()
    flights = published(demo, "from scenario_forecasts where scenario = 'fewer_flights'")[3:12]
    assert -0.25 < flights.difference.sum() / flights.baseline.sum() < -0.05


def test_the_planted_keyword_ranks_first_and_the_shock_is_found(demo):
    keywords = published(demo, "from keywords order by rank").keyword
    assert [keywords.iloc[0], keywords.iloc[-1]] == ["port fable hotel", "port fable football"]
    shocks = published(demo, "from disruptions where destination = 'simulated_city'")
    assert "down" in set(shocks.direction)


def test_the_demo_never_overwrites_a_folder_in_use(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["demo", str(tmp_path)]) == 1
    assert "not empty" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_backtest_of_the_ensemble_names_the_members_that_it_lacks(demo):
    rows = published(demo, "from backtests where not is_group")
    live = published(demo, "from model_forecasts").groupby("destination").model.agg(set)
    for (key, _), origin in rows.groupby(["destination", "origin"]):
        for missing in origin.missing_models[origin.model == "ensemble"]:
            assert (missing or "") == ", ".join(sorted(live[key] - set(origin.model)))
