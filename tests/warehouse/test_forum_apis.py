"""The servers here are made up, in the form of the recorded replies."""

import json
from datetime import UTC, date, datetime, time
from html import escape

import pytest

from tests.loopback import Answer, Loopback, in_turn
from tests.warehouse.guest import context_of, recorded
from tests.warehouse.made_up_forum import (
    AUTHOR,
    JULY,
    collect,
    everything_in,
    new_store,
    progress,
    stored,
    threads_of,
)
from warehouse.errors import HighseasonError
from warehouse.ingest.forum_passes import Collected

KEY = "made-up-key"


def discourse(threads):
    def respond(asked):
        if asked.param("order") != "created":
            return None
        start = 30 * int(asked.param("page"))
        topics = [
            {"id": id_, "title": title, "created_at": f"{day}T10:00:00.1Z", "posts_count": n + 1}
            | {"reply_count": 0, "last_poster_username": AUTHOR}
            for id_, title, day, n in threads[start : start + 30]
        ]
        more = {"more_topics_url": "/latest?page=1"} if start + 30 < len(threads) else {}
        return Answer({"topic_list": {"topics": topics, **more}})

    return respond


def stack_exchange(by_tag, **extra):
    def respond(asked):
        questions = [
            {"question_id": id_, "title": escape(title), "answer_count": n, "owner": AUTHOR}
            | {"creation_date": int(datetime.combine(day, time(), UTC).timestamp())}
            for id_, title, day, n in reversed(by_tag.get(asked.param("tagged"), []))
        ]
        later = [each for each in questions if each["creation_date"] > int(asked.param("fromdate"))]
        return Answer({"items": later[:100], "has_more": len(later) > 100, **extra})

    return respond


def travel(server, tags=("paris",)):
    return {"engine": "stackexchange", "url": server.url, "tags": tags, "permitted": True}


def test_discourse_is_read_whole_and_then_back_to_the_last_passs_month():
    store, old, news = new_store(), threads_of(200), threads_of(29, date(2026, 7, 2), 1000)
    with Loopback(discourse(old)) as server:
        settings = {"engine": "discourse", "url": server.url}
        assert collect(store, settings) == Collected(200, 7)
        server.respond = discourse(news + old)
        assert collect(store, settings, JULY) == Collected(29, 2)
    assert stored(store) == sorted(old + news)
    assert AUTHOR not in everything_in(store)


@pytest.mark.parametrize(
    ("page", "path"),
    [("/", "/latest.json"), ("/c/paris/5", "/c/paris/5.json"), ("/f/tag/a.json", "/f/tag/a.json")],
)
def test_a_discourse_page_is_asked_for_as_json_after_robots_txt(page, path):
    with Loopback(discourse(threads_of(1))) as server:
        collect(new_store(), {"engine": "discourse", "url": server.url + page})
    assert [asked.path for asked in server.asked] == ["/robots.txt", path]


@pytest.mark.parametrize(
    "body", [{"topic_list": {"topics": []}}, {"topic_list": {"topics": [{"id": 1}]}}, "<html>"]
)
def test_discourse_without_topics_is_an_error(body):
    with Loopback(in_turn(Answer(body))) as server, pytest.raises(HighseasonError, match="`url`"):
        collect(new_store(), {"engine": "discourse", "url": server.url})


def test_recorded_discourse_pages_are_read(shared):
    names = "latest_order_created", "latest_last_page_2016"
    pages = [Answer(recorded(shared, f"discourse/{name}.json")) for name in names]
    store = new_store()
    with Loopback(in_turn(Answer(status=404), *pages)) as server:
        collected = collect(
            store, {"engine": "discourse", "url": server.url}, datetime(2026, 11, 3)
        )
    assert collected == Collected(8, 2)
    assert stored(store)[0] == (1148, "IBM PowerVM support?", date(2016, 5, 23), 3)


def test_stack_exchange_gives_each_tags_questions_once_and_then_only_recent_ones(monkeypatch):
    monkeypatch.setenv("STACKEXCHANGE_KEY", KEY)
    store, old, news = new_store(), threads_of(250), threads_of(9, date(2026, 7, 2), 1000)
    with Loopback(stack_exchange({"paris": old[:240], "louvre": old[230:]})) as server:
        settings = travel(server, ["paris", "louvre"])
        assert collect(store, settings) == Collected(250, 4)
        server.respond = stack_exchange({"paris": news + old[:240], "louvre": old[230:]})
        assert collect(store, settings, JULY) == Collected(9, 2)
    assert stored(store) == sorted(old + news)
    assert {asked.param("key") for asked in server.asked} == {KEY}
    assert KEY not in everything_in(store)
    assert AUTHOR not in everything_in(store)


def test_a_backoff_is_waited_out():
    waits = []
    with Loopback(stack_exchange({"paris": threads_of(150)}, backoff=12)) as server:
        collect(new_store(), travel(server), context=context_of(waits=waits))
    assert waits == [12]


def test_a_spent_quota_stops_the_run_and_the_next_goes_on():
    store, by_tag = new_store(), {"paris": threads_of(150)}
    with Loopback(stack_exchange(by_tag, quota_remaining=0)) as server:
        with pytest.raises(HighseasonError, match="quota is spent"):
            collect(store, travel(server))
        assert (len(server.asked), len(stored(store)), progress(store)) == (1, 100, (False, None))
        server.respond = stack_exchange(by_tag)
        assert collect(store, travel(server)) == Collected(50, 1)


def test_a_tag_without_questions_is_named():
    with (
        Loopback(stack_exchange({"paris": threads_of(2)})) as server,
        pytest.raises(HighseasonError, match="no question tagged 'lisboa'"),
    ):
        collect(new_store(), travel(server, ["paris", "lisboa"]))


def test_a_refusal_that_quotes_the_key_is_shown_without_it(monkeypatch):
    monkeypatch.setenv("STACKEXCHANGE_KEY", KEY)
    refusal = Answer({"error_name": "bad_parameter", "error_message": f"no key {KEY}"}, 400)
    with (
        Loopback(in_turn(refusal)) as server,
        pytest.raises(HighseasonError, match=r"\(no key …\)"),
    ):
        collect(new_store(), travel(server))


def test_recorded_stack_exchange_pages_are_read(shared):
    names = "questions_page_has_more", "questions_last_page_v2.3"
    bodies = [recorded(shared, f"stackexchange/{name}.json") for name in names]
    store = new_store()
    with Loopback(in_turn(*map(Answer, bodies))) as server:
        assert collect(store, travel(server)) == Collected(33, 2)
    titles = {item["title"] for body in bodies for item in json.loads(body)["items"]}
    assert {row[1] for row in stored(store)} == titles


@pytest.mark.parametrize("name", ["error_quota_spent", "error_backoff_violated"])
def test_a_recorded_throttle_stops_every_destination(shared, name):
    context = context_of()
    with Loopback(in_turn(Answer(recorded(shared, f"stackexchange/{name}.json"), 400))) as server:
        for tag in ("paris", "lisbon"):
            with pytest.raises(HighseasonError, match="limiting our requests"):
                collect(new_store(), travel(server, [tag]), context=context)
    assert len(server.asked) == 1
