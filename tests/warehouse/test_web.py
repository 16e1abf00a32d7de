import gzip
import subprocess
import sys
import time
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from pydantic import ValidationError

from tests.loopback import Answer, Loopback, closed_url, in_turn
from tests.warehouse.guest import context_of, fetch
from warehouse.errors import HighseasonError
from warehouse.http.client import WebSettings
from warehouse.sources.eurostat import EurostatAirports
from warehouse.sources.trends import GoogleTrends
from warehouse.sources.who import WhoCases
from warehouse.sources.wikipedia import WikipediaViews


def site_at(url, obeys_robots=False, **settings):
    return context_of(**settings).web.site("Example", url, obeys_robots)


def test_requests_name_the_product_and_the_operator():
    with Loopback(in_turn(Answer("ok"))) as server:
        site_at(server.url, contact="ops@example.org").request(server.url)
    agent = server.asked[0].headers["User-Agent"]
    assert agent.startswith("highseason/")
    assert "ops@example.org" in agent


@pytest.mark.parametrize("contact", ["a\r\nX-Other: b", "a\n", "Ünal"])
def test_a_contact_that_cannot_be_a_header_is_refused(contact):
    with pytest.raises(ValidationError):
        WebSettings(contact=contact)


@pytest.mark.parametrize(
    "url", ["example.org", "file:///x", "https://a:b@example.org", "http://a:b"]
)
def test_an_address_that_is_not_plain_http_is_refused(url):
    with pytest.raises(ValidationError):
        WhoCases(url=url)


def test_failures_are_retried_after_the_wait_asked_or_a_doubling_one():
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    answers = [
        Answer(status=500),
        Answer(status=503, headers={"Retry-After": "soon"}),
        Answer(status=429, headers={"Retry-After": "17"}),
        Answer(status=429, headers={"Retry-After": in_a_minute}),
        Answer("ok"),
    ]
    waits = []
    with Loopback(in_turn(*answers)) as server:
        assert site_at(server.url, waits=waits, retries=4).request(server.url).body == b"ok"
    assert waits[:3] == [1, 2, 17]
    assert 30 < waits[3] <= 60


@pytest.mark.parametrize(
    ("answer", "requests", "message"),
    [
        (Answer(status=429), 4, "Example is limiting our requests"),
        (Answer(status=502), 4, "Example is failing"),
        (Answer(status=429, headers={"Retry-After": "3600"}), 1, "wait of 3600 s.*longest_wait"),
        (Answer(status=403), 1, "Example is blocking"),
        (Answer("<title>Just a moment...</title>", 503), 1, "challenge page"),
        (Answer("half", headers={"Content-Length": "8"}), 4, "cut short"),
    ],
)
def test_a_refusing_server_is_left_alone_for_the_run(answer, requests, message):
    with Loopback(in_turn(answer)) as server:
        web = context_of().web
        for _ in range(3):
            with pytest.raises(HighseasonError, match=message):
                web.site("Example", server.url).request(server.url)
    assert len(server.asked) == requests


def test_a_missing_page_does_not_stop_the_site():
    with Loopback(in_turn(Answer(status=404), Answer("ok"))) as server:
        site = site_at(server.url)
        with pytest.raises(HighseasonError, match="HTTP 404 for /gone"):
            site.request(server.url + "/gone")
        assert site.request(server.url).body == b"ok"


def test_without_a_network_each_provider_is_tried_once_and_named():
    url, waits = closed_url(), []
    context = context_of(waits=waits)
    sources = [
        EurostatAirports(airports=["NL_EHAM"], url=url),
        WhoCases(url=url),
        GoogleTrends(url=url),
        WikipediaViews(articles=["Paris", "Louvre"], url=url),
    ]
    for source in sources * 3:
        with pytest.raises(HighseasonError, match=f"could not reach {source.provider} "):
            fetch(source, context, keywords=("paris", "louvre"))
        assert context.web.site(source.provider, url).requests_sent == 1
    assert waits == []


def drip(pause):
    while True:
        yield b"x"
        time.sleep(pause)


