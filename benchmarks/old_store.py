"""Age a store by a month in a second: real downloads and checks, with stand-in forecasts."""

from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pandas as pd

from models.quantiles import COLUMNS, normal_quantiles
from warehouse import clock
from warehouse.ingest.fetching import Ingest
from warehouse.project import Project
from warehouse.store.database import append, open_store
from warehouse.store.runs import finish_run, start_run

DBT_CHECKS = 20


def add_month(project: Project, counts: pd.Series) -> None:
    """The run of the month after the last count. Its forecast repeats the last twelve."""
    origin = counts.index[-1]
    now = (origin + 1).start_time.to_pydatetime() + timedelta(days=2)
    months = pd.period_range(origin + 1, f"{now.year + 1}-12", freq="M")
    medians = np.resize(counts.to_numpy()[-12:], len(months))
    forecast = pd.DataFrame(normal_quantiles(medians, 0.06 * medians), columns=COLUMNS).assign(
        month=months.to_timestamp(), horizon=np.arange(len(months)) + 1, forecast=medians
    )
    with (
        patch.object(clock, "now", lambda: now),
        patch("warehouse.sources.wikipedia.DELAY_WITH_CONTACT", 0),
        open_store(project) as store,
    ):
        run = start_run(store)
        sources = Ingest(project, store, run, now)
        for name in sources.source_names():
            sources.fetch(name, sources.plan_keywords({}))
        checks = pd.DataFrame({"check_name": map(str, range(DBT_CHECKS)), "run_id": run.run_id})
        append(store, "store.checks", checks.assign(tool="dbt", subject="", is_passed=True))
        for key in project.settings.destinations:
            owner = {"run_id": run.run_id, "destination": key, "origin": origin.start_time}
            append(store, "store.forecasts", forecast.assign(**owner, is_group=False))
            outcome = {"outcome": "forecast", "recent_visitors": medians[:12].mean()}
            outcome |= {"counted_months": len(counts), "forecast_run_id": run.run_id}
            append(store, "store.outcomes", pd.DataFrame([owner | outcome]))
        finish_run(store, run, "clean", "Generated.")
        store.execute("update store.runs set published_hash = 'generated'")
