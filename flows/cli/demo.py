"""`highseason demo`: make a simulated project, and run it."""

import shutil
import sysconfig
from argparse import Namespace
from pathlib import Path
from shlex import quote

from flows.cli.run import run_flow
from flows.cli.sql import show
from flows.demo.project import make_demo
from warehouse.published import open_published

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
    print(f"Open {options.folder / 'reports' / 'latest.html'} in a browser. Then try:")
    for command in next_commands(options.folder):
        print(f"  {command}")
    print("`init --from` takes your own spreadsheet too.")


def next_commands(folder: Path) -> list[str]:
    """Return commands that work as printed, whether or not the environment is activated."""
    installed = Path(sysconfig.get_path("scripts"), "highseason")
    found = shutil.which("highseason")
    is_on_path = found is not None and Path(found).resolve() == installed.resolve()
    program = "highseason" if is_on_path or not installed.exists() else quote(str(installed))
    project, counts = quote(str(folder)), quote(str(folder / "simulated_visitors.csv"))
    return [
        f'{program} sql "from capacity_risk where probability > 0.1" --project {project}',
        f"{program} init mine --from {counts}",
        f"{program} serve --project {project}",
    ]
