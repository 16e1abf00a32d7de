"""`highseason demo`: make a simulated project, and run it."""

from argparse import Namespace
from pathlib import Path
from shlex import quote

from flows.console import say
from flows.init import TEMPLATES
from flows.query import open_published, show
from flows.running import run_flow
from flows.simulator import simulate
from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.project import SETTINGS_FILE, Project

NEXT_YEAR = """
    select name, year, round(q10)::int as low, round(forecast)::int as forecast,
        round(q90)::int as high
    from annual_forecasts join destinations using (destination) order by all
"""
NEXT_MONTHS = """
    select name, strftime(month, '%Y-%m') as month, round(q10)::int as low,
        round(forecast)::int as forecast, round(q90)::int as high
    from forecasts join destinations using (destination) where horizon <= 6 order by all
"""


def demo(options: Namespace) -> None:
    project = make_demo(options.folder)
    run_flow(project)
    with open_published(project) as published:
        for title, query in (("The next months", NEXT_MONTHS), ("Yearly totals", NEXT_YEAR)):
            print(f"\n{title}, with 80% intervals (simulated data)", flush=True)
            show(published.sql(query))
    where = f"--project {quote(str(options.folder))}"
    print(
        "Try next:\n"
        f"  open {options.folder / 'reports' / 'latest.html'} in a browser\n"
        f'  highseason sql "from capacity_risk where probability > 0.1" {where}\n'
        f"  highseason serve {where}\n"
        "  highseason init mine --from YOUR_SPREADSHEET"
    )


def make_demo(folder: Path) -> Project:
    if (folder / SETTINGS_FILE).exists() and Project(folder).settings.simulated:
        say(f"Running the demo in {folder} again")
        return Project(folder)
    if folder.exists() and any(folder.iterdir()):
        raise HighseasonError(f"{folder} is not empty; name a new folder for the demo")
    say(f"Simulating three fictional destinations in {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    today = clock.now().date()
    simulate(folder, today)
    settings = (TEMPLATES / "demo.toml").read_text(encoding="utf-8")
    (folder / SETTINGS_FILE).write_text(settings.replace("NEXT_YEAR", str(today.year + 1)))
    return Project(folder)
