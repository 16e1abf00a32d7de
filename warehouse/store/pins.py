"""Names for publications, such as a budget, that later ones are compared with."""

from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.store.database import Store, one
from warehouse.toml_table import nearest


def pin(store: Store, name: str, run_id: int) -> None:
    if not name.strip():
        raise HighseasonError("give the pin a name, such as budget")
    if taken := one(store, "select run_id from store.pins where name = ?", name):
        raise HighseasonError(
            f"{name!r} already names run {taken}; choose another name, or first use --remove"
        )
    store.execute("insert into store.pins values (?, ?, ?)", [name, run_id, clock.now()])


def unpin(store: Store, name: str) -> None:
    if not store.execute("delete from store.pins where name = ? returning 1", [name]).fetchall():
        names = one(store, "select list(name) from store.pins")
        guess = f"; did you mean {nearest(name, names)!r}?" if names else ""
        raise HighseasonError(f"there is no pin {name!r}{guess}")
