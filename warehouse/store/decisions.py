"""Manual decisions: accept what a check stopped, or retract a download that it passed."""

from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.quality.overruling import FORECAST, accept_call
from warehouse.store.database import Store, one, transaction
from warehouse.toml_table import nearest


def accept(store: Store, destination: str, subject: str, note: str | None) -> str:
    if subject == FORECAST:
        latest = "select arg_max(outcome, run_id) from store.outcomes where destination = ?"
        if one(store, latest, destination) != "held":
            raise HighseasonError(f"no forecast of {destination} is held; see `highseason status`")
        _record(store, "accepted", destination, subject, None, note)
        return f"The next run may publish {destination}'s new forecast."
    _check_known(store, destination, subject)
    download_id, status = store.execute(
        """
        select download_id, status from store.fetches join store.downloads using (download_id)
        where downloads.destination = ? and downloads.feature = ?
        order by fetched_at desc, download_id desc limit 1
        """,
        [destination, subject],
    ).fetchall()[0]
    if status not in ("quarantined", "retracted"):
        raise HighseasonError(
            f"the latest {subject} of {destination} already counts; see `highseason status`"
        )
    if not one(store, "select count(*) from store.observations where download_id = ?", download_id):
        raise HighseasonError(f"download {download_id} holds no readable values; mend the source")
    _set_status(store, "accepted", destination, subject, download_id, note, complaint=None)
    return f"Accepted download {download_id}, {subject} of {destination}. The next run uses it."


def retract(
    store: Store, destination: str, subject: str, note: str | None, download_id: int | None = None
) -> str:
    _check_known(store, destination, subject)
    found = one(
        store,
        """
        select max(download_id) from store.downloads
        where destination = ? and feature = ? and status in ('passed', 'accepted')
            and download_id = coalesce(?, download_id)
        """,
        destination,
        subject,
        download_id,
    )
    if found is None:
        raise HighseasonError(
            f"there is no such download of {subject} for {destination} that still counts; "
            "quality_checks lists their numbers"
        )
    complaint = (
        f"{subject} is still the download that was retracted. "
        f"Mend the source or, if it is right, run {accept_call(destination, subject)}"
    )
    _set_status(store, "retracted", destination, subject, found, note, complaint)
    return f"Retracted download {found}, {subject} of {destination}. The next run does without it."


def _check_known(store: Store, destination: str, subject: str) -> None:
    known = store.execute("select distinct destination, feature from store.downloads").fetchall()
    if not known:
        raise HighseasonError("nothing has been downloaded yet; run `highseason run` first")
    features = [feature for owner, feature in known if owner == destination]
    if not features:
        guess = nearest(destination, {owner for owner, _ in known})
        raise HighseasonError(f"there is no download for {destination!r}; did you mean {guess!r}?")
    if subject not in features:
        guess = nearest(subject, [*features, FORECAST])
        raise HighseasonError(f"{destination} has no feature {subject!r}; did you mean {guess!r}?")


def _set_status(
    store: Store,
    status: str,
    destination: str,
    subject: str,
    download_id: int,
    note: str | None,
    complaint: str | None,
) -> None:
    with transaction(store):
        store.execute(
            "update store.downloads set status = ?, complaint = ? where download_id = ?",
            [status, complaint, download_id],
        )
        _record(store, status, destination, subject, download_id, note)


def _record(store: Store, *decision: object) -> None:
    store.execute("insert into store.decisions values (?, ?, ?, ?, ?, ?)", [clock.now(), *decision])


def follow_renames(store: Store, renames: dict[str, str]) -> None:
    """Give each new key the history of its old one. `renames` maps new keys to old."""
    tables = store.execute(
        "select schema_name || '.' || table_name from duckdb_columns() "
        "where column_name = 'destination' and not internal"
    ).fetchall()
    has_history = "select count(*) from store.fetches where destination = ?"
    for new, old in renames.items():
        if not one(store, has_history, old):
            continue
        with transaction(store):
            # If the new key was run before `renamed_from` was set, it has a short history of its
            # own. That is moved out of the way, since two histories cannot share a run.
            displaced = f"{new} (until {clock.now():%Y-%m-%d %H:%M})"
            for (table,) in tables:
                for source, target in ((new, displaced), (old, new)):
                    query = f"update {table} set destination = ? where destination = ?"
                    store.execute(query, [target, source])
