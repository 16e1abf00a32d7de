"""The ingest flow: fetch every source, and judge what it gave."""

import numpy as np
from prefect import flow, get_run_logger
from prefect.states import State

from flows.console import grouped
from flows.lifecycle.run_scope import as_stage, step
from models.text.keywords import propose_keywords
from warehouse import clock
from warehouse.errors import HighseasonError, one_line
from warehouse.ingest.fetching import Ingest
from warehouse.project import Project
from warehouse.store.database import Store, one, open_store
from warehouse.store.downloads import latest_fetches
from warehouse.store.runs import Run


@flow(name="ingest", flow_run_name="ingest")
def ingest(project: str = ".", run_id: int | None = None) -> State:
    """Fetch counts, signals and forum posts into the store."""
    return as_stage(_ingest, project, run_id)


def _ingest(project: Project, run: Run) -> None:
    now = clock.now()
    if not run.is_replay:  # past midnight, today's downloads would be invisible to this run
        now = min(now, now.combine(run.as_of, now.max.time()))
    with open_store(project) as store:
        sources = Ingest(project, store, run, now)
        names = sources.source_names()
        for name in names:
            if name != "trends":
                step(f"fetch {name}", _fetch, sources, name)
            if name == "visitors":
                _stop_without_counts(store, run)
        for key, destination in project.settings.destinations.items():
            for name in destination.forum_sources:
                step(f"fetch {name} of {key}", _collect, sources, key, name)
        if "trends" in names:  # last, since forum topics propose its keywords
            step("fetch trends", _fetch, sources, "trends")


def _fetch(sources: Ingest, name: str) -> None:
    sources.fetch(name, sources.plan_keywords(_proposals(sources)) if name == "trends" else {})
    _log_fetches(sources, name)


def _collect(sources: Ingest, key: str, name: str) -> None:
    sources.collect_forum(key, name)
    _log_fetches(sources, name, key)


def _proposals(sources: Ingest) -> dict[str, tuple[str, ...]]:
    settings, proposals = sources.settings, {}
    for key, titles in sources.titles_to_study().items():
        try:
            language = settings.destinations[key].language
            proposals[key] = propose_keywords(titles, settings.name_of(key), language)
        except Exception as error:
            get_run_logger().warning("No keywords were found for %s: %s", key, one_line(error))
    return proposals


def _log_fetches(sources: Ingest, name: str, key: str | None = None) -> None:
    fetches = latest_fetches(sources.store, sources.run.run_id)
    fetches = fetches[(fetches.source == name) & (key is None or fetches.destination == key)]
    fine = fetches[fetches.trouble.isna() & (fetches.outcome != "off")]
    places = sources.settings.destinations
    providers = [
        (places[k].sources | places[k].forum_sources)[name].provider for k in fine.destination
    ]
    for provider, outcomes in fine.outcome.groupby(np.array(providers)):
        counts = (
            f"{n} {outcome.replace('_', ' ')}" for outcome, n in outcomes.value_counts().items()
        )
        get_run_logger().info("%s: %s answered (%s)", name, provider, ", ".join(counts))
    for line in grouped(fetches[["destination", "trouble"]].dropna().to_numpy()):
        get_run_logger().warning("%s of %s", name, line)


def _stop_without_counts(store: Store, run: Run) -> None:
    if not one(
        store,
        "from store.downloads where feature = 'visitors' and status in ('passed', 'accepted')",
    ):
        troubles = latest_fetches(store, run.run_id)[["destination", "trouble"]].dropna()
        raise HighseasonError(f"there are no counts to forecast. {grouped(troubles.to_numpy())[0]}")
