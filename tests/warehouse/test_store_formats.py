"""A store of every format that was ever released still opens, whole."""

from pathlib import Path

import duckdb
import pytest

from tests.projects import counts, highseason, make_project, published
from warehouse.store.database import MIGRATIONS, one, open_store

DUMPS = Path(__file__).parent / "store_dumps"


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_an_old_store_opens_and_its_history_is_published_again(version, tmp_path, prefect, today):
    project = make_project(tmp_path, counts("2024-06", first_month="2024-01"))
    project.private.mkdir()
    with duckdb.connect(project.store_file) as store:
        store.execute((DUMPS / f"format_{version}.sql").read_text())
        old = store.sql("select month, forecast from store.forecasts order by month").df()
    with open_store(project) as store:
        assert one(store, "select version from store.format") == len(MIGRATIONS)
        old_total = one(store, "select forecast from store.period_forecasts where year = 2024")

    today("2024-07-03")
    assert highseason(project, "run") == 0
    kept = published(project, "from forecast_history where run_id = 1 order by month")
    assert len(kept) == 19
    assert kept[["month", "forecast"]].equals(old)
    assert list(published(project, "from track_record").month.astype(str)) == ["2024-06-01"]
    causes = published(project, "from revisions where year = 2024").set_index("cause").change
    total = published(project, "from annual_forecasts where year = 2024").forecast.item()
    assert (causes.sum(), causes.revised_counts) == pytest.approx((total - old_total, 0))


def test_a_failing_migration_leaves_the_store_as_it_was(tmp_path, monkeypatch):
    project = make_project(tmp_path, counts("2024-06"))
    with open_store(project):
        pass
    broken = tmp_path / "next.sql"
    broken.write_text("drop table store.downloads; select no_such_column;")
    monkeypatch.setattr("warehouse.store.database.MIGRATIONS", [*MIGRATIONS, broken])
    with pytest.raises(duckdb.Error), open_store(project):
        pass
    monkeypatch.undo()
    with open_store(project) as store:
        assert one(store, "select count(*) from store.downloads") == 0
    assert len(list((project.private / "backups").iterdir())) == 1
