import csv
import subprocess
import sys
from datetime import date, datetime
from itertools import count

import duckdb
import pytest

from tests.loopback import Answer, Loopback
from tests.warehouse.made_up_forum import (
    AUTHOR,
    JULY,
    JUNE,
    Thread,
    collect,
    everything_in,
    new_store,
    offset_of,
    offsets_asked,
    paged,
    progress,
    stored,
    threads_of,
    tripadvisor,
)
from warehouse.errors import HighseasonError
from warehouse.ingest.forum_passes import Collected
from warehouse.store.forum_threads import ThreadStore

BACKFILL = """
import sys, duckdb
from tests.warehouse.made_up_forum import collect, tripadvisor
collect(duckdb.connect(sys.argv[1], config={"threads": 1}), tripadvisor(sys.argv[2]))
"""


@pytest.fixture(params=["made up", "Nepal"])
def threads(request):
    if request.param == "made up":
        return threads_of(250)
    file = request.getfixturevalue("shared") / "data" / "forums" / "nepal_forum_titles.csv"
    with file.open(encoding="utf-8", newline="") as lines:
        threads = [
            Thread(
                int(row["topic_id"]),
                " ".join(row["title"].split()),
                datetime.strptime(row["last_post"], "%d %B %Y").date(),
                int(row["replies"].replace(",", "")),
            )
            for row in csv.DictReader(lines)
        ]
    assert len(threads) == 9156
    return sorted(threads, key=lambda thread: thread.day, reverse=True)


def test_through_429s_and_a_kill_each_thread_arrives_once_and_then_only_new_pages_are_read(
    threads, tmp_path
):
    path, middle, requests = str(tmp_path / "private.duckdb"), len(threads) // 40 * 20, count()
    new_store(path).close()

    def respond(asked):
        if offset_of(asked) == middle:
            child.kill()
        if next(requests) % 5 == 3:
            return Answer(status=429, headers={"Retry-After": "1"})
        return paged(threads)(asked)

    with Loopback(respond) as server:
        child = subprocess.Popen([sys.executable, "-c", BACKFILL, path, server.url])
        assert child.wait(300) != 0
        store = duckdb.connect(path, config={"threads": 1})
        assert (stored(store), progress(store)) == (sorted(threads[:middle]), (False, None))

        server.asked.clear()
        collect(store, tripadvisor(server.url))
        assert min(offsets_asked(server)) == middle
        assert (stored(store), progress(store)) == (sorted(threads), (True, JUNE.date()))

        news = threads_of(25, newest=date(2026, 7, 2), first_id=10**9)
        server.respond, server.asked = paged(news + threads), []
        assert collect(store, tripadvisor(server.url), JULY) == Collected(new_threads=25, pages=2)
    assert offsets_asked(server) == [0, 20]
    assert (stored(store), progress(store)) == (sorted(threads + news), (True, JULY.date()))
    assert AUTHOR not in everything_in(store)


def test_a_backfill_over_two_months_misses_no_thread_that_moved_meanwhile():
    store, threads = new_store(), threads_of(100)
    with Loopback(paged(threads)) as server:
        first = collect(store, tripadvisor(server.url, pages_per_run=2))
        assert "the backfill is unfinished after 2 pages" in first.unfinished
        assert progress(store) == (False, None)
        revived = threads.pop(70)._replace(day=date(2026, 7, 1))
        threads = [revived, *threads_of(5, date(2026, 6, 30), first_id=1000), *threads]
        server.respond = paged(threads)
        assert collect(store, tripadvisor(server.url), JULY).unfinished is None
    assert (stored(store), progress(store)) == (sorted(threads), (True, JULY.date()))


def test_a_failure_amid_the_news_leaves_no_gap_behind_the_pages_already_read():
    store, old, news = new_store(), threads_of(30), threads_of(29, date(2026, 7, 2), 1000)
    with Loopback(paged(old)) as server:
        collect(store, tripadvisor(server.url))
        listing = paged(news + old)
        server.respond = lambda asked: Answer(status=500) if offset_of(asked) else listing(asked)
        with pytest.raises(HighseasonError, match="TripAdvisor is failing"):
            collect(store, tripadvisor(server.url), JULY)
        assert progress(store) == (True, JUNE.date())
        server.respond = listing
        collect(store, tripadvisor(server.url), JULY)
    assert stored(store) == sorted(old + news)


def test_a_page_and_its_bookmark_are_stored_together_or_not_at_all(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    store = new_store()
    monkeypatch.setattr(ThreadStore, "mark", interrupt)
    with Loopback(paged(threads_of(30))) as server, pytest.raises(KeyboardInterrupt):
        collect(store, tripadvisor(server.url))
    assert everything_in(store) == "[[], [], []]"


def test_a_reply_adds_a_version_and_a_rerun_adds_nothing():
    store, threads = new_store(), threads_of(5)
    with Loopback(paged(threads)) as server:
        collect(store, tripadvisor(server.url))
        answered = threads[3]._replace(day=date(2026, 6, 20), replies=999)
        server.respond = paged([answered, *threads[:3], threads[4]])
        assert collect(store, tripadvisor(server.url), JULY).new_threads == 0
        before = everything_in(store)
        collect(store, tripadvisor(server.url), JULY.replace(hour=9))
    assert everything_in(store) == before
    assert store.execute(
        "select replies, is_backfill, is_dated_by_creation, downloaded_at from store.posts"
        " where thread_id = '3' order by downloaded_at"
    ).fetchall() == [(111, True, False, JUNE), (999, False, False, JULY)]


def test_a_thread_that_changes_during_a_run_has_one_version():
    store, threads = new_store(), threads_of(30)
    threads[20] = threads[19]._replace(replies=1)
    with Loopback(paged(threads)) as server:
        assert collect(store, tripadvisor(server.url)).new_threads == 29
    assert stored(store) == sorted(threads[:19] + threads[20:])


def test_old_pinned_threads_neither_end_a_pass_nor_count_twice():
    store, old, news = new_store(), threads_of(60), threads_of(25, date(2026, 7, 2), 1000)
    pinned = [Thread(999, "Read this first", date(2010, 1, 1), 0)]
    with Loopback(paged(old, pinned)) as server:
        collect(store, tripadvisor(server.url))
        server.respond = paged(news + old, pinned)
        assert collect(store, tripadvisor(server.url), JULY) == Collected(25, 2)
    assert stored(store) == sorted(pinned + old + news)


def test_since_bounds_the_backfill_and_moving_it_back_starts_another():
    store, threads = new_store(), threads_of(200)
    with Loopback(paged(threads)) as server:
        assert collect(store, tripadvisor(server.url, since="2026-05")) == Collected(32, 3)
        assert collect(store, tripadvisor(server.url), JULY) == Collected(168, 10)


def test_a_bookmark_that_leads_nowhere_restarts_the_pass():
    store, threads = new_store(), threads_of(60)
    with Loopback(paged(threads)) as server:
        collect(store, tripadvisor(server.url, pages_per_run=2))
        server.respond = paged(threads[25:])
        collect(store, tripadvisor(server.url))
    assert (stored(store), progress(store)) == (sorted(threads), (True, JUNE.date()))
