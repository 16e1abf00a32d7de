"""From files to feature versions, through the real store and dbt. All data is made up."""

import gzip
from datetime import date

import numpy as np
import pandas as pd
import pytest

from flows.forecasting.inputs import calendar_table, load_archive
from tests.loopback import Loopback
from tests.projects import counts, make_project
from tests.services import Services
from warehouse import clock
from warehouse.dbt import begin_build, build_stage, open_build, raise_if_failed
from warehouse.errors import HighseasonError
from warehouse.ingest.fetching import Ingest
from warehouse.project import Project
from warehouse.store import decisions
from warehouse.store.database import one, open_store
from warehouse.store.runs import start_run


def ingest(project, keywords=()):
    with open_store(project) as store:
        run = start_run(store)
        sources = Ingest(project, store, run, clock.now())
        for name in sources.source_names():
            sources.fetch(name, {"lake": keywords})
        for key, destination in project.settings.destinations.items():
            for name in destination.forum_sources:
                sources.collect_forum(key, name)
    return run


def build(project, run):
    begin_build(project, run, calendar_table(project.settings, run.as_of))
    raise_if_failed(build_stage(project, run, "features"))
    return load_archive(project, run.as_of)


def built(project, query):
    with open_build(project) as tables:
        return tables.sql(query).fetchall()


def stored(project, query):
    with open_store(project) as store:
        return one(store, query)


def write_trends(project, last_month, scale):
    months = pd.period_range("2018-01", last_month, freq="M")
    rows = [f"{month},{round(scale * (40 + month.month))}" for month in months]
    text = "\n".join(["Category: All categories", "", "Month,lake: (Worldwide)", *rows])
    (project.folder / "trends.csv").write_text(text)


def test_each_date_sees_its_own_version_of_every_source(tmp_path, today):
    extra = 'trends = { file = "trends.csv" }\nforums.f = { engine = "file", file = "f.csv" }'
    table = counts("2024-05")
    project = make_project(tmp_path, table[table.month != "2021-06"], extra=extra)
    forum = (
        "id,title,created,replies\n1,Boats,2024-03-05,2\n2,Maps,2024-05-09,0\n3,Now,2024-06-02,0"
    )
    (tmp_path / "f.csv").write_text(forum)
    write_trends(project, "2024-06", 1)
    today("2024-06-03")
    ingest(project)

    revised = counts("2024-06").set_index("month").drop("2021-06")
    revised.loc["2024-04", "visitors"] += 100
    revised.to_csv(tmp_path / "counts.csv")
    (tmp_path / "f.csv").write_text(forum.replace("09,0", "09,4") + "\n4,July,2024-07-01,0")
    write_trends(project, "2024-07", 1.5)
    today("2024-07-03")
    archive = build(project, ingest(project))

    april, june, july = (archive.snapshot("lake", date(2024, m, 3), 2) for m in (4, 6, 7))
    assert [str(h.origin) for h in (april, june, july)] == ["2024-03", "2024-05", "2024-06"]
    assert july.visitors[-3] - june.visitors[-2] == 100
    # Trends rescaled its history: each date has one whole scale, never a splice of two.
    assert set(june.signals["trends:lake"][:77:12]) == {41}
    assert set(july.signals["trends:lake"][:78:12]) == {62}
    np.testing.assert_array_equal(june.signals["posts:f"][74:78], [3, 0, 1, np.nan])
    np.testing.assert_array_equal(july.signals["posts:f"][74:78], [3, 0, 5, 1])
    assert list(june.titles.values()) == [("Boats",), ("Maps",)]
    assert built(project, "select visitors from visitors where month = '2021-06-01'") == [(None,)]
    assert built(project, "select posts, days from features where month = '2024-06-01'") == [
        (1, 30)
    ]


def test_a_declaration_is_known_from_the_first_live_run_that_saw_it(tmp_path, today):
    event = 'closed = ["2024-11"]\n[events.fair]\nmonths = "2024-12"\nchange = 0.1\n'
    project = make_project(tmp_path, counts("2024-05"), extra=event)
    today("2024-06-03")
    begin_build(project, run := ingest(project), calendar_table(project.settings, run.as_of))
    project = make_project(tmp_path, counts("2024-05"), extra=f'{event}note = "Reworded"')
    today("2024-10-03")
    archive = build(project, ingest(project))
    for day, expected in ((2, 0), (3, 1)):
        assert len(archive.events_on("lake", date(2024, 6, day))) == expected
        assert len(archive.snapshot("lake", date(2024, 6, day), 1).profile.closed) == expected
    assert built(project, "select status, age_months from source_status") == [("overdue", 4)]


def test_a_keyword_discovered_later_leaves_the_past_as_it_was(tmp_path, today):
    with Loopback(Services(pd.Period("2024-05", "M"))) as web:
        trends = f'trends = {{ url = "{web.url}/trends", keywords = ["added by hand"] }}'
        project = make_project(tmp_path, counts("2024-05"), extra=trends)
        today("2024-06-03")
        ingest(project, ["found at once"])
        today("2024-07-03")
        archive = build(project, ingest(project, ["added by hand", "found later"]))
    past, now = (archive.snapshot("lake", date(2024, month, 3), 1) for month in (1, 7))
    assert set(past.signals) == {"trends:found at once", "trends:added by hand"}
    assert set(now.signals) == {*past.signals, "trends:found later"}


def test_an_identical_download_adds_no_rows_and_the_file_is_kept_whole(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05", ["lake", "hill"]))
    ingest(project)
    ingest(project)
    assert stored(project, "select count(*) from store.downloads") == 2
    assert stored(project, "select count(*) from store.observations") == 2 * 77
    [body] = stored(project, "select list(body) from store.payloads")
    assert gzip.decompress(body) == (tmp_path / "counts.csv").read_bytes()


def test_a_trimmed_history_counts_after_one_accept_and_from_then_on(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"))
    ingest(project)
    counts("2024-05")[24:].to_csv(tmp_path / "counts.csv", index=False)
    ingest(project)
    complaint = stored(project, "select complaint from store.downloads where download_id = 2")
    assert "lost these months" in complaint
    assert "`highseason accept lake visitors`" in complaint

    with open_store(project) as store:
        decisions.accept(store, "lake", "visitors", "trimmed on purpose")
        with pytest.raises(HighseasonError, match="already counts"):
            decisions.accept(store, "lake", "visitors", None)
        with pytest.raises(HighseasonError, match="did you mean 'lake'"):
            decisions.accept(store, "lak", "visitors", None)
    today("2024-07-03")
    counts("2024-06")[24:].to_csv(tmp_path / "counts.csv", index=False)
    ingest(project)
    statuses = stored(project, "select list(status order by download_id) from store.downloads")
    assert statuses == ["passed", "accepted", "passed"]
    assert stored(project, "select note from store.decisions") == "trimmed on purpose"


def test_a_retracted_download_stays_out_and_a_renamed_destination_keeps_its_past(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"))
    ingest(project)
    today("2024-07-03")
    counts("2024-06").to_csv(tmp_path / "counts.csv", index=False)
    ingest(project)
    with open_store(project) as store:
        decisions.retract(store, "lake", "visitors", None)
        decisions.follow_renames(store, {"loch": "lake"})
    project.settings_file.write_text(project.settings_file.read_text().replace(".lake", ".loch"))
    project = Project(tmp_path)

    archive = build(project, ingest(project))
    assert str(archive.snapshot("loch", date(2024, 7, 3), 1).origin) == "2024-05"
    assert built(project, "select status from source_status") == [("retracted",)]
    assert stored(project, "select count(*) from store.downloads where destination = 'loch'") == 2
