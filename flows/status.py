"""What `highseason status` says. It never opens the store, which a run may be writing."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from warehouse import clock
from warehouse.export import replacing
from warehouse.project import Project

if TYPE_CHECKING:
    from flows.summary import Summary
    from warehouse.runs import Run


def write_status(project: Project, run: "Run | None", summary: "Summary | None") -> None:
    """With no summary, the run has only begun."""
    status = {"at": clock.now(), "run": run and asdict(run), "summary": summary and asdict(summary)}
    with replacing(project.status_file) as draft:
        draft.write_text(json.dumps(status, default=str), encoding="utf-8")
