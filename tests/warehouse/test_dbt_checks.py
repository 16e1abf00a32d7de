"""Every dbt test fails when its table is broken."""

import shutil

import duckdb
import pytest

from warehouse.dbt import invoke_dbt, manifest, open_build
from warehouse.project import Project

DAMAGE = {
    "counts_are_not_negative": "update feature_versions set value = -1 where feature = 'visitors'",
    "versions_never_overlap": "insert into feature_versions from feature_versions limit 1",
    "one_count_per_month": "insert into visitors from visitors limit 1",
    "one_feature_row_per_month": "insert into features from features limit 1",
    "one_status_per_source": "insert into source_status from source_status limit 1",
    "one_forecast_per_month": "insert into forecasts from forecasts limit 1",
    "forecast_quantiles_are_ordered": "update forecasts set q10 = q90 + 1 where horizon = 2",
    "every_promised_month_is_forecast": "delete from forecasts where horizon between 5 and 6",
    "one_total_per_year": "insert into annual_forecasts from annual_forecasts limit 1",
    "annual_quantiles_are_ordered": "update annual_forecasts set q95 = 'inf'",
    "member_quantiles_are_ordered": "update model_forecasts set q05 = -1 where horizon = 1",
    "history_has_no_duplicates": "insert into forecast_history from forecast_history limit 1",
    "backtests_look_forward": "update backtests set month = origin where horizon = 1",
    "groups_add_up": "update group_forecasts set forecast = 2 * forecast",
    "periods_add_up": "update period_forecasts set counted_visitors = counted_visitors + 99",
    "one_total_per_period": "insert into period_forecasts from period_forecasts limit 1",
    "period_quantiles_are_ordered": "update period_forecasts set q10 = q90 + 1",
    "every_month_has_every_path": "delete from paths where path = 7 and month(month) = 3",
    "risks_are_probabilities": "update capacity_risk set probability = 1.5",
}


@pytest.fixture
def copy(demo, tmp_path):
    shutil.copytree(demo.folder, tmp_path / "copy")
    return Project(tmp_path / "copy")


def test_every_data_test_fails_on_its_own_damage(copy):
    with open_build(copy) as build:
        for statement in DAMAGE.values():
            build.execute(statement)
    results = invoke_dbt(copy, "test", "--select", "test_type:data", manifest=manifest(copy))
    assert {r.node.name: str(r.status) for r in results} == dict.fromkeys(DAMAGE, "fail")


def test_a_contract_refuses_a_row_without_its_key(copy):
    with open_build(copy) as build, pytest.raises(duckdb.ConstraintException):
        build.execute("update forecasts set month = null")


def test_a_contract_refuses_a_changed_type(copy):
    with duckdb.connect(copy.store_file) as store:
        store.execute("alter table results.disruptions alter first_month type varchar")
    [result] = invoke_dbt(copy, "run", "--select", "disruptions", manifest=manifest(copy))
    assert "enforced contract that failed" in result.message
