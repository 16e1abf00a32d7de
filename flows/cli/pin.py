"""`highseason pin`: name the current publication."""

from argparse import Namespace

from flows.console import say_waiting
from warehouse.project import Project
from warehouse.published import open_published
from warehouse.store import pins
from warehouse.store.database import one, open_store

NEXT = "The tables will show that from the next run."


def pin(options: Namespace) -> None:
    project = Project(options.project)
    with project.locked(say_waiting):
        if options.remove:
            with open_store(project) as store:
                pins.unpin(store, options.name)
            print(f"Removed the pin {options.name!r}. {NEXT}")
            return
        with open_published(project) as published:
            run_id = one(published, "select arg_max(run_id, (as_of, run_id)) from destinations")
        with open_store(project) as store:
            pins.pin(store, options.name, run_id)
    print(f"Pinned run {run_id} as {options.name!r}. {NEXT}")
