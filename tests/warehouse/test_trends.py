"""The monthly replies built here are made up, in the form of the recorded weekly ones."""

import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.loopback import Answer, Loopback
from tests.warehouse.guest import by_month, context_of, fetch, recorded
from warehouse.errors import HighseasonError
from warehouse.sources.source import Request
from warehouse.sources.trends import GoogleTrends, plan_keywords, read_timeline

TOKENS = ")]}'\n" + json.dumps({"widgets": [{"id": "TIMESERIES", "request": {}, "token": "t"}]})


def points_of(values, start="2026-01"):
    """0 stands for "<1", and None for no data."""
    months = pd.date_range(start, periods=len(values), freq="MS")
    return [
        {"time": str(int(month.timestamp())), "value": [value or 0], "hasData": [value is not None]}
        for month, value in zip(months, values, strict=True)
    ]


def timeline(points):
    return Answer(")]}',\n" + json.dumps({"default": {"timelineData": points}}))


def google(*series, tokens=TOKENS, robots=None):
    waiting = list(series)

    def respond(asked):
        if asked.path == "/robots.txt":
            return robots
        if asked.path == "/explore/":
            return Answer(status=429, headers={"Set-Cookie": "NID=made-up; Path=/"})
        if asked.headers["Cookie"] != "NID=made-up":
            return Answer(status=429)
        if (asked.method, asked.path) == ("POST", "/api/explore"):
            return Answer(tokens)
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    return Loopback(respond)


def queries(server):
    return [json.loads(each.param("req")) for each in server.asked if each.method == "POST"]


def test_below_one_differs_from_no_data_and_partial_months_are_dropped():
    points = points_of([None, 0, 100, 40, 7, 3])
    points[4]["isPartial"] = True
    answer = timeline(points)
    with google(answer) as server:
        (download,) = fetch(GoogleTrends(url=server.url), keywords=("paris",))
    assert by_month(download) == {"2026-01": None, "2026-02": 0.5, "2026-03": 100, "2026-04": 40}
    assert download.notes == {pd.Period("2026-02"): "<1"}
    assert (download.feature, download.payload) == ("trends:paris", answer.body.encode())


def test_each_keyword_is_asked_alone_once_and_for_its_own_region():
    context = context_of()
    with google(timeline(points_of([1]))) as server:
        serbian = GoogleTrends(url=server.url, region="RS", category=67)
        fetch(serbian, context, keywords=("Stopića pećina", 'a&b"'))
        fetch(serbian, context, keywords=("Stopića pećina",))
        fetch(GoogleTrends(url=server.url), context, keywords=("パリ",))
    assert [(query["comparisonItem"], query["category"]) for query in queries(server)] == [
        ([{"keyword": "Stopića pećina", "time": "all", "geo": "RS"}], 67),
        ([{"keyword": 'a&b"', "time": "all", "geo": "RS"}], 67),
        ([{"keyword": "パリ", "time": "all", "geo": ""}], 0),
    ]
    assert all(each.headers["User-Agent"].startswith("highseason/") for each in server.asked)


@pytest.mark.parametrize("values", [[], [None, None]])
def test_a_keyword_without_data_gives_no_values_and_the_next_is_fetched(values):
    with google(timeline(points_of(values)), timeline(points_of([5]))) as server:
        rare, common = fetch(GoogleTrends(url=server.url), keywords=("rare", "common"))
    assert (by_month(rare), by_month(common)) == ({}, {"2026-01": 5})


def test_lasting_429s_keep_what_came_before_and_stop_trends_for_the_run():
    waits = []
    context = context_of(waits=waits)
    with google(timeline(points_of([5])), Answer(status=429)) as server:
        source = GoogleTrends(url=server.url)
        downloads = source.fetch(Request("paris", "FR", "trends", ("a", "b", "c")), context)
        assert next(downloads).feature == "trends:a"
        with pytest.raises(HighseasonError, match="Google Trends is limiting our requests"):
            next(downloads)
        sent = len(server.asked)
        with pytest.raises(HighseasonError, match="Google Trends is limiting our requests"):
            fetch(source, context, keywords=("lisbon",))
    assert (len(server.asked), waits) == (sent, [10, 20, 40])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(status=302, headers={"Location": "/sorry/index"}), "blocking"),
        (Answer('<div class="g-recaptcha">'), "blocking"),
        (Answer("<html>Hello</html>"), "unknown form"),
        (Answer(status=400), "check `region` and `category`"),
        (timeline([{"time": "0", "value": [1]}]), "unknown form"),
    ],
)
def test_a_reply_that_is_no_timeline_is_an_error(answer, message):
    with google(answer) as server, pytest.raises(HighseasonError, match=message):
        fetch(GoogleTrends(url=server.url), keywords=("paris",))


