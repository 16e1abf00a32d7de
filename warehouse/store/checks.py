"""The record of checks. It is read from the store, since a run that fails has no tables."""

from warehouse.store.database import Store
from warehouse.store.runs import Run


def failed_checks(store: Store, run: Run) -> list[tuple[str | None, ...]]:
    """Rows of destination, subject, check and detail.

    A download is checked once, so one that is still quarantined failed in an earlier run.
    """
    return store.execute(
        """
        select destination, subject, check_name, detail from store.checks
        where not is_passed and (run_id = $1 or download_id in (
            select download_id from store.fetches join store.downloads using (download_id)
            where fetches.run_id = $1 and status = 'quarantined'
        ))
        order by all
        """,
        [run.run_id],
    ).fetchall()
