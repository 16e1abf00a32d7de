"""Write the report: one file, with no script and nothing to fetch."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from flows.report import charts, wording
from flows.report.publication import Publication
from warehouse.export import replacing
from warehouse.project import Project
from warehouse.published import open_published


def write_report(project: Project) -> None:
    """As latest.html, and under its date. A later run on the same date replaces both."""
    with open_published(project) as published:
        publication = Publication(published)
    page = render(publication)
    project.reports.mkdir(exist_ok=True)
    replay = "replay-" if publication.shown.is_replay else ""
    for name in (f"{replay}{publication.shown.as_of}", "latest"):
        with replacing(project.reports / f"{name}.html") as draft:
            draft.write_text(page, encoding="utf-8")


def render(publication: Publication) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (wording.rounded, wording.signed, wording.percent, wording.chance, wording.month_name)
    templates.filters |= {each.__name__: each for each in (*formats, wording.sentence)}
    templates.globals |= {"charts": charts, "wording": wording}
    return templates.get_template("report.html").render(vars(publication))
