"""Break a small made-up project's monthly run in many ways: python -m benchmarks.fault_drill

After each fault the published file must be whole, no stored download may be lost, and the next
run must publish what an undisturbed one does. Exits with 1 if that ever fails.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import psutil

from benchmarks.harness import HIGHSEASON, print_table
from flows.server.connection import API_URL, Server
from tests.loopback import Answer, Asked, Loopback
from tests.services import FORUM, SOURCES, TOWN, WEB, Services, source_of
from warehouse.project import Project

SETTINGS = f'models = ["seasonal_naive", "structural"]\n{WEB}timeout = 2\nretries = 0\n'
LANES = 2  # faults tried at once
FAILURES = ("times out", "truncates", "sends HTML")
# The last of these that a run has printed shows the stage that it was in.
STAGE_ENDS = {"trends:": "build", "features tables": "train", "structural:": "publish"}
Fault = Callable[[Project], str]  # does the harm, and names it


def faulty(services: Services, asked: Asked) -> Answer | None:
    """A project orders its fault through `contact`, so that several can share one server."""
    answer, order = services(asked), asked.headers["User-Agent"]
    if f"{source_of(asked)} times out" in order:
        time.sleep(4)
    elif answer and f"{source_of(asked)} truncates" in order:
        return Answer(str(answer.body)[:5], headers={"Content-Length": "99999"})
    elif f"{source_of(asked)} sends HTML" in order:
        return Answer("<html><body>Back soon</body></html>", headers={"Content-Type": "text/html"})
    return answer


def forecasts_of(project: Project) -> list[tuple]:
    """Reads every table, so a damaged one raises."""
    with duckdb.connect(project.published_file, read_only=True) as published:
        for (table,) in published.sql("show tables").fetchall():
            published.table(table).fetchall()
        query = "select destination, month, columns('^q') from forecasts order by all"
        return published.sql(query).fetchall()


def downloads_of(project: Project) -> set[tuple]:
    with duckdb.connect(project.store_file, read_only=True) as store:
        query = """
            select download_id, month, value, md5(body) from store.observations
            join store.downloads using (download_id) join store.payloads using (payload_hash)
        """
        threads = store.sql("select thread_id, title from store.posts").fetchall()
        return {*store.sql(query).fetchall(), *threads}


class Drill:
    def __init__(self, folder: Path, services: Services, url: str, prefect_url: str) -> None:
        self.environment = os.environ | {API_URL: prefect_url, "PREFECT_HOME": str(folder / "home")}
        self.last_month = folder / "last month"
        self.last_month.mkdir()
        settings = SETTINGS + (TOWN + FORUM).format(key="town", url=url)
        (self.last_month / "highseason.toml").write_text(settings)
        project = Project(self.last_month)
        self.run_cleanly(project)
        self.old, self.downloads = forecasts_of(project), downloads_of(project)
        services.last_month += 1
        with self.copy() as project, self.copy() as twin, ThreadPoolExecutor(LANES) as pool:
            began = time.perf_counter()
            list(pool.map(self.run_cleanly, (project, twin)))
            self.seconds = time.perf_counter() - began
            self.new = forecasts_of(project)
        assert self.new != self.old

    @contextmanager
    def copy(self, within: Path | None = None) -> Iterator[Project]:
        with TemporaryDirectory(dir=within) as folder:
            yield Project(shutil.copytree(self.last_month, Path(folder) / "project"))

    def start(self, project: Project) -> psutil.Popen:
        command = [HIGHSEASON, "run", "--project", project.folder]
        return psutil.Popen(
            command,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, project: Project) -> str:
        return self.start(project).communicate(timeout=300)[0].strip()

    def run_cleanly(self, project: Project) -> None:
        output = self.run(project)
        assert output.splitlines()[-1].startswith("Clean."), output

    def survives(self, fault: Fault, within: Path | None = None) -> tuple[str, bool]:
        name = repr(fault)
        with self.copy(within) as project:
            try:
                name = fault(project)
                self.run_cleanly(project)
                assert forecasts_of(project) == self.new, "the next run's forecasts differ"
                assert downloads_of(project) >= self.downloads, "a download is lost"
            except (AssertionError, duckdb.Error, subprocess.TimeoutExpired) as error:
                print(f"FAILED: {name}: {error}", flush=True)
                return name, False
        print(f"survived: {name}", flush=True)
        return name, True

    def check_old_or_new(self, project: Project) -> None:
        assert forecasts_of(project) in (self.old, self.new), "the published file is a third thing"

    def kill(self, seed: int, project: Project) -> str:
        """Half the time its workers die with it, as in a power cut."""
        process = self.start(project)
        time.sleep(random.Random(seed).uniform(0, self.seconds))
        if process.poll() is not None:
            return "Too late to kill"
        for victim in [process, *(process.children(recursive=True) if seed % 2 else ())]:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        output = process.communicate(timeout=30)[0]  # ends only once its children have
        self.check_old_or_new(project)
        stages = ["start or ingest", *(s for end, s in STAGE_ENDS.items() if end in output)]
        return f"SIGKILL during {stages[-1]}"

    def fill_disk(self, spare_kilobytes: int, project: Project) -> str:
        ballast = project.folder / "ballast"
        ballast.write_bytes(bytes(shutil.disk_usage(project.folder).free - 1000 * spare_kilobytes))
        output = self.run(project)
        ballast.unlink()
        assert "No space left" in output, output
        self.check_old_or_new(project)
        return "Full disk"

    def damage_published(self, share_kept: float, project: Project) -> str:
        project.published_file.chmod(0o644)
        with project.published_file.open("r+b") as file:
            file.truncate(int(share_kept * project.published_file.stat().st_size))
        return "Damaged published file"

    def break_source(self, source: str, failure: str, project: Project) -> str:
        settings = project.settings_file.read_text()
        project.settings_file.write_text(settings.replace("benchmark", f"{source} {failure}"))
        verdict = self.run(project).splitlines()[-1]
        project.settings_file.write_text(settings)
        if source == "eurostat":
            assert verdict.startswith("error:") and forecasts_of(project) == self.old, verdict
        else:  # a forecast without this month's signal is a new one, but not the undisturbed one
            assert verdict.startswith("Degraded.") and len(forecasts_of(project)) == len(self.new)
        return f"A source {failure}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=54)
    parser.add_argument("--small-disk", type=Path, help="an empty volume of about 100 MB to fill")
    arguments = parser.parse_args()
    services = Services(pd.Period(pd.Timestamp.now(), "M") - 2)
    with TemporaryDirectory() as name, Loopback(partial(faulty, services)) as web:
        folder = Path(name)
        (folder / "highseason.toml").touch()
        os.environ["PREFECT_HOME"] = str(folder / "server")
        prefect = Server(Project(folder), "127.0.0.1", 0, has_ui=False)
        prefect.wait()
        drill = Drill(folder, services, web.url, f"{prefect.url}/api")
        faults = [partial(drill.damage_published, share) for share in (0, 0.5)]
        faults += [partial(drill.break_source, *p) for p in product((*SOURCES, "forum"), FAILURES)]
        faults += [partial(drill.kill, seed) for seed in range(arguments.kills)]
        with ThreadPoolExecutor(LANES) as pool:
            results = list(pool.map(drill.survives, faults))
        for spare in (0, 3_000, 8_000, 14_000, 20_000) if arguments.small_disk else ():
            results.append(drill.survives(partial(drill.fill_disk, spare), arguments.small_disk))
        prefect.stop()
    tried, survived = Counter(n for n, _ in results), Counter(n for n, is_ok in results if is_ok)
    table = pd.DataFrame({"Times": tried, "Survived": survived}).fillna(0).astype(int)
    print_table("Fault drill", table.rename_axis("Fault").sort_index())
    if not arguments.small_disk:
        print("\nA full disk was not tried; give --small-disk")
    return int(tried != survived)


if __name__ == "__main__":
    sys.exit(main())
