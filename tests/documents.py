"""The examples in the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def examples(page, language):
    """Each fenced block in that language, with the heading above it."""
    sections = re.split(r"^##+ ", (ROOT / page).read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        (section.partition("\n")[0], block)
        for section in sections
        for block in re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    ]


def cookbook_queries():
    return [(title, sql) for title, sql in examples("docs/cookbook.md", "sql") if "?" in title]
