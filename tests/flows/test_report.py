"""The report, in a real browser."""

import shutil

import duckdb
import pytest
from markupsafe import escape
from playwright.sync_api import sync_playwright

from flows.lifecycle.artifact import _plain
from flows.report.page import render
from flows.report.publication import Publication
from flows.report.wording import rounded, signed
from warehouse.published import open_published

HOSTILE = '<img src="x" onerror="console.error(1)"></svg>{{ 7 * 7 }}'


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.mark.parametrize("width", [360, 1200])
def test_it_opens_offline_without_errors_and_fits_the_screen(demo, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((demo.reports / "latest.html").as_uri())
    for summary in page.locator("summary").all():
        summary.click()
    assert len(requests) == 1
    assert complaints == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.get_by_role("img").count() >= 3
    text = page.locator("body").text_content()
    for words in ("Simulated data", "may exceed capacity", "not yet counted", "tft: attention"):
        assert words in text


def test_names_titles_and_reasons_stay_text(demo):
    with open_published(demo) as published:
        publication = Publication(published)
    city = publication.places[-1]
    city.name = city.reason = city.topics[0].top_words = city.sources[0].provider = HOSTILE
    page = render(publication)
    assert "<img" not in page
    assert page.count(escape(HOSTILE)) == 5


def test_a_publication_of_the_first_release_still_gets_its_report(demo, tmp_path):
    """A rollback may bring one back."""
    with duckdb.connect(shutil.copyfile(demo.published_file, tmp_path / "old.duckdb")) as old:
        old.execute("drop table forecast_notes; drop table events")
        old.execute("alter table disruptions drop description; alter table groups drop reason")
        assert "Expect about" in render(Publication(old))


def test_the_artifact_takes_no_markup_from_text_and_keeps_commands():
    assert not set(_plain("![a](b) <i> | `c` *d*")) & set("![]()<>|`*")
    assert _plain("run `highseason accept a_b visitors`").endswith(
        "`highseason accept a_b visitors`"
    )


def test_numbers_have_three_digits():
    assert list(map(rounded, [0, 7.4, 12_345, 999_700, None])) == [
        "0",
        "7",
        "12,300",
        "1 million",
        "–",
    ]
    assert list(map(signed, [-1234, 0.2, 5])) == ["−1,230", "0", "+5"]
