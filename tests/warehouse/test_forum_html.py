"""Every page here is made up: no forum's real markup was available to record."""

import re
import tomllib
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.loopback import Answer, Loopback, closed_url, in_turn
from tests.warehouse.guest import context_of
from tests.warehouse.made_up_forum import (
    AUTHOR,
    FORUM,
    Thread,
    collect,
    everything_in,
    listing_html,
    new_store,
    paged,
    progress,
    stored,
    threads_of,
    tripadvisor,
)
from warehouse.errors import HighseasonError
from warehouse.spreadsheets.words import tidy

NO_ROBOTS = Answer(status=404)
PAGE = listing_html(threads_of(3), "/ShowForum-g1-i2-o20-Town.html")
PHPBB_ROW = """
<li class="row bg1"><dl class="row-item">
  <dt><div class="list-inner">
    <a href="./viewtopic.php?t={0}&amp;sid=abc" class="topictitle">Topic {0}</a>
    <div class="topic-poster">by <a class="username">{1}</a> &raquo;
      <time datetime="2026-0{0}-05T10:00:00+00:00">some day</time></div>
  </div></dt>
  <dd class="posts">1{0} <dfn>Replies</dfn></dd>
  <dd class="lastpost"><a class="username">{1}</a>
    <time datetime="2026-05-2{0}T10:00:00+00:00">some day</time></dd>
</dl></li>"""


def documented_example():
    manual = (Path(__file__).parents[2] / "docs" / "sources.md").read_text(encoding="utf-8")
    (example,) = [
        block for block in re.findall(r"(?s)```toml(.*?)```", manual) if '"html"' in block
    ]
    (destination,) = tomllib.loads(example)["destinations"].values()
    return next(iter(destination["forums"].values()))


def read(answer, **settings):
    store = new_store()
    with Loopback(in_turn(NO_ROBOTS, answer)) as server:
        collect(store, tripadvisor(server.url, **settings))
    return stored(store)


def test_the_manuals_example_reads_a_phpbb_listing():
    def respond(asked):
        number = 1 if asked.param("start") else 2
        pager = '<li class="arrow next"><a rel="next" href="./viewforum.php?f=2&amp;start=1">'
        listing = f'<ul class="topiclist topics">{PHPBB_ROW.format(number, AUTHOR)}</ul>'
        return Answer(listing + f'<div class="pagination"><ul>{pager * (number - 1)}</ul></div>')

    store = new_store()
    with Loopback(respond) as server:
        collect(store, documented_example() | {"url": f"{server.url}/viewforum.php?f=2"})
    assert stored(store) == [
        (1, "Topic 1", date(2026, 1, 5), 11),
        (2, "Topic 2", date(2026, 2, 5), 12),
    ]
    assert store.execute("select bool_and(is_dated_by_creation) from store.posts").fetchone()[0]
    assert AUTHOR not in everything_in(store)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SHOW_FORUMS_TABLE", "topics", "`rows` and `title` find no thread"),
        ("-k1-Topic.html", "-Topic.html", "`thread_id` finds no id"),
        ('ShowTopic-g1-i2-k1-Topic.html"', '"', "`title` finds nothing in 1 of 3 rows"),
        ("datecol", "when", "`last_post` finds nothing"),
        ("reply rowentry", "answers", "`replies` finds nothing"),
        ("sprite-pageNext", "forward", "`next_page` finds no link"),
        ("May 31, 2026", "31 mai", "cannot read .* as a date"),
        ("May 31, 2026", "May 31, 2062", "in the future"),
    ],
)
def test_changed_markup_is_an_error_and_stores_nothing(old, new, message):
    store = new_store()
    with (
        Loopback(in_turn(NO_ROBOTS, Answer(PAGE.replace(old, new)))) as server,
        pytest.raises(HighseasonError, match=message),
    ):
        collect(store, tripadvisor(server.url))
    assert (stored(store), progress(store)) == ([], None)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer('<script src="//ct.captcha-delivery.com/c.js">'), "TripAdvisor is blocking"),
        (Answer(status=403, headers={"x-datadome": "protected"}), "TripAdvisor is blocking"),
        (Answer(PAGE), "repeats a page"),
        (Answer(iter([PAGE.partition("</table>")[0].encode()])), "cut short"),
        (Answer(listing_html(threads_of(20)[::-1])), "oldest threads first"),
    ],
)
def test_a_listing_that_cannot_be_read_to_its_end_is_an_error(answer, message):
    with pytest.raises(HighseasonError, match=message):
        read(answer)


