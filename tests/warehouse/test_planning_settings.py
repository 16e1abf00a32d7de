from datetime import date

import pytest

from tests.projects import counts, make_project
from warehouse.errors import HighseasonError


def settings_of(folder, text):
    return make_project(folder, counts("2018-01", ["lake", "hill"]), text).settings


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("years_ahead = 6", "years_ahead: .* 5"),
        ("base_year = 19", "base_year: "),
        ("periods.year = { first_month = 4, last_month = 3 }", "periods.year: it is built in"),
        ("periods.tax = { first_month = 13, last_month = 3 }", "periods.tax.first_month: "),
        ('groups.a.members = ["b"]\ngroups.b.members = ["a"]', "groups.a: .* itself: a > b > a"),
        ('groups.a.members = ["lak"]', "groups.a.members: .* did you mean 'lake'"),
        ('groups.a = { members = "*", targets.yaer.2030 = 5 }', "groups.a.targets: .* 'year'"),
        ('groups.a = { members = "*", targets.2030 = 5 }', "groups.a.targets: .* period and year"),
        ('groups.a = { members = "*", targets.year.30 = 5 }', "groups.a.targets: '30' is not"),
        ("events.e.change = 0.1", "events.e: set either `months`, or `from`"),
        ('events.e = { form = "2030-01" }', "events.e: .* did you mean 'from'"),
        ('events.e = { from = "2030-1" }', "events.e.from: '2030-1' is not a month"),
        ('events.e = { months = "2030-1" }', "events.e.months: '2030-1' is not a month"),
        ("events.e = { months = 2030 }", "events.e.months"),
        ('events.e = { from = "2030-01", change = -40 }', "events.e.change: .* 40% is -0.4"),
        ('events.e = { from = "2030-01", change = 1, visitors = 1 }', "events.e: .* not both"),
        ('events.e = { from = "2030-01", destinations = "hil" }', "events.e.destinations: .*hill"),
        ('events.e = { from = "2030-01", known_from = "2029-01" }', "events.e.known_from: "),
        ('scenarios.s.signal.name = "seats"', "scenarios.s.signal: set either"),
    ],
)
def test_a_mistake_names_its_key_and_its_cause(tmp_path, text, said):
    with pytest.raises(HighseasonError, match=f"^highseason.toml: {said}"):
        settings_of(tmp_path, text)


def test_groups_nest_and_count_each_destination_once(tmp_path):
    settings = settings_of(tmp_path, 'groups.a.members = ["lake"]\ngroups.b.members = ["a", "*"]')
    assert settings.group_members == {"a": ("lake",), "b": ("hill", "lake")}


@pytest.mark.parametrize(
    ("text", "last_month"),
    [
        ("", "2025-12"),
        ("years_ahead = 3", "2027-12"),
        ("periods.fiscal = { first_month = 4, last_month = 3 }", "2026-03"),
        ("periods.summer = { first_month = 6, last_month = 8 }", "2025-12"),
    ],
)
def test_a_period_that_begins_within_the_horizon_is_forecast_to_its_end(tmp_path, text, last_month):
    assert str(settings_of(tmp_path, text).last_month(date(2024, 6, 3))) == last_month
