"""The docs stay true to the product."""

import re
import tomllib

import pytest

from docs.make_tables import PAGE, reference
from flows.forecasting.model_settings import project_lineup, project_readers
from tests.documents import ROOT, cookbook_queries, examples
from tests.projects import AFTER_A_SECOND_RUN, published
from warehouse.settings.schema import Settings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_table_reference_is_that_of_the_dbt_docs(demo):
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `make docs`"
    described = re.findall("^## (.*)", reference(), re.MULTILINE)
    assert sorted(described) == list(published(demo, "show tables").name)


@pytest.mark.parametrize(("question", "query"), cookbook_queries())
def test_each_cookbook_query_answers_on_the_demo(demo, question, query):
    answer = published(demo, query)
    assert answer.empty == any(table in query for table in AFTER_A_SECOND_RUN)


def test_each_example_of_settings_is_valid():
    blocks = [block for page in PAGES for _, block in examples(page, "toml")]
    assert len(blocks) > 10
    for block in blocks:
        table = tomllib.loads(block)
        for destination in table.setdefault("destinations", {"somewhere": {}}).values():
            destination.setdefault("visitors", {"file": "counts.csv"})
        settings = Settings.model_validate(table)
        assert project_lineup(settings) and project_readers(settings)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
