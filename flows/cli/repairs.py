"""The commands that overrule or undo something."""

from argparse import Namespace
from dataclasses import replace

from flows.console import say_waiting
from flows.lifecycle.status_file import Status, update_status
from flows.report.page import write_report
from warehouse import publishing
from warehouse.project import Project
from warehouse.store import database as stores
from warehouse.store import decisions
from warehouse.store.database import open_store


def accept(options: Namespace) -> None:
    project = Project(options.project)
    with project.locked(say_waiting), open_store(project) as store:
        print(decisions.accept(store, options.destination, options.subject, options.note))


def retract(options: Namespace) -> None:
    project = Project(options.project)
    with project.locked(say_waiting), open_store(project) as store:
        what = (options.destination, options.subject, options.note, options.download)
        print(decisions.retract(store, *what))


def rollback(options: Namespace) -> None:
    project = Project(options.project)
    with project.locked(say_waiting):
        withdrawn, restored = publishing.roll_back(project)
        write_report(project)
        news = f"Run {withdrawn} is withdrawn; {project.published_file.name} is run {restored}'s."
        if last := Status.of(project).last:
            update_status(project, last=replace(last, problems=[*last.problems, news]))
    print(news)


def restore(options: Namespace) -> None:
    project = Project(options.project)
    if not options.backup:
        print("\n".join(stores.backup_names(project)) or "There are no backups yet.")
        return
    with project.locked(say_waiting):
        replaced = stores.restore(project, options.backup)
    kept = f" The store that it replaced is kept as {replaced.stem}." if replaced else ""
    print(f"Restored {options.backup}.{kept} Next: highseason run")
