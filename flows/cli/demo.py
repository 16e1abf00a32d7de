"""`highseason demo`: make a simulated project, and run it."""

from argparse import Namespace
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
    where = f"--project {quote(str(options.folder))}"
    print(
        "Try next:\n"
        f"  open {options.folder / 'reports' / 'latest.html'} in a browser\n"
        f'  highseason sql "from capacity_risk where probability > 0.1" {where}\n'
        f"  highseason serve {where}\n"
        "  highseason init mine --from YOUR_SPREADSHEET"
    )
