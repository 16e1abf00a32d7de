"""The shapes that a table of counts takes. All figures here are made up."""

import gzip
from datetime import date, datetime

import pytest

from tests.warehouse.spreadsheets import counts, read, refusal, workbook, write
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts, read_signals

WINTER = {"2023-11": 110, "2023-12": 120, "2024-01": 10, "2024-02": 20}
MONTHS = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"


@pytest.mark.parametrize(
    "text",
    [
        "2023-11,110\n2023-12,120\n2024-01,10\n2024-02,20",
        "Visits, by month\n\nWhen,How many\n2024-02,20\n2024-01,10\n2023-12,120\n2023-11,110\n",
        ",n\n2023,230\n2023-11,110\n2023-12,120\n2023 Q4,230\n2024-01,10\n2024-02,20\nTotal,260",
        "month,n\n2023-11,110\n2023-12,120\nmonth,n\n2024-01,10\n2024-02,20\n,260\nSource: us",
        "month,n\n,(persons)\n2023-11,110\n2023-12,120\n2024-01,10\n2024-02,20\nJan-Feb 2024,30",
        "Year,Month,n\n2023,11,110\n2023,12,120\n2023,Total,230\n2024,1,10\n2024,2,20",
        "Jahr;Monat;Gäste\n2023;November;110\n;Dezember;120\n2024;Jänner;10\n;Februar;20",
        "Period,n\n2023,230\nNov,110\nDec,120\n2024,\nJan,10\nFeb,20",
        "Period,n\n2023 Nov,110\nDec,120\n2024 Jan,10\nFeb,20",
        "Nov 2023,Dec 2023,2023,Jan 2024,Feb 2024\n110,120,230,10,20",
        ",2023,,2024,\n,Nov,Dec,Jan,Feb\nVisitors,110,120,10,20",
        f"Year,{MONTHS},Total\n2023,,,,,,,,,,,110,120,230\n2024,10,20\nAverage,10,20",
        "Year,1,2,3,4,5,6,7,8,9,10,11,12\n2023,,,,,,,,,,,110,120\n2024,10,20",
        "Month,2023,2024,Change 2024\nJan,,10,1\nFeb,,20,2\nNov,110,,\nDec,120,,\nTotal,230,30,3",
        "Mes,Visitas 2023,Visitas 2024\nI,,10\nII,,20\nXI,110,\nXII,120,",
        "Season,Nov,Dec,Jan,Feb\n2023/24,110,120,10,20",
        "Month,2023-24\nNov,110\nDec,120\nJan,10\nFeb,20",
        "from,to,n\n2023-11-01,2023-11-30,110\n2023-12-01,2023-12-31,120\n"
        "2024-01-01,2024-01-31,10\n2024-02-01,2024-02-29,20",
        "month,n,state\n2023-11,110,final\n2023-12,120,final\n2024-01,10,draft\n2024-02,20,draft",
        "month\tvisitors\ttakings\n2023-11\t110\t1\n2023-12\t120\t2\n2024-01\t10\t3\n2024-02\t20\t4",
    ],
)
def test_each_layout_gives_the_same_counts(tmp_path, text):
    assert read(write(tmp_path, text)) == {"site": WINTER}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("What,2024-01,2024-02\nCave,1,2\nMill,3,4\nTotal,4,6\n\np,provisional", {}),
        ("Group,What,2024-01,2024-02\nNorth,Cave,1,2\nNorth,Mill,3,4", {}),
        ("What,Year,Jan,Feb\nCave,2024,1,2\nMill,2024,3,4", {}),
        ("Visits in 2024\nWhat,Jan,Feb\nCave,1,2\nMill,3,4", {}),
        ("what,month,n\nCave,2024-01,1\n,2024-02,2\nMill,2024-01,3\n,2024-02,4", {}),
        ("month,Cave,Mill,Total\n2024-01,1,3,4\n2024-02,2,4,6", {"value_column": "*"}),
        ("month,Cave,Mill,Zoo\n2024-01,1,3,9\n2024-02,2,4,9", {"value_column": ["cave", "3"]}),
        (
            "Site,Unit,2024-01,2024-02\nCave,people,1,2\n,euros,8,9\nMill,people,3,4\n,euros,8,9",
            {"where": {"unit": "People"}},
        ),
        (
            "city,what,month,n\nA,Cave,2024-01,1\nA,Cave,2024-02,2\nB,Mill,2024-01,3\nB,Mill,2024-02,4",
            {"destination_column": "what"},
        ),
    ],
)
def test_each_layout_of_several_destinations_gives_the_same_counts(tmp_path, text, options):
    assert read(write(tmp_path, text), **options) == {
        "Cave": {"2024-01": 1, "2024-02": 2},
        "Mill": {"2024-01": 3, "2024-02": 4},
    }


