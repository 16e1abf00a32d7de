"""Real publishers' files, and files that are damaged or too large."""

import gzip
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
import pytest

from tests.warehouse.spreadsheets import counts, read, refusal, workbook, write
from warehouse.spreadsheets import sheets


def total(values, first, last):
    return sum(value for month, value in values.items() if first <= month <= last)


def test_a_park_s_grid_needs_no_setting(shared):
    found = counts(shared / "data/spreadsheets/smoky_mountains.csv")
    assert (len(found), total(found, "2024-01", "2024-12")) == (47 * 12, 12_191_834)


def test_museums_across_need_no_setting(shared):
    found = read(shared / "data/spreadsheets/uk_museums.csv")
    assert total(found["British Museum"], "2019-01", "2019-12") == 6_239_983
    assert {"DCMS Total", "Tate Total", "Tate Modern"} < found.keys()
    assert found == read(shared / "data/spreadsheets/uk_museums.xlsx")


def test_true_zeros_of_a_border_closure_are_kept(shared):
    found = counts(shared / "data/spreadsheets/sri_lanka_arrivals.xlsx")
    zeros = [month for month, value in found.items() if value == 0]
    assert zeros == [f"2020-{month:02}" for month in range(4, 12)]


@pytest.mark.parametrize(
    ("file", "options", "name", "plain_reading", "cells"),
    [
        ("nepal_arrivals.xlsx", {}, "nepal_arrivals", {}, (slice(None), slice(1, 13))),
        ("singapore.xlsx", {"sheet": "T1"}, "Southeast Asia", {"header": 5}, (1, slice(1, None))),
        (
            "eurostat_browser_export.xlsx",
            {"sheet": "Sheet 1"},
            "Belgium",
            {"header": 10},
            (4, slice(1, None, 2)),
        ),
    ],
)
def test_a_workbook_gives_the_cells_that_pandas_finds_there(
    shared, file, options, name, plain_reading, cells
):
    path = shared / "data/spreadsheets" / file
    table = pd.read_excel(
        path, options.get("sheet", 0), engine="calamine", thousands=",", **plain_reading
    )
    expected = [float(str(cell).replace(",", "")) for cell in table.to_numpy()[cells].ravel()]
    assert list(read(path, **options)[name].values()) == expected


def test_one_of_many_columns_is_picked_by_number(shared):
    path = shared / "data/spreadsheets/swiss_hotel_arrivals.csv"
    expected = pd.read_csv(path, sep=";", skiprows=2, na_values="...").iloc[:, 3].dropna()
    assert list(counts(path, value_column=4).values()) == expected.tolist()


def test_airports_give_their_published_averages(shared):
    dutch = read(shared / "data/airports/cbs_aviation.csv.gz", value_column=17)
    french = read(shared / "data/airports/dgac", value_column="APT_PAX_arr")
    window = "2021-08", "2022-03"
    assert round(total(dutch["Amsterdam Airport Schiphol"], *window) / 8) == 1_633_432
    assert round((total(french["LFPG"], *window) + total(french["LFPO"], *window)) / 8) == 2_599_571


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_its_setting(tmp_path, encoding):
    path = tmp_path / "site.csv"
    path.write_bytes("mois;entrées\nfévrier 2024;5".encode(encoding))
    with refusal("set `encoding`"):
        read(path)
    assert counts(path, encoding=encoding) == {"2024-02": 5}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv.gz", gzip.compress(b"month,n\n2024-01,1")[:-9]),
        ("a.xlsx", sheets.XLSX + b"cut short"),
        ("a.xls", sheets.XLS + b"cut short"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with refusal(name):
        read(tmp_path / name)


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with refusal("cannot read"):
        read(tmp_path / "none.csv")
    with refusal("holds no CSV or Excel file"):
        read(tmp_path)


def test_the_size_limit_applies_to_what_is_unpacked_and_to_a_folder_s_sum(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_BYTES", 1_000_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b" " * 1_000_001))
    with ZipFile(workbook(tmp_path / "a.xlsx", {"A": [[1]]}), "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 1_000_001)
    (tmp_path / "years").mkdir()
    for year in (2023, 2024):
        write(tmp_path / "years", " " * 600_000, f"{year}.csv")
    for name in ("a.csv.gz", "a.xlsx", "years"):
        with refusal("over the limit of 1 MB"):
            read(tmp_path / name)


def test_a_small_file_that_spans_too_many_cells_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CA1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    for path in (tmp_path / "far.xlsx", write(tmp_path, "1," * 5000 + "\n" * 5000)):
        with refusal("limit of 10,000,000 cells"):
            read(path)
