import pytest

from flows.forecasting.model_settings import project_lineup
from warehouse.errors import HighseasonError
from warehouse.settings.schema import load_settings

SMALLEST = '[destinations.cave]\ncountry = "US"\nvisitors = { file = "visits.csv" }\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "highseason.toml").write_text(text, encoding)
        return load_settings(tmp_path / "highseason.toml")

    return load


def test_the_smallest_settings_refit_every_model(load):
    settings = load(SMALLEST, "utf-8-sig")
    assert list(settings.destinations["cave"].sources) == ["visitors"]
    assert {"seasonal_naive", "sarimax", "neuralprophet", "tft"} <= set(project_lineup(settings))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('modles = "fast"\n' + SMALLEST, "unknown key 'modles'; did you mean 'models'"),
        (SMALLEST + "capacty = 5", "destinations.cave: unknown key 'capacty'.*'capacity'"),
        (SMALLEST.replace("file", "fiel"), "cave.visitors: unknown key 'fiel'.*'file'"),
        (SMALLEST.replace(" }", ', shet = "a" }'), "cave.visitors: unknown key 'shet'.*'sheet'"),
        (SMALLEST + 'trends = { keyword = ["a"] }', "unknown key 'keyword'.*'keywords'"),
        (SMALLEST + "[web]\ntimout = 3", "web: unknown key 'timout'.*'timeout'"),
        (SMALLEST + 'closed = ["2020-13"]', "'2020-13' is not a month"),
        (SMALLEST + 'closed = ["2020-05..2020-03"]', "ends before it begins"),
        (SMALLEST + "capacity = { per_day = 1, per_month = 2 }", "either `per_month` or `per_day`"),
        (SMALLEST + '[groups.all]\nmembers = ["cav"]', "no destination or group 'cav'.*'cave'"),
        (SMALLEST + '[groups.cave]\nmembers = ["cave"]', "both a group and a destination"),
        (SMALLEST + '[scenarios.a]\nsignal = { name = "s", change = 1 }', "known_ahead = true"),
        (SMALLEST + "name = ", "not valid TOML"),
        ('models = ["smoothr"]\n' + SMALLEST, "no model 'smoothr'; did you mean 'smoother'"),
        (SMALLEST + "[model_settings.sarimx]", "no model 'sarimx'; did you mean 'sarimax'"),
        (SMALLEST + "[model_settings.arima]\nordr = [1, 1, 0]", "unknown key 'ordr'.*'order'"),
        (SMALLEST + '[model_settings.arima]\norder = "x"', "model_settings.arima.order"),
    ],
)
def test_a_mistake_is_named_in_one_line(load, text, message):
    with pytest.raises(HighseasonError, match=message) as error:
        project_lineup(load(text))
    assert "\n" not in str(error.value)


def test_a_destinations_model_settings_win_over_the_projects(load):
    settings = load(
        SMALLEST
        + "model_settings.arima.order = [2, 0, 1]\n"
        + SMALLEST.replace("cave", "lake")
        + "[model_settings.arima]\norder = [3, 1, 0]"
    )
    arima = project_lineup(settings)["arima"]
    assert (arima["cave"].order, arima["lake"].order) == ((2, 0, 1), (3, 1, 0))


def test_spans_of_months_are_spelled_out(load):
    closed = load(SMALLEST + 'closed = ["2020-11..2021-01", "2019-03"]').destinations["cave"].closed
    assert closed == ("2019-03", "2020-11", "2020-12", "2021-01")


@pytest.mark.parametrize(
    ("capacity", "february"),
    [("900", 900), ("{ per_day = 10 }", 280), ("{ per_day = 10, open_days = 20 }", 200)],
)
def test_capacity_is_per_month_or_per_open_day(load, capacity, february):
    cave = load(f"{SMALLEST}capacity = {capacity}").destinations["cave"]
    assert cave.capacity.of_month(2, 28) == february
