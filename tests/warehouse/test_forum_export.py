from datetime import date

import pytest

from tests.warehouse.made_up_forum import (
    AUTHOR,
    JULY,
    JUNE,
    collect,
    everything_in,
    new_store,
    progress,
    stored,
)
from warehouse.errors import HighseasonError


@pytest.fixture
def load(tmp_path):
    """Read a made-up export into `load.store`, and give the number of new threads."""

    def load(text, now=JUNE, **settings):
        file = tmp_path / "export.csv"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return collect(load.store, {"engine": "file", "file": file, **settings}, now).new_threads

    load.store = new_store()
    return load


def test_an_export_is_complete_only_as_far_as_it_goes_and_loses_its_authors(load):
    load(f"id,author,title,date,replies\n1,{AUTHOR},=1+1,2026-02-11,\n2,{AUTHOR},NA,2026-03-31,4\n")
    assert stored(load.store) == [
        (1, "=1+1", date(2026, 2, 11), None),
        (2, "NA", date(2026, 3, 31), 4),
    ]
    assert progress(load.store) == (True, date(2026, 4, 1))
    assert AUTHOR not in everything_in(load.store)


@pytest.mark.parametrize(("heading", "moved_to"), [("date", "02-01"), ("last_post", "06-09")])
def test_without_ids_a_later_export_counts_no_thread_twice(load, heading, moved_to):
    header, visa = f"title,{heading},replies\n", "Visa,2026-01-01,0\n"
    assert load(f"{header}{visa}{visa}Visa,2026-02-01,1\n") == 2
    assert load(f"{header}Taxi,2026-06-10,0\nVisa,2026-{moved_to},2\n{visa}", JULY) == 1
    assert load.store.execute("select count(*) from store.posts").fetchone() == (4,)


def test_a_resaved_export_with_a_repeated_row_changes_nothing(load, monkeypatch):
    monkeypatch.setattr("warehouse.store.forum_threads.BATCH_ROWS", 1)
    load("id,title,date,replies\n1,Le café,2020-01-31,1200\n2,B,2020-01-31,0\n")
    before = stored(load.store)
    rows = "1.0;Le\xa0cafe\u0301;31/01/2020;1.200\r\n2;B;31/01/2020;0\r\n1;Old;30/01/2020;3\r\n"
    load("\ufeffID;Title;Date;Replies\r\n;;;\r\n" + rows, JULY)
    assert (stored(load.store), len(before)) == (before, 2)


def test_settings_name_the_columns_the_date_order_and_the_encoding(load):
    text = "Nº;Sujet;Jour\n7;Café;03/04/2020\n".encode("cp1252")
    columns = {"id": "Nº", "title": "Sujet", "date": "Jour", "replies": ""}
    load(text, **columns, encoding="cp1252", date_format="%d/%m/%Y", dated_by="last_post")
    assert stored(load.store) == [(7, "Café", date(2020, 4, 3), None)]
    assert load.store.execute("select is_dated_by_creation from store.posts").fetchone() == (False,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,date,replies\n", "no row"),
        ("title,when,replies\nA,2020-01-01,1\n", "set `date` to its heading"),
        ("title,date,replies\nCafé,2020-01-01,1\n".encode("cp1252"), "set `encoding`"),
        ("title,date,replies\nA,03/04/2020,1\n", "set `date_format`"),
        ("title,date,replies\nA,2020-01-01,-1\n", "impossible reply count"),
        ("title,date,replies\nA, or B,2020-01-01,1\n", "line 2: 4 cells under 3 headings"),
        ('date,replies,title\n2020-01-01,1,"A\n2020-01-02,1,B\n', "unclosed quote"),
        ("id,title,date,replies\n,A,2020-01-01,1\n", "without an id"),
        ("id,title,date,replies\n1.2E+15,A,2020-01-01,1\n", "rounded"),
        ("title,date,replies\n,2020-01-01,1\n", "only empty titles"),
    ],
)
def test_a_faulty_export_stores_nothing_and_names_the_cause(load, text, message):
    with pytest.raises(HighseasonError, match=message):
        load(text)
    assert stored(load.store) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nepal_forum_titles.csv", (9156, 2005, 2020, False)),
        ("travel_stackexchange_2011_2017.csv.gz", (25346, 2011, 2017, True)),
    ],
)
def test_real_exports_need_no_settings(shared, name, expected):
    store = new_store()
    collect(store, {"engine": "file", "file": shared / "data" / "forums" / name})
    summary = "count(*), year(min(posted_on)), year(max(posted_on)), bool_or(is_dated_by_creation)"
    assert store.execute(f"select {summary} from store.posts").fetchone() == expected
