"""Fetch one kind of source for every destination. A failure costs only its own source."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import pandas as pd

from warehouse.errors import one_line
from warehouse.features import FeatureKind
from warehouse.http.client import Web
from warehouse.ingest.forum_passes import collect_posts
from warehouse.project import Project
from warehouse.sources.source import Context, Request
from warehouse.sources.trends import GoogleTrends, plan_keywords
from warehouse.store.database import Store, one
from warehouse.store.downloads import Arrival, Intake
from warehouse.store.runs import Run

MONTHS_KNOWN_AHEAD = 120  # how far a planned signal may run; a judgement


class Ingest:
    def __init__(self, project: Project, store: Store, run: Run, now: datetime) -> None:
        self.settings = project.settings
        self.store, self.run, self.now = store, run, now
        self.context = Context(project.folder, now.date(), Web(self.settings.web))

    def source_names(self) -> list[str]:
        every = (name for d in self.settings.destinations.values() for name in d.sources)
        return list(dict.fromkeys(every))

    def fetch(self, name: str, keywords: Mapping[str, tuple[str, ...]]) -> None:
        intake = Intake(self.store, self.run.run_id, self.now)
        arrivals = []
        for key, destination in self.settings.destinations.items():
            if (source := destination.sources.get(name)) is None:
                continue
            request = Request(key, destination.country, name, keywords.get(key, ()))
            ahead = MONTHS_KNOWN_AHEAD if getattr(source, "known_ahead", False) else 0
            closed = frozenset(pd.Period(month, "M") for month in destination.closed)
            try:
                for download in source.fetch(request, self.context):
                    is_keyword = FeatureKind.of(download.feature) is FeatureKind.TRENDS
                    if download.values.empty and is_keyword:
                        intake.note(key, name, "no_data", feature=download.feature)
                    else:
                        arrivals.append(
                            Arrival(key, name, source.provider, download, ahead, closed)
                        )
            except Exception as error:
                intake.note(key, name, "failed", message=one_line(error))
        intake.keep(arrivals)

    def collect_forum(self, key: str, name: str) -> None:
        destination = self.settings.destinations[key]
        forum = destination.forum_sources[name]
        outcome, message = "off", forum.off_reason
        if not forum.off_reason:
            request = Request(key, destination.country, name)
            try:
                found = collect_posts(self.store, forum, request, self.context, self.now)
                outcome, message = "new" if found.new_threads else "unchanged", found.unfinished
                outcome = "unfinished" if found.unfinished else outcome
            except Exception as error:
                outcome, message = "failed", one_line(error)
        complete_through = one(
            self.store,
            "select complete_through from store.forum_progress "
            "where destination = ? and source = ?",
            key,
            name,
        )
        intake = Intake(self.store, self.run.run_id, self.now)
        intake.note(key, name, outcome, message=message, complete_through=complete_through)
        intake.keep()

    def titles_to_study(self) -> dict[str, list[str]]:
        """The titles of each destination that wants keywords discovered, oldest first."""
        titles = {}
        for key, destination in self.settings.destinations.items():
            trends = destination.trends
            if isinstance(trends, GoogleTrends) and trends.discover and destination.forums:
                rows = self.store.execute(
                    """
                    select arg_max(title, downloaded_at) from store.posts
                    where destination = ? and source in (select unnest(?))
                    group by source, thread_id
                    order by date_trunc('month', min(posted_on)), 1
                    """,
                    [key, list(destination.forum_sources)],
                )
                titles[key] = [title for (title,) in rows.fetchall()]
        return titles

    def plan_keywords(self, proposed: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        """Return the keywords that each destination may fetch within this run's Trends budget."""
        tried = self.store.execute(
            "select (destination, feature), max(fetched_at) from store.fetches "
            "where source = 'trends' group by all"
        ).fetchall()
        last_tried = dict(tried)
        used = self.store.execute(
            "select destination, keyword from results.keywords where is_used "
            "qualify run_id = max(run_id) over (partition by destination)"
        ).fetchall()
        wanted = []
        for key, destination in self.settings.destinations.items():
            if isinstance(trends := destination.trends, GoogleTrends):
                kept = [word for owner, word in used if owner == key and trends.discover]
                in_use = [*trends.keywords, *(w for w in kept if w in proposed.get(key, ()))]
                for word in dict.fromkeys([*in_use, *proposed.get(key, ())]):
                    tried_at = last_tried.get((key, FeatureKind.TRENDS.feature(word)), pd.NaT)
                    wanted.append((key, word, word in in_use, tried_at))
        if not wanted:
            return {}
        columns = ["destination", "keyword", "is_in_use", "last_tried_at"]
        return plan_keywords(pd.DataFrame(wanted, columns=columns), self.settings.web.trends_budget)