@pytest.mark.parametrize(
    ("pause", "settings", "message"),
    [(0.01, {"deadline": 0.1}, "no whole reply within"), (3, {"timeout": 0.1}, "silent for")],
)
def test_a_reply_that_never_ends_is_abandoned(pause, settings, message):
    with (
        Loopback(lambda _: Answer(drip(pause))) as server,
        pytest.raises(HighseasonError, match=message),
    ):
        site_at(server.url, **settings).request(server.url)


@pytest.mark.parametrize(
    "answer",
    [
        Answer(headers={"Content-Length": "9999999999"}),
        Answer(iter(lambda: bytes(4096), None)),
        Answer(iter(lambda: bytes(4096), None), 302, {"Location": "/"}),
        Answer(gzip.compress(bytes(2_000_000)), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_a_reply_over_the_limit_is_refused(answer):
    with Loopback(in_turn(answer)) as server, pytest.raises(HighseasonError, match="size_limit_mb"):
        site_at(server.url, size_limit_mb=0.1).request(server.url)


def test_a_gzipped_reply_is_unpacked_unless_it_is_cut_short():
    packed, gzipped = gzip.compress(b"whole"), {"Content-Encoding": "gzip"}
    answers = Answer(packed, headers=gzipped), Answer(iter([packed[:-6]]), headers=gzipped)
    with Loopback(in_turn(*answers)) as server:
        site = site_at(server.url)
        assert site.request(server.url).body == b"whole"
        with pytest.raises(HighseasonError, match="cut short"):
            site.request(server.url)


def test_redirects_are_followed_only_on_the_same_host_and_not_for_ever():
    with Loopback(in_turn(Answer("ok"))) as other:
        targets = {"/moved": "/here", "/away": other.url, "/round": "/round"}

        def respond(asked):
            if asked.path in targets:
                return Answer(status=302, headers={"Location": targets[asked.path]})
            return Answer("ok")

        with Loopback(respond) as server:
            site = site_at(server.url)
            assert site.request(server.url + "/moved").address == server.url + "/here"
            with pytest.raises(HighseasonError, match="another site"):
                site.request(server.url + "/away")
            with pytest.raises(HighseasonError, match="without end"):
                site.request(server.url + "/round")
    assert other.asked == []


def test_robots_txt_binds_pages_and_redirects_and_sets_the_pace():
    pages = {
        "/robots.txt": Answer("User-agent: highseason\nDisallow: /private\nCrawl-delay: 7\n"),
        "/open": Answer("ok"),
        "/door": Answer(status=302, headers={"Location": "/private/room"}),
    }
    waits = []
    with Loopback(lambda asked: pages.get(asked.path)) as server:
        site = site_at(server.url, obeys_robots=True, waits=waits)
        site.request(server.url + "/open")
        for path in ("/private", "/door"):
            with pytest.raises(HighseasonError, match="txt of Example forbids /private"):
                site.request(server.url + path)
    assert [asked.path for asked in server.asked] == ["/robots.txt", "/open", "/door"]
    assert waits == [7, 7]


@pytest.mark.parametrize("status", [403, 500])
def test_no_page_is_asked_for_while_robots_txt_is_withheld(status):
    with Loopback(in_turn(Answer(status=status))) as server, pytest.raises(HighseasonError):
        site_at(server.url, obeys_robots=True).request(server.url + "/forum")
    assert {asked.path for asked in server.asked} == {"/robots.txt"}


def test_a_secret_is_sent_but_appears_in_no_address_or_traceback():
    secrets = {"key": "made(up" + "key"}
    moved = Answer(status=302, headers={"Location": "/new?key=made(upkey&page=2"})
    with Loopback(in_turn(moved, Answer("ok"))) as server:
        reply = site_at(server.url).request(server.url, secrets=secrets)
    assert server.asked[1].query == {"key": [secrets["key"]], "page": ["2"]}
    url = closed_url()
    with pytest.raises(HighseasonError) as caught:
        site_at(url).request(url, secrets=secrets)
    assert "upkey" not in reply.address + "".join(traceback.format_exception(caught.value))


def test_importing_the_sources_loads_no_client_library():
    script = """
import sys, warehouse.forums
from warehouse.sources import eurostat, trends, who, wikipedia
print(*{"requests", "pytrends", "selectolax", "protego"} & set(sys.modules), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == ""
