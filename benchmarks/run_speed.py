"""Time whole monthly runs: python -m benchmarks.run_speed {cities,panel,years}"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd

from benchmarks.harness import HIGHSEASON, Timing, print_table, shared_file, timed
from benchmarks.old_store import add_month
from tests.documents import cookbook_queries
from tests.loopback import Loopback
from tests.projects import counts, make_project, published
from tests.services import SIGNALS, TOWN, WEB, Services
from tests.test_real_projects import CITY
from warehouse.project import Project

LAST_MONTH = pd.Period(pd.Timestamp.now(), "M") - 1
CITIES = {"amsterdam": ["NL_EHAM"], "lisbon": ["PT_LPPT"], "paris": ["FR_LFPG"]}


def run(project: Project, *options: str) -> dict[str, float]:
    timing = timed(HIGHSEASON, "run", "--project", project.folder, *options)
    assert timing.output.splitlines()[-1].startswith("Clean."), timing.output
    work = published(
        project,
        "select sum(fits) as fits, sum(seconds) as seconds from model_runs "
        "where run_id = (select max(run_id) from runs)",
    )
    return _figures(timing) | {"Fits": work.fits[0], "Worker seconds": work.seconds[0]}


def _figures(timing: Timing) -> dict[str, float]:
    return {"Seconds": timing.seconds, "GB": timing.gigabytes}


def cities(folder: Path) -> None:
    """Real counts, cases and titles, with made-up Trends and page views. Every model."""
    airports = pd.read_csv(shared_file("bench/data/airports.csv"))
    months_from_end = airports.groupby("destination").cumcount(ascending=False)
    shutil.copy(shared_file("data/who/weekly_2026-05.csv.gz"), folder / "who.csv.gz")
    threads = pd.read_csv(shared_file("data/forums/travel_stackexchange_2011_2017.csv.gz"))
    threads.columns = threads.columns.str.lower().str.replace("_", "")
    threads["creationdate"] = pd.to_datetime(threads.creationdate) + pd.DateOffset(years=9)
    rows = {}
    with Loopback(services := Services(LAST_MONTH)) as web:
        settings = WEB
        for number, (key, codes) in enumerate(CITIES.items()):
            threads[number :: len(CITIES)].to_csv(folder / f"{key}.csv", index=False)
            settings += CITY.format(key=key, country=codes[0][:2], airports=codes, closed="")
            settings += SIGNALS.format(key=key, url=web.url)
            settings += f'forums.travel = {{ engine = "file", file = "{key}.csv" }}\n'
        (folder / "highseason.toml").write_text(settings)
        project = Project(folder)
        for name, withheld in (("First run", 2), ("Next month", 1)):
            airports[months_from_end >= withheld].to_csv(folder / "airports.csv", index=False)
            services.last_month = LAST_MONTH + 1 - withheld
            rows[name] = run(project)
        # Further keywords would be new data.
        project.settings_file.write_text(settings.replace("keywords", "discover = false, keywords"))
        rows["No new data"] = run(project)
    print_table("Three cities, all sources, all models", pd.DataFrame(rows).T, "{:,.1f}")
    by_model = "pivot model_runs on run_id using sum(seconds) group by model order by 2 desc"
    print_table("Worker seconds by run", published(project, by_model).set_index("model"), "{:.1f}")


def panel(folder: Path) -> None:
    """Fifteen years of made-up counts for each destination."""
    rows = {}
    for size in (100, 1000):
        table = counts(LAST_MONTH, [f"place_{n}" for n in range(size)], LAST_MONTH - 179)
        project = make_project(folder / str(size), table, 'models = "fast"\n')
        settings = project.settings_file.read_text()
        project.settings_file.write_text(settings.replace("visitors", "capacity = 20000\nvisitors"))
        rows[f"{size:,} destinations"] = run(project)
    print_table("The whole flow with the fast models", pd.DataFrame(rows).T, "{:,.1f}")

    where = ("--project", project.folder)
    commands = {
        "--help": (),
        "status": where,
        "sql": ("from annual_forecasts", *where),
        "read": (project.folder / "counts.csv",),
    }
    seconds = {
        name: min(timed(HIGHSEASON, name, *rest).seconds for _ in range(3))
        for name, rest in commands.items()
    }
    print_table("Light commands there, best of 3", pd.DataFrame({"Seconds": seconds}), "{:.2f}")
    queries = {question: _milliseconds(project, sql) for question, sql in cookbook_queries()}
    print_table("The cookbook there", pd.DataFrame({"Milliseconds": queries}), "{:.0f}")


def _milliseconds(project: Project, query: str) -> float:
    with duckdb.connect(project.published_file, read_only=True) as warehouse:
        began = time.perf_counter()
        warehouse.sql(query).fetchall()
        return 1000 * (time.perf_counter() - began)


def years(folder: Path) -> None:
    """Three made-up towns, each with counts, cases, page views and three keywords."""
    rows = {}
    with Loopback(services := Services(LAST_MONTH)) as web:
        for runs in (2, 60, 120):
            towns = "".join(TOWN.format(key=key, url=web.url) for key in ("ash", "elm", "oak"))
            (folder / str(runs)).mkdir()
            (folder / str(runs) / "highseason.toml").write_text(f'models = "fast"\n{WEB}{towns}')
            project = Project(folder / str(runs))
            for services.last_month in pd.period_range(end=LAST_MONTH - 1, periods=runs - 1):
                add_month(project, services.series("visitors"))
            services.last_month = LAST_MONTH
            figures = run(project)
            rows[f"Run {runs}"] = figures | {"Store MB": project.store_file.stat().st_size / 1e6}
    print_table("A run on a generated store", pd.DataFrame(rows).T, "{:,.1f}")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (cities, panel, years)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--keep", metavar="DIR", type=Path, help="an empty folder for the projects")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        benchmarks[arguments.benchmark](arguments.keep or Path(scratch))