def test_trends_is_not_asked_if_robots_txt_forbids_it():
    with (
        google(robots=Answer("User-agent: *\nDisallow: /")) as server,
        pytest.raises(HighseasonError, match="forbids"),
    ):
        fetch(GoogleTrends(url=server.url), keywords=("paris",))
    assert len(server.asked) == 1


def test_a_plan_fits_the_budget_which_is_also_enforced():
    wanted = wanted_of({"paris": 9})
    keywords = plan_keywords(wanted, 8)["paris"]
    context = context_of(trends_budget=8)
    with google(timeline(points_of([5]))) as server:
        assert len(fetch(GoogleTrends(url=server.url), context, keywords=keywords)) == 3
        with pytest.raises(HighseasonError, match="raise trends_budget"):
            fetch(GoogleTrends(url=server.url), context, keywords=("one more",))
    assert len(server.asked) == 8


@pytest.mark.parametrize("kind", ["daily", "weekly_5y"])
def test_recorded_replies_are_understood_but_refused_as_not_monthly(shared, kind):
    series = Answer(recorded(shared, f"google_trends/multiline_{kind}.txt"))
    with (
        google(series, tokens=recorded(shared, f"google_trends/explore_{kind}.txt")) as server,
        pytest.raises(HighseasonError, match="days or weeks in place of months"),
    ):
        fetch(GoogleTrends(url=server.url), keywords=("pizza",))
    assert server.asked[-1].param("token") == "REDACTED"


@given(st.lists(st.none() | st.integers(0, 100), max_size=40).filter(any))
def test_any_timeline_is_read_back(values):
    read, notes = read_timeline(points_of(values, "2004-01"), pd.Period("2026-06"))
    assert read.fillna(-1).tolist() == [{None: -1, 0: 0.5}.get(value, value) for value in values]
    assert len(notes) == values.count(0)


def wanted_of(candidates, in_use=0):
    rows = [
        (destination, f"{kind} {number}", kind == "used", pd.NaT)
        for destination, count in candidates.items()
        for kind, how_many in (("candidate", count), ("used", in_use))
        for number in range(how_many)
    ]
    return pd.DataFrame(rows, columns=["destination", "keyword", "is_in_use", "last_tried_at"])


def test_keywords_in_use_come_first_and_destinations_share_the_rest():
    assert plan_keywords(wanted_of({"paris": 50, "lisbon": 2, "cave": 0}, in_use=1), 12) == {
        "paris": ("used 0", "candidate 0"),
        "lisbon": ("used 0", "candidate 0"),
        "cave": ("used 0",),
    }


def test_nothing_is_planned_without_a_budget_or_a_keyword():
    assert plan_keywords(wanted_of({"paris": 2}), 3) == {"paris": ()}
    assert plan_keywords(wanted_of({}), 60) == {}


@given(st.integers(1, 3), st.integers(1, 3), st.integers(1, 3))
def test_over_the_months_every_candidate_has_its_turn(destinations, candidates, per_run):
    wanted = wanted_of(dict.fromkeys("abc"[:destinations], candidates)).set_index(
        ["destination", "keyword"]
    )
    tries = Counter()
    for month in pd.date_range("2026-01", periods=-(-len(wanted) // per_run), freq="MS"):
        for destination, keywords in plan_keywords(wanted.reset_index(), 2 + 2 * per_run).items():
            for keyword in keywords:
                wanted.at[(destination, keyword), "last_tried_at"] = month
                tries[destination, keyword] += 1
    assert len(tries) == len(wanted)
