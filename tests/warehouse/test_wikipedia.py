from datetime import date

import pytest

from tests.loopback import Answer, Loopback, in_turn
from tests.warehouse.guest import by_month, context_of, fetch, recorded
from warehouse.errors import HighseasonError
from warehouse.sources.source import Request
from warehouse.sources.wikipedia import WikipediaViews

MADE_UP_VIEWS = Answer(
    {"items": [{"timestamp": f"2026{month:02}0100", "views": month} for month in (2, 4, 5, 6)]}
)


@pytest.mark.parametrize(
    ("today", "end", "expected"),
    [(date(2026, 6, 3), "20260531", [2, None, 4, 5]), (date(2026, 6, 1), "20260430", [2, None, 4])],
)
def test_only_months_that_wikimedia_has_loaded_whole_are_read(today, end, expected):
    with Loopback(in_turn(MADE_UP_VIEWS)) as server:
        source = WikipediaViews(articles=["A/B pećina?"], language="sr", url=server.url)
        (download,) = fetch(source, context_of(today))
    assert server.asked[0].path == (
        "/metrics/pageviews/per-article/sr.wikipedia/all-access/user/"
        f"A%2FB_pe%C4%87ina%3F/monthly/20150701/{end}"
    )
    assert download.feature == "wikipedia:A/B pećina?"
    assert list(by_month(download).values()) == expected


def test_a_wrong_title_is_named_and_costs_no_other_article():
    with Loopback(in_turn(Answer({"status": 404}, 404), MADE_UP_VIEWS)) as server:
        source = WikipediaViews(articles=["lovre", "Paris"], url=server.url)
        downloads = source.fetch(Request("paris", "FR", "wikipedia"), context_of())
        assert next(downloads).feature == "wikipedia:Paris"
        with pytest.raises(HighseasonError, match="no views of 'lovre'"):
            next(downloads)


@pytest.mark.parametrize(("contact", "expected"), [("", 12), ("ops@example.org", 0)])
def test_without_a_contact_the_lower_rate_limit_is_kept(contact, expected):
    waits = []
    with Loopback(in_turn(MADE_UP_VIEWS)) as server:
        source = WikipediaViews(articles=list("abc"), url=server.url)
        fetch(source, context_of(waits=waits, contact=contact))
    assert sum(waits) == expected


@pytest.mark.parametrize("body", [{"items": []}, {"items": [{"views": 1}]}, "<html></html>"])
def test_a_reply_without_views_is_an_error(body):
    with Loopback(in_turn(Answer(body))) as server, pytest.raises(HighseasonError):
        fetch(WikipediaViews(articles=["Paris"], url=server.url))


def test_recorded_replies_are_read_after_a_throttle(shared):
    answers = [
        Answer(recorded(shared, "wikimedia/error_429.txt"), 429, {"Retry-After": "9"}),
        Answer(recorded(shared, "wikimedia/monthly_200.json")),
        Answer(recorded(shared, "wikimedia/error_404.json"), 404),
    ]
    with Loopback(in_turn(*answers)) as server:
        source = WikipediaViews(articles=["ChatGPT"], url=server.url)
        assert by_month(fetch(source)[0])["2023-01"] == 5_349_371
        with pytest.raises(HighseasonError, match="give each title exactly"):
            fetch(source)
