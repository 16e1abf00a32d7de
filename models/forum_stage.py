"""Before any model is fitted, turn each snapshot's forum titles into signals and keywords."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from models.history import History
from models.jobs import Job
from models.schedule import Schedule
from models.text.reading import ForumReader, Reading
from models.training import Training

READER = "forum_text"


def read_forums(training: Training, readers: Mapping[str, ForumReader]) -> dict[str, Reading]:
    """Replace every snapshot's titles by what they yield, and return the live readings."""
    readers = {key: r for key, r in readers.items() if training.schedules[key].live.history.titles}
    tuned = training.tune({READER: readers})
    jobs = []
    for key, reader in readers.items():
        schedule = training.schedules[key]
        wanted = {t.history: schedule.tuning_for(t) for t in schedule.costly}
        for history, tuning in (wanted | {h: h for h in schedule.tunings}).items():
            chosen = tuned.get((READER, tuning), reader)
            if training.admits(READER, chosen, history):
                jobs.append(Job(READER, chosen.read, history))

    readings: dict[str, dict[History, Reading]] = {key: {} for key in training.schedules}
    for job, outcome in zip(jobs, training.runner.run(jobs), strict=True):
        [history] = job.histories
        run = training.run_of(READER, history)
        run.record(outcome, training.is_live(history))
        if outcome.error is None:
            readings[history.profile.key][history] = outcome.value
            if training.is_live(history) and outcome.value.skipped:
                run.reason = f"the text CNN was skipped: {outcome.value.skipped}"

    live = {}
    for key, schedule in training.schedules.items():
        if schedule.live.history in readings[key]:
            live[key] = readings[key][schedule.live.history]
        _apply(schedule, readings[key])
    return live


def _apply(schedule: Schedule, readings: Mapping[History, Reading]) -> None:
    def informed(history: History) -> History:
        # Between readings, the last one stands: it was made from an earlier date's titles.
        earlier = [read for read in readings if read is history or read.origin < history.origin]
        latest = max(earlier, key=lambda read: read.origin, default=None)
        candidates = readings[latest].candidates if latest else ()
        signals = _eligible_signals(history, candidates)
        if latest and (upturn := readings[latest].upturn) is not None:
            signals["text"] = pd.Series(upturn, latest.months).reindex(history.months).to_numpy()
        return replace(history, signals=signals, titles={})

    schedule.replace_histories(informed)


def _eligible_signals(history: History, candidates: tuple[str, ...]) -> dict:
    """A discovered keyword may be used only where the titles of the time would propose it."""
    if history.profile.keywords is None:
        return dict(history.signals)
    eligible = {f"trends:{keyword}" for keyword in (*history.profile.keywords, *candidates)}
    return {
        name: values
        for name, values in history.signals.items()
        if name in eligible or not name.startswith("trends:")
    }