def test_a_link_to_another_host_is_not_followed():
    with (
        Loopback(paged(threads_of(3))) as other,
        pytest.raises(HighseasonError, match="another site"),
    ):
        read(Answer(listing_html(threads_of(3), f"{other.url}/ShowForum")))
    assert other.asked == []


def test_pages_are_spaced_by_the_longer_of_our_delay_and_the_forums():
    robots, listing = Answer("User-agent: *\nCrawl-delay: 5"), paged(threads_of(30))
    with Loopback(lambda asked: listing(asked) or robots) as server:
        for delay, expected in ((1, [5, 5]), (9, [9, 9])):
            waits = []
            context = context_of(waits=waits)
            collect(new_store(), tripadvisor(server.url, delay=delay), context=context)
            assert waits == expected


def test_recent_posts_are_dated_from_today():
    texts = ["10:15 am", "Today, 9:00", "2 hours ago", "yesterday", "3 days ago"]
    threads = [Thread(i, "Title", text, 0) for i, text in enumerate(texts)]
    assert [row[2].day for row in read(Answer(listing_html(threads)))] == [3, 3, 3, 2, 31]


@pytest.mark.parametrize(
    ("prefix", "headers"),
    [('<meta charset="windows-1252">', {}), ("", {"Content-Type": "text/html; charset=cp1252"})],
)
def test_a_declared_encoding_is_honoured(prefix, headers):
    page = (prefix + listing_html(threads_of(1))).encode("cp1252")
    assert read(Answer(page, headers=headers)) == threads_of(1)


def test_any_titles_and_counts_are_read_back():
    letters = st.characters(exclude_categories=["C"]) | st.sampled_from("<>&\"' ")
    titles = st.text(letters).map(tidy)

    @given(st.lists(st.tuples(titles, st.integers(0, 10**7)), min_size=1, max_size=5))
    def check(rows):
        threads = [Thread(i, title, date(2026, 1, 1), n) for i, (title, n) in enumerate(rows)]
        server.respond = paged(threads)
        (page,) = forum.pages(None, None, context)
        assert list(zip(page.threads["title"], page.threads["replies"], strict=True)) == rows

    with Loopback(None) as server:
        forum, context = FORUM.validate_python(tripadvisor(server.url)), context_of()
        check()


@pytest.mark.parametrize(
    "settings",
    [
        {"engine": "tripadvisor"},
        {"engine": "stackexchange", "tags": ["paris"]},
        {"engine": "discourse", "permitted": False},
    ],
)
def test_a_forum_without_permission_is_off_and_gets_no_request(settings):
    with Loopback(paged([])) as server:
        settings = settings | {"url": server.url}
        with pytest.raises(HighseasonError, match="set permitted = true"):
            collect(new_store(), settings)
    assert server.asked == []
    assert FORUM.validate_python(settings | {"permitted": True}).off_reason is None


def test_selectors_of_ones_own_do_not_lift_tripadvisors_terms():
    example = documented_example()
    assert FORUM.validate_python(example).off_reason is None
    assert FORUM.validate_python(example | {"url": "https://tripadvisor.example/"}).off_reason


@pytest.mark.parametrize(
    "settings", [{"rows": "tr[["}, {"thread_id": r"\d+"}, {"thread_id": "("}, {"last_post": ""}]
)
def test_unusable_selectors_are_refused_in_the_settings(settings):
    with pytest.raises(ValidationError):
        FORUM.validate_python(tripadvisor(closed_url(), **settings))
