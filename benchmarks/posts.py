"""Load a million made-up forum threads from an export: python -m benchmarks.posts [THREADS]

The targets are 30 seconds and 1 GB. The exit status says whether both were met.
"""

import csv
import random
import resource
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from warehouse.forums.export import ForumFile
from warehouse.http.client import Web, WebSettings
from warehouse.ingest.forum_passes import collect_posts
from warehouse.sources.source import Context, Request
from warehouse.store.database import MIGRATIONS

MOST_SECONDS, MOST_MEGABYTES = 30, 1000
NOW = datetime(2026, 6, 3)


def write_export(path: Path, threads: int) -> None:
    chance = random.Random(0)
    letters = "abcdefghijklmnopqrstuvwxyzé"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(20_000)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "date", "replies"])
        for number in range(threads):
            title = " ".join(chance.choices(words, k=chance.randint(4, 14)))
            posted_at = NOW - timedelta(seconds=chance.randrange(20 * 365 * 86400))
            writer.writerow([number, title, posted_at.isoformat(), chance.randrange(40)])


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def load(folder: Path, label: str, forum: ForumFile, now: datetime, expected: int) -> float:
    context = Context(folder, now.date(), Web(WebSettings()))
    request = Request("town", None, "forum:without_ids" if forum.id == "" else "forum:with_ids")
    began, cpu_began = time.perf_counter(), time.process_time()
    with duckdb.connect(folder / "private.duckdb") as store:
        new = collect_posts(store, forum, request, context, now).new_threads
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    if new != expected:
        sys.exit(f"{label}: {new:,} new threads in place of {expected:,}")
    print(f"{label:<22}{new:>10,} new {seconds:6.1f} s {cpu:6.1f} CPU s {peak_megabytes():6.0f} MB")
    return seconds


def main(threads: int) -> bool:
    with TemporaryDirectory() as name:
        folder, forum = Path(name), ForumFile(file=Path("export.csv"))
        write_export(folder / forum.file, threads)
        with duckdb.connect(folder / "private.duckdb") as store:
            for migration in MIGRATIONS:
                store.execute(migration.read_text(encoding="utf-8"))
        slowest = max(
            load(folder, "first load", forum, NOW, threads),
            load(folder, "again, a month on", forum, NOW + timedelta(days=30), 0),
            load(folder, "first load, no ids", ForumFile(file=forum.file, id=""), NOW, threads),
        )
    return slowest < MOST_SECONDS and peak_megabytes() < MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
