"""A made-up board plans through whole runs: events, groups, targets, revisions and a pin."""

import numpy as np
import pytest

from flows.cli import main
from tests.projects import QUICK_MODELS, counts, highseason, make_project, published
from warehouse.project import Project

pytestmark = pytest.mark.usefixtures("prefect")

PLACES = ["lake", "hill", "town"]
BOARD = f"""{QUICK_MODELS}
years_ahead = 2
base_year = 2019
periods.fiscal = {{ first_month = 4, last_month = 3 }}
groups.country.members = ["lake", "hill"]
groups.all = {{ members = ["country", "town"], targets.fiscal.2024 = 640_000 }}
events.fair = {{ destinations = ["country"], months = ["2024-09..2024-10"], visitors = 9000 }}
scenarios.flood.destinations = "lake"
scenarios.flood.shock = {{ month = "2024-06", change = -0.5, recovery_months = 4 }}
scenarios.far_off.closed = ["2031-01"]
"""
WARNING = '\n[events.warning]\ndestinations = "town"\nmonths = "2024-08..2024-12"\nchange = -0.3\n'
RANGE_OF_PATHS = """
    select quantile_cont(total, 0.1) as q10, quantile_cont(total, 0.9) as q90,
        avg((total >= 640000)::int) as target_probability
    from (
        select sum(visitors) as total from paths
        where month between '2024-04-01' and '2025-03-01' group by path
    )
"""


def totals(project, period="year"):
    query = f"from period_forecasts where period = '{period}'"
    return published(project, query).set_index(["key", "year"])


def test_two_months_of_a_boards_planning(tmp_path, today, capsys):
    today("2024-06-03")
    table = counts("2024-05", PLACES)
    project = make_project(tmp_path, table, BOARD)
    assert highseason(project, "run") == 0
    assert "scenario far_off has months after 2027-03" in capsys.readouterr().err
    assert highseason(project, "pin", "budget") == 0
    assert highseason(project, "pin", "budget") == 1

    before, fiscal = totals(project), totals(project, "fiscal")
    assert list(fiscal.loc["all"].index) == list(before.loc["all"].index) == [2024, 2025, 2026]
    np.testing.assert_allclose(
        fiscal.forecast["all"], fiscal.forecast["country"] + fiscal.forecast["town"]
    )
    in_2019 = table[table.month.between("2019-04", "2020-03")].visitors.sum()
    np.testing.assert_allclose(fiscal.share_of_base_year["all"], fiscal.forecast["all"] / in_2019)
    drawn = published(project, RANGE_OF_PATHS).iloc[0]
    assert dict(drawn) == pytest.approx(dict(fiscal.loc["all", 2024][drawn.index]))
    fair = published(project, "from group_forecasts where forecast != model_forecast")
    assert list(fair.forecast - fair.model_forecast) == pytest.approx([9000] * 4)
    parts = "select sum(value) from explanations where model = 'ensemble' and kind = 'component'"
    whole = published(project, f"select ({parts}) as parts, sum(forecast) as whole from forecasts")
    assert whole.parts[0] == pytest.approx(whole.whole[0])
    flood = published(project, "from scenario_totals where period = 'year' and year = 2024")
    assert list(flood.key) == ["all", "country", "lake"]
    assert list(flood.difference) == pytest.approx([flood.difference[2]] * 3)
    flooded = published(project, "from scenario_forecasts where month = '2024-07-01'").forecast[0]

    today("2024-07-03")
    table = counts("2024-06", PLACES).set_index(["destination", "month"]).visitors
    table["hill", "2024-03"] += 1500
    table["lake", "2024-06"] //= 2
    table.to_csv(tmp_path / "counts.csv")
    project.settings_file.write_text(project.settings_file.read_text() + WARNING)
    assert highseason(project, "run") == 0
    assert "hill: its count for 2024-03 was revised from" in capsys.readouterr().err

    causes = published(project, "from revisions").pivot(
        index=["key", "year"], columns="cause", values="change"
    )
    moved = totals(project).forecast - before.forecast
    np.testing.assert_allclose(causes.sum(axis=1), moved[causes.index], atol=1e-3)
    np.testing.assert_allclose(causes.loc["all"], sum(causes.loc[key] for key in PLACES), atol=1e-3)
    warned = published(project, "from forecasts where destination = 'town'")
    assert causes.revised_counts["all", 2024] == 1500
    assert causes.events["all", 2024] == pytest.approx(
        (warned.forecast - warned.model_forecast).sum()
    )
    assert causes.events["country", 2024] == 0
    pinned = published(project, "from pinned_totals where period = 'year'")
    np.testing.assert_allclose(pinned.change, moved)

    # The flood now shows in the counts, and is not applied a second time.
    again = published(project, "from scenario_forecasts where month = '2024-07-01'").forecast[0]
    assert again == pytest.approx(flooded, rel=0.05)
    record = published(project, "from track_record where is_group").set_index("destination")
    assert record.actual["all"] == table[:, "2024-06"].sum()
    assert published(project, "from backtest_metrics where destination = 'all'").origins.max() == 24
    assert published(project, "from group_forecasts").previous_forecast.notna().all()
    assert "Events allowed for" in (project.reports / "latest.html").read_text()


def test_a_replay_sees_nothing_declared_or_revised_later_and_says_so(tmp_path, today, capsys):
    today("2024-06-03")
    events = """
        events.early = { months = "2024-04", change = 0.5, known_from = 2023-11-01 }
        events.late = { months = "2024-05", change = 0.5 }
        scenarios.works.closed = "2024-03"
    """
    table = counts("2024-05")
    project = make_project(tmp_path, table, QUICK_MODELS + events, 'closed = ["2024-02"]')
    assert highseason(project, "run", "--stage", "ingest") == 0
    table.loc[table.month == "2023-10", "visitors"] += 100
    table.to_csv(tmp_path / "counts.csv", index=False)
    assert highseason(project, "run", "--as-of", "2023-12-10") == 0
    said = capsys.readouterr().err
    assert "so the replay does not see it" in said
    assert "event late is not yet known on 2023-12-10" in said
    forecasts = published(project, "from forecasts").set_index("month")
    ratios = (forecasts.forecast / forecasts.model_forecast)["2024-02":"2024-05"]
    assert list(ratios) == pytest.approx([1, 1, 1.5, 1])
    works = published(project, "from scenario_forecasts where difference != 0")
    assert (str(works.month.item().date()), works.forecast.item()) == ("2024-03-01", 0)


def test_a_group_with_new_members_shows_a_reason_and_not_its_old_total(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"), f'{QUICK_MODELS}groups.all.members = "*"')
    assert highseason(project, "run") == 0
    with project.settings_file.open("a") as settings:
        settings.write('[destinations.hill]\nvisitors = { file = "absent.csv" }')
    assert highseason(project, "run") == 0
    assert published(project, "from group_forecasts").empty
    assert published(project, "from period_forecasts where is_group").empty
    assert set(published(project, "from groups").reason) == {
        "its members lack a new forecast: hill"
    }
    assert "All has no new forecast" in (project.reports / "latest.html").read_text()


@pytest.mark.parametrize(
    ("names", "members"),
    [(["a"], {}), (["a", "b"], {"total": ("a", "b")}), (["a", "b", "Total"], {})],
)
def test_init_offers_the_total_unless_the_file_has_one(tmp_path, names, members):
    counts("2024-05", names).to_csv(tmp_path / "made_up.csv", index=False)
    assert main(["init", str(tmp_path / "new"), "--from", str(tmp_path / "made_up.csv")]) == 0
    assert Project(tmp_path / "new").settings.group_members == members
