"""How the last run ended, in a small file that can be read while a run holds the store."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ValidationError

from warehouse import clock
from warehouse.export import replacing
from warehouse.project import Project
from warehouse.settings.schedule import Schedule

GRACE = timedelta(minutes=30)  # after which a run that has not begun is missed; a judgement


@dataclass(frozen=True)
class Summary:
    verdict: Literal["clean", "degraded", "failed"]
    headline: str
    problems: list[str] = field(default_factory=list)  # each makes the run degraded
    drifting: list[str] = field(default_factory=list)  # destinations
    notes: list[str] = field(default_factory=list)  # worth knowing; nothing is wrong
    has_forecasts: bool = False  # whether there is anything to publish, stale or not

    @property
    def text(self) -> str:
        """The headline and the first problem, for where only one line fits."""
        more = f" (and {len(self.problems) - 1} more)" if len(self.problems) > 1 else ""
        return " ".join([self.headline, *self.problems[:1]]) + more

    @property
    def drift(self) -> list[str]:
        if not self.drifting:
            return []
        more = f" and {len(self.drifting) - 10} more" if len(self.drifting) > 10 else ""
        names = ", ".join(self.drifting[:10]) + more
        return [f"{names}: recent counts have missed the forecasts; see track_record"]


class Status(BaseModel):
    timetable: Schedule = Schedule()
    last: Summary | None = None
    ended_at: datetime | None = None
    last_live_at: datetime | None = None  # when the last run that was no replay ended
    open_flow_run: str | None = None  # Prefect's id of a run that began and has not ended

    @classmethod
    def of(cls, project: Project) -> "Status":
        try:
            return cls.model_validate_json(project.status_file.read_bytes())
        except (FileNotFoundError, ValidationError):  # the next run writes it anew
            return cls()

    @property
    def next_due(self) -> datetime | None:
        return self.last_live_at and self.timetable.next_after(self.last_live_at)

    @property
    def is_overdue(self) -> bool:
        return self.next_due is not None and clock.now() > self.next_due + GRACE


def update_status(project: Project, **changes: object) -> None:
    with replacing(project.status_file) as draft:
        status = Status.of(project).model_copy(update=changes)
        draft.write_text(status.model_dump_json(), encoding="utf-8")


def record_ending(project: Project, summary: Summary, is_replay: bool) -> None:
    """Save a run's summary. A replay's never replaces a live run's, nor counts as the month's."""
    now = clock.now()
    if not is_replay:
        update_status(project, last=summary, ended_at=now, last_live_at=now)
    elif Status.of(project).last_live_at is None:
        update_status(project, last=summary, ended_at=now)
