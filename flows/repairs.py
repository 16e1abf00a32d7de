"""The commands that overrule or undo something."""

from argparse import Namespace

from flows.console import say_waiting
from warehouse import decisions, publishing
from warehouse.project import Project
from warehouse.store import open_store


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
    print(f"Run {withdrawn} is withdrawn; {project.published_file.name} is run {restored}'s again.")
