"""The cubes built here are made up, in the form of Eurostat's recorded replies."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.loopback import Answer, Loopback, in_turn
from tests.warehouse.guest import by_month, fetch, recorded
from warehouse.errors import HighseasonError
from warehouse.sources.eurostat import EurostatAccommodation, EurostatAirports, read_cube

PARIS = ["FR_LFPG", "FR_LFPO"]


def cube_of(names, cells, **fixed):
    """`cells` maps a tuple of codes, one for each name, to its value."""
    codes = {name: [code] for name, code in fixed.items()}
    codes |= {name: sorted({key[i] for key in cells}) for i, name in enumerate(names)}
    keys = (key[len(fixed) :] for key in product(*codes.values()))
    return {
        "id": list(codes),
        "size": [len(each) for each in codes.values()],
        "dimension": {
            name: {"category": {"index": {code: each.index(code) for code in reversed(each)}}}
            for name, each in codes.items()
        },
        "value": {str(i): cells[key] for i, key in enumerate(keys) if key in cells},
    }


def airport_cube(cells, names=("schedule", "rep_airp", "time")):
    return cube_of(names, cells, freq="M", unit="PAS", tra_meas="PAS_CRD_ARR", tra_cov="INTL")


def paris_from(answer, **settings):
    with Loopback(in_turn(answer)) as server:
        return fetch(EurostatAirports(airports=PARIS, url=server.url, **settings))[0]


def test_airports_are_summed_only_when_each_is_counted_or_declared_closed():
    cells = {("TOTAL", "FR_LFPG", f"2020-0{month}"): 100 for month in (3, 4, 5, 7)}
    cells |= {("TOTAL", "FR_LFPO", f"2020-0{month}"): 10 for month in (3, 7)}
    cube = airport_cube(cells)
    download = paris_from(Answer(cube), closed={"FR_LFPO": ["2020-04"]})
    assert list(by_month(download).values()) == [110, 100, None, None, 110]
    assert (download.feature, json.loads(download.payload)) == ("visitors", cube)


def test_the_two_codes_for_total_fill_each_other_and_are_never_added():
    cells = {("TOT", code, month): 1 for code in PARIS for month in ("2025-01", "2025-02")}
    cells |= {("TOTAL", "FR_LFPG", "2025-02"): 50}
    assert by_month(paris_from(Answer(airport_cube(cells)))) == {"2025-01": 2, "2025-02": 51}


def test_a_month_that_has_not_ended_is_dropped():
    cells = {("TOTAL", code, month): 1 for code in PARIS for month in ("2026-05", "2026-06")}
    assert by_month(paris_from(Answer(airport_cube(cells)))) == {"2026-05": 2}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (airport_cube({}), "no counts for the airport FR_LFPG.*renamed"),
        (airport_cube({("TOTAL", "FR_LFPG", "2025-01"): 1}), "no counts for the airport FR_LFPO"),
        (airport_cube({("SCHED", "FR_LFPG", "2025-01"): 1}), "schedule = SCHED"),
        (
            airport_cube(
                {(kind, "TOT", "FR_LFPG", "2025-01"): 1 for kind in "AB"},
                ["aircraft", "schedule", "rep_airp", "time"],
            ),
            "aircraft = B",
        ),
        (airport_cube({("TOT", code, "2025-Q1"): 1 for code in PARIS}), "unknown form"),
        (airport_cube({("TOT", code, "2026-06"): 1 for code in PARIS}), "no counts"),
        ({"warning": {"status": 413, "label": "ASYNCHRONOUS_RESPONSE"}}, "run again later"),
        ("<html>Maintenance</html>", "unknown form"),
    ],
)
def test_a_200_without_the_counts_asked_for_is_a_failed_fetch(body, message):
    with pytest.raises(HighseasonError, match=message):
        paris_from(Answer(body))


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("error_200_no_results.json", 200, "NO_RESULTS"),
        ("error_400_unknown_dimension.json", 400, "INVALID_QUERY_DIMENSION"),
        ("error_404_unknown_dataset.json", 404, "not available"),
        ("error_413_too_big.json", 413, "TOO_BIG"),
        ("jsonstat_unknown_code_empty.json", 200, "no counts"),
        ("jsonstat_monthly_confidential.json", 200, "no counts"),
        ("sdmx_queued.xml", 200, "unknown form"),
    ],
)
def test_recorded_refusals_are_errors_that_say_why(shared, name, status, message):
    with pytest.raises(HighseasonError, match=message):
        paris_from(Answer(recorded(shared, f"eurostat/{name}"), status))


def test_a_recorded_cube_agrees_with_the_same_query_in_tsv(shared):
    cube = json.loads(recorded(shared, "eurostat/jsonstat_sparse_flags.json"))
    years = cube["dimension"]["time"]["category"]
    years["index"] = {f"{year}-01": position for year, position in years["index"].items()}
    header, *rows = recorded(shared, "eurostat/sparse_flags.tsv").decode().splitlines()
    expected = {
        (row.split("\t")[0].split(",")[-1], int(year)): float(cell.split()[0])
        for row in rows
        for year, cell in zip(header.split("\t")[1:], row.split("\t")[1:], strict=True)
        if not cell.startswith(":")
    }
    table = read_cube(cube, {"geo": ["DE11", "NO02", "CH01"]})
    assert len(expected) > 3
    assert {(row.geo, row.time.year): row.value for row in table.itertuples()} == expected


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.sampled_from("123456")),
        st.integers(0, 10**9),
        min_size=1,
    ),
    st.permutations(range(3)),
)
def test_any_sparse_cube_is_read_back_whatever_its_order_of_dimensions(cells, order):
    cells = {(a, b, f"2024-0{month}"): value for (a, b, month), value in cells.items()}
    names = [("one", "two", "time")[i] for i in order]
    cube = cube_of(names, {tuple(key[i] for i in order): value for key, value in cells.items()})
    table = read_cube(cube, {"one": list("abc"), "two": list("xy")})
    assert {(row.one, row.two, str(row.time)): row.value for row in table.itertuples()} == cells


def test_accommodation_asks_for_the_country_by_eurostats_code():
    cells = {("2024-01",): 5, ("2024-03",): 0}
    cube = cube_of(
        ["time"], cells, freq="M", c_resid="FOR", unit="NR", nace_r2="I551-I553", geo="EL"
    )
    with Loopback(in_turn(Answer(cube))) as server:
        source = EurostatAccommodation(accommodation="nights", url=server.url, since="2024-01")
        (download,) = fetch(source, country="GR")
        with pytest.raises(HighseasonError, match="set `country`"):
            fetch(source, country=None)
    (asked,) = server.asked
    assert asked.path == "/statistics/1.0/data/tour_occ_nim"
    assert (asked.param("geo"), asked.param("sinceTimePeriod")) == ("EL", "2024-01")
    assert by_month(download) == {"2024-01": 5, "2024-02": None, "2024-03": 0}


@pytest.mark.parametrize(
    "settings",
    [
        {"airports": ["CDG"]},
        {"airports": PARIS * 2},
        {"airports": PARIS, "closed": {"NL_EHAM": []}},
    ],
)
def test_airports_that_cannot_be_summed_are_refused(settings):
    with pytest.raises(ValidationError):
        EurostatAirports(**settings)
