"""Keep what the sources answered: every attempt, and every download that differs from the last."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Any

import pandas as pd

from warehouse.quality.download_checks import Judgement, judge
from warehouse.quality.measurements import NewDownload, is_well_formed
from warehouse.quality.overruling import accept_call
from warehouse.sources.source import Download
from warehouse.store.database import Store, append, one, transaction
from warehouse.store.payloads import keep_payload

NOTHING = pd.Series(index=pd.PeriodIndex([], freq="M"), dtype=float)

# The last good download of each feature, and any bad ones since. A repeat is not stored again.
STANDING = """
    select download_id, destination, source, feature, content_hash, status
    from store.downloads
    qualify download_id >= coalesce(
        max(download_id) filter (status in ('passed', 'accepted'))
            over (partition by destination, feature),
        0
    )
"""


@dataclass(frozen=True)
class Arrival:
    """A download, with its destination and source."""

    destination: str
    source: str
    provider: str
    download: Download
    months_ahead: int = 0
    closed: frozenset[pd.Period] = frozenset()

    @property
    def key(self) -> tuple[str, str]:
        return self.destination, self.download.feature

    @cached_property
    def content_hash(self) -> str:
        values = self.download.values
        months = values.index.asi8 if is_well_formed(values) else values.index
        notes = sorted(self.download.notes.items())
        return sha256(repr((months.tolist(), values.tolist(), notes)).encode()).hexdigest()


@dataclass
class Intake:
    """Collects a batch of fetches, and writes them in one transaction."""

    store: Store
    run_id: int
    now: datetime
    _fetches: list[dict[str, Any]] = field(default_factory=list)

    def note(self, destination: str, source: str, outcome: str, **details: Any) -> None:
        self._fetches.append(
            {"destination": destination, "source": source, "outcome": outcome, **details}
        )

    def keep(self, arrivals: Sequence[Arrival] = ()) -> None:
        """Check and store the downloads that are new, and record every fetch."""
        standing = self.store.execute(STANDING).df()
        known = standing.set_index(["destination", "feature", "content_hash"]).download_id.to_dict()
        news = []
        for arrival in arrivals:
            if download_id := known.get((*arrival.key, arrival.content_hash)):
                self._note_arrival(arrival, "unchanged", download_id)
            else:
                news.append(arrival)
        previous = self._last_good(news)
        judgements = judge([self._candidate(a, previous.get(a.key, NOTHING)) for a in news])
        with transaction(self.store):
            if news:
                self._insert(news, judgements)
            fetches = pd.DataFrame(self._fetches).assign(run_id=self.run_id, fetched_at=self.now)
            append(self.store, "store.fetches", fetches)

    def _candidate(self, arrival: Arrival, previous: pd.Series) -> NewDownload:
        download = arrival.download
        marked = {month for month, note in download.notes.items() if note == "closed"}
        return NewDownload(
            download.feature,
            download.values,
            previous,
            self.now.date(),
            arrival.months_ahead,
            arrival.closed | marked,
        )

    def _last_good(self, arrivals: Sequence[Arrival]) -> dict[tuple[str, str], pd.Series]:
        rows = self.store.execute(
            f"""
            select destination, feature, month, value
            from ({STANDING}) join store.observations using (download_id)
            where status in ('passed', 'accepted') and source in (select unnest(?))
            """,
            [sorted({arrival.source for arrival in arrivals})],
        ).df()
        rows = rows.set_index(pd.DatetimeIndex(rows.month).to_period("M"))
        return dict(list(rows.groupby(["destination", "feature"]).value))

    def _insert(self, arrivals: Sequence[Arrival], judgements: Sequence[Judgement]) -> None:
        first_id = one(self.store, "select coalesce(max(download_id), 0) + 1 from store.downloads")
        payloads = {arrival.download.payload for arrival in arrivals}
        hashes = {payload: keep_payload(self.store, payload) for payload in payloads}
        downloads, observations, checks = [], [], []
        judged = zip(arrivals, judgements, strict=True)
        for download_id, (arrival, judgement) in enumerate(judged, start=first_id):
            self._note_arrival(arrival, "new", download_id)
            keys = {"download_id": download_id, "destination": arrival.destination}
            downloads.append(
                keys
                | {
                    "source": arrival.source,
                    "feature": arrival.download.feature,
                    "provider": arrival.provider,
                    "content_hash": arrival.content_hash,
                    "payload_hash": hashes[arrival.download.payload],
                    "status": "quarantined" if judgement.failed else "passed",
                    "complaint": _complaint(arrival, judgement),
                }
            )
            if "schema" not in judgement.failed:
                observations.append(_observations(download_id, arrival.download, judgement))
            for name, detail in (dict.fromkeys(judgement.passed) | judgement.failed).items():
                result = {"check_name": name, "is_passed": detail is None, "detail": detail}
                checks.append(keys | {"subject": arrival.download.feature} | result)
        stamp = {"run_id": self.run_id, "downloaded_at": self.now}
        append(self.store, "store.downloads", pd.DataFrame(downloads).assign(**stamp))
        if observations:
            append(self.store, "store.observations", pd.concat(observations))
        tool = {"run_id": self.run_id, "tool": "great_expectations"}
        append(self.store, "store.checks", pd.DataFrame(checks).assign(**tool))

    def _note_arrival(self, arrival: Arrival, outcome: str, download_id: int) -> None:
        feature = arrival.download.feature
        self.note(
            arrival.destination, arrival.source, outcome, feature=feature, download_id=download_id
        )


def _complaint(arrival: Arrival, judgement: Judgement) -> str | None:
    if not judgement.failed:
        return None
    faults = "; ".join(judgement.failed.values())
    complaint = f"{arrival.download.feature} from {arrival.provider} is quarantined: {faults}"
    if "schema" in judgement.failed:
        return complaint
    return f"{complaint}. Mend the source or, if it is right, run {accept_call(*arrival.key)}"


def latest_fetches(store: Store, run_id: int) -> pd.DataFrame:
    """Return the run's latest fetches. `trouble` is null unless there is something to mend."""
    return store.execute(
        """
        select
            fetches.destination, fetches.source, fetches.feature, fetches.outcome, fetches.message,
            case
                when outcome in ('failed', 'unfinished') then message
                when status in ('quarantined', 'retracted') then complaint
            end as trouble
        from store.fetches left join store.downloads using (download_id)
        where fetches.run_id = ?
        qualify fetched_at = max(fetched_at) over (partition by fetches.source)
        order by all
        """,
        [run_id],
    ).df()


def _observations(download_id: int, download: Download, judgement: Judgement) -> pd.DataFrame:
    values = download.values[~download.values.index.duplicated()]
    notes = download.notes | dict.fromkeys(judgement.invalid_months, "invalid")
    note_of = {month.ordinal: note for month, note in notes.items()}
    return pd.DataFrame(
        {
            "download_id": download_id,
            "month": values.index.asi8.astype("datetime64[M]").astype("datetime64[s]"),
            "value": values.to_numpy(float),
            "note": [note_of.get(ordinal) for ordinal in values.index.asi8],
        }
    )
