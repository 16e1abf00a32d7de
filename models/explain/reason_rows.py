"""Why each live forecast is what it is, as tables."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from models.backtest.ensemble import Combination
from models.backtest.forecast_rows import ENSEMBLE
from models.backtest.plan import Trial
from models.explain.components import explain
from models.explain.notes import notes_on
from models.explain.signal_value import signal_value
from models.history.features import SignalKind
from models.history.signals import KEYWORDS_KEPT, keyword_correlations
from models.history.snapshot import History, View
from models.quantiles import MEDIAN
from models.text.reading import Reading

Rows = list[dict[str, Any]]


def reason_tables(
    live: Mapping[Trial, Combination], readings: Mapping[str, Reading]
) -> dict[str, pd.DataFrame]:
    tables: dict[str, Rows] = defaultdict(list)
    for trial, combination in live.items():
        history, usual = trial.history, combination.reading.view(trial.history, View.USUAL)
        found = {
            "explanations": _explanations(trial, usual, combination),
            "disruptions": [
                vars(episode) | {"direction": "up" if episode.change > 0 else "down"}
                for episode in combination.reading.episodes
            ],
            "forecast_notes": [note._asdict() for note in notes_on(history, combination)],
            "keywords": _keywords(usual),
            "signal_value": [asdict(value) for value in signal_value(usual)],
        }
        if reading := readings.get(history.profile.key):
            found["topics"] = reading.shares.merge(reading.topics).to_dict("records")
            found["topic_scores"] = reading.topic_scores.to_dict("records")
            found["text_scores"] = reading.scores.to_dict("records")
        for name, rows in found.items():
            tables[name] += [row | {"destination": history.profile.key} for row in rows]
    return {name: _dated(pd.DataFrame(rows)) for name, rows in tables.items()}


def _explanations(trial: Trial, usual: History, combination: Combination) -> Rows:
    by_model = {name: forecast.explanations for name, forecast in trial.forecasts.items()}
    by_model[ENSEMBLE] = tuple(
        explain(usual, combination.quantiles[:, MEDIAN], combination.weights)
    )
    return [{"model": name, **item._asdict()} for name, items in by_model.items() for item in items]


def _keywords(history: History) -> Rows:
    given = history.profile.keywords
    return [
        {
            "keyword": (keyword := SignalKind.TRENDS.name_in(name)),
            "rank": rank,
            "correlation": correlation,
            "is_used": rank <= KEYWORDS_KEPT,
            "is_discovered": given is not None and keyword not in given,
        }
        for rank, (name, correlation) in enumerate(keyword_correlations(history).items(), start=1)
    ]


def _dated(frame: pd.DataFrame) -> pd.DataFrame:
    months = [name for name in ("month", "first_month", "last_month") if name in frame]
    return frame.assign(**{m: pd.PeriodIndex(frame[m], freq="M").to_timestamp() for m in months})