def test_a_tidy_file_is_read_exactly(tmp_path):
    text = (
        "destination,month,visitors,country\nNA,2024-02,0,NA\nNA,2024-01,1053.800,NA\n"
        "007,2024-01,149.875,\nTotal,2024-01,1e-05,FR\nMay,2024-01,3,\n"
    )
    rows = read_counts(write(tmp_path, text), SheetOptions(), date(2025, 1, 1))
    assert rows.astype({"month": str}).to_numpy().tolist() == [
        ["007", "2024-01", 149.875, False, None],
        ["May", "2024-01", 3, False, None],
        ["NA", "2024-01", 1053.8, False, "NA"],
        ["NA", "2024-02", 0, False, "NA"],
        ["Total", "2024-01", 1e-05, False, "FR"],
    ]
    assert rows["month"].dtype == "period[M]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row or column of months"),
        ("year,n\n2023,1\n2024,2", "no row or column of months"),
        ("month,adults,children\n2024-01,1,2\n2024-02,3,4", "'adults', 'children'.*`value_column`"),
        ("month,n\n2024-01,1\nFebuary 2024,2\n2024-03,3", "row 3.*'Febuary 2024'"),
        ("month,n\nJnuary 2024,1\n2024-02,2\n2024-03,3", "row 2.*'Jnuary 2024'"),
        ("month,n\n2024-01,1\n,2\n2024-03,3", "row 3 has a value"),
        ("month,n\n2024-01,1,234\n2024-02,987", "row 2 has more cells"),
        ('month,n\n2024-01,"1\n2024-02,2', "quotation marks"),
        ("month,n\nJan,1\nFeb,2", "no year"),
        ("month,n\nJan 20,1\nJan 21,2\nJan 22,3", "days without a year"),
        ("month,n\n2024-01,-5\n2024-02,2", "row 2.*cannot be -5"),
        ("Year,Nov,Dec,Jan,Feb\n2023,1,2,3,4", "2022/23 or 2023/24"),
        ("Month,2023,Budget 2024\nJan,1,2\nFeb,3,4", "headed unalike"),
        ("Month,2023,,2024,\nJan,1,2,3,4\nFeb,3,4,5,6", "column 3 holds numbers"),
        ("Site,Jan 2024,Feb 2024,Mrch 2024,Apr 2024\nCave,1,2,3,4", "'Mrch 2024' is not a date"),
        ("Site,Jan 2024,Feb 2024,Mar 2024,Aprl 2024\nCave,1,2,3,4", "'Aprl 2024' is not a date"),
        ("sold,used,n\n2024-01,2024-03,1\n2024-02,2024-04,2", "`month_column`"),
        ("sold,used,n\n2024-01-01,2024-03-01,1\n2024-02-01,2024-04-01,2", "`month_column`"),
        ("site,month,n\nCave,2024-01,1\n,2024-02,2\nCave,2024-03,3", "row 3.*nothing under 'site'"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, message):
    with refusal(message):
        read(write(tmp_path, text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value_column": "adult"}, "did you mean 'adults'"),
        ({"month_column": "site"}, "'site' holds no months"),
        ({"value_column": "adults", "where": {"site": ["Cave", "Mil"]}}, "did you mean 'Mill'"),
    ],
)
def test_a_mistaken_setting_is_named(tmp_path, options, message):
    path = write(tmp_path, "site,month,adults,children\nCave,2024-01,1,2\nMill,2024-01,3,4")
    with refusal(message):
        read(path, **options)


def test_the_month_column_can_be_chosen(tmp_path):
    path = write(tmp_path, "sold,used,n\n2024-01,2024-03,1\n2024-02,2024-04,2")
    assert counts(path, month_column="used") == {"2024-03": 1, "2024-04": 2}
    assert counts(path, month_column=1) == {"2024-01": 1, "2024-02": 2}


def test_a_folder_takes_years_from_its_files_names(tmp_path):
    folder = tmp_path / "cave"
    folder.mkdir()
    write(folder, "month,n\nNov,110\nDec,120", "visits 2023.csv")
    (folder / "visits 2024.csv.gz").write_bytes(gzip.compress(b"Jan,Feb\n10,20"))
    write(folder, "not a table", "~$visits.xlsx")
    assert read(folder) == {"cave": WINTER}


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_a_workbook_keeps_its_dates_and_fractions(tmp_path, suffix):
    rows = [["month", "n"], [datetime(2024, 1, 3), 1.234], [datetime(2024, 2, 3), 2.345]]
    path = workbook(tmp_path / f"site.{suffix}", {"Notes": [["Read me"]], "Counts": rows})
    assert counts(path) == {"2024-01": 1.234, "2024-02": 2.345}


def test_sheets_named_by_year_are_read_together(tmp_path):
    sheets = {"2023": [["Nov", 110], ["Dec", 120]], "2024": [["Jan", 10], ["Feb", 20]]}
    assert counts(workbook(tmp_path / "site.xlsx", sheets)) == WINTER


def test_other_sheets_must_be_chosen_between(tmp_path):
    sheets = {name: [["month", "n"], ["2024-01", n]] for name, n in [("Visits", 1), ("Nights", 2)]}
    path = workbook(tmp_path / "site.xlsx", sheets)
    assert counts(path, sheet="nights") == {"2024-01": 2}
    with refusal("'Visits', 'Nights'; set `sheet`"):
        read(path)
    with refusal("did you mean 'Nights'"):
        read(path, sheet="Night")


@pytest.mark.parametrize(
    ("text", "destination"),
    [
        (
            "destination,keyword,month,value\nNA,seats,2030-01,1\nNA,seats,2030-02,2\n"
            "NA,warmth,2030-01,-3\nNA,warmth,2030-02,0",
            "NA",
        ),
        ("site,month,seats,warmth\nCave,2030-01,1,-3\nCave,2030-02,2,0", "Cave"),
        ("month,seats,warmth\n2030-01,1,-3\n2030-02,2,0", None),
        ("what,2030-01,2030-02\nseats,1,2\nwarmth,-3,0", None),
    ],
)
def test_signals_may_be_long_wide_negative_and_in_the_future(tmp_path, text, destination):
    rows = read_signals(write(tmp_path, text), SheetOptions(), date(2025, 1, 1))
    assert rows.astype({"month": str}).to_numpy().tolist() == [
        [destination, "seats", "2030-01", 1],
        [destination, "seats", "2030-02", 2],
        [destination, "warmth", "2030-01", -3],
        [destination, "warmth", "2030-02", 0],
    ]
