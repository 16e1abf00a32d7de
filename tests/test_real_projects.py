"""Default projects on real data. Run them with `pytest -m full_run`."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.projects import highseason, make_project, published
from warehouse.project import Project

pytestmark = pytest.mark.full_run

CITY = """
[destinations.{key}]
country = "{country}"
visitors = {{ file = "airports.csv", series = {airports}{closed} }}
cases = {{ file = "who.csv.gz" }}
"""


def check_published(project, origins, last_month):
    spans = published(
        project,
        "select destination, strftime(min(origin), '%Y-%m'), strftime(max(month), '%Y-%m') "
        "from forecasts group by all",
    )
    assert {key: tuple(span) for key, *span in spans.to_numpy()} == {
        key: (origin, last_month) for key, origin in origins.items()
    }
    assert published(project, "from model_runs where failed_fits > 0 and model != 'chronos'").empty
    models = published(project, "select distinct model from backtest_metrics").model
    assert {"ensemble", "sarima", "svr", "neuralprophet", "tft"} <= set(models)


def test_three_caves_publish_from_the_smallest_settings(shared, prefect, tmp_path):
    shutil.copy(shared / "bench/data/caves.csv", tmp_path / "visits.csv")
    caves = {line.split(",")[0] for line in (tmp_path / "visits.csv").read_text().split()[1:]}
    entry = '[destinations.{}]\ncountry = "US"\nvisitors = {{ file = "visits.csv" }}\n'
    (tmp_path / "highseason.toml").write_text("".join(map(entry.format, caves)))
    project = Project(tmp_path)
    assert highseason(project, "run", "--as-of", "2024-01-15") == 0
    check_published(project, dict.fromkeys(caves, "2023-12"), "2025-12")


def test_three_cities_publish_with_cases_and_search_interest(shared, prefect, tmp_path):
    shutil.copy(shared / "bench/data/airports.csv", tmp_path)
    shutil.copy(shared / "data/who/weekly_2026-05.csv.gz", tmp_path / "who.csv.gz")
    shutil.copy(shared / "data/trends/new_layout_country_travel.csv", tmp_path / "trends.csv")
    orly = ', closed = { FR_LFPO = ["2020-04", "2020-05"] }'
    (tmp_path / "highseason.toml").write_text(
        CITY.format(key="amsterdam", country="NL", airports=["NL_EHAM"], closed="")
        + CITY.format(key="lisbon", country="PT", airports=["PT_LPPT"], closed="")
        + CITY.format(key="paris", country="FR", airports=["FR_LFPG", "FR_LFPO"], closed=orly)
        + 'trends = { file = "trends.csv" }'
    )
    project = Project(tmp_path)
    assert highseason(project, "run", "--as-of", "2026-06-15") == 0
    origins = {"amsterdam": "2026-05", "lisbon": "2025-12", "paris": "2025-12"}
    check_published(project, origins, "2027-12")


def test_twelve_replays_build_the_track_record_of_a_separate_calculation(shared, prefect, tmp_path):
    counts = pd.read_csv(shared / "bench/data/caves.csv")
    project = make_project(tmp_path, counts, 'models = "fast"\n')
    seen = []
    for month in pd.period_range("2023-01", "2023-12", freq="M"):
        assert highseason(project, "run", "--as-of", f"{month}-15") == 0
        seen.append(published(project, "from forecasts"))

    counts["month"] = pd.to_datetime(counts.month)
    expected = pd.concat(seen).merge(counts[counts.month < "2023-12"])
    expected = expected.sort_values(["destination", "month", "run_id"])
    levels = np.arange(1, 10) / 10
    misses = expected[["visitors"]].to_numpy() - expected.loc[:, "q10":"q90"].to_numpy()
    record = published(project, "from track_record order by destination, month, run_id")
    assert len(record) == 3 * sum(range(12))
    np.testing.assert_allclose(record.error, expected.forecast - expected.visitors)
    losses = 2 * np.where(misses > 0, levels * misses, (levels - 1) * misses).mean(axis=1)
    np.testing.assert_allclose(record.quantile_loss, losses)
    assert list(record.is_within_80) == list(expected.visitors.between(expected.q10, expected.q90))
