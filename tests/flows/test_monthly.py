"""Whole runs through Prefect, dbt and DuckDB, on made-up counts and two quick models."""

import re
from time import sleep

import numpy as np
import pandas as pd
import pytest

from flows.cli import main
from models.quantiles import COLUMNS
from tests.loopback import Answer, Loopback, closed_url
from tests.projects import QUICK_MODELS, counts, highseason, make_project, published
from tests.services import TOWN, WEB, Services, source_of
from tests.warehouse.test_eurostat import airport_cube
from warehouse.project import Project
from warehouse.store.database import open_store

pytestmark = pytest.mark.usefixtures("prefect")


def save(project, table):
    table.to_csv(project.folder / "counts.csv", index=False)


def test_ragged_destinations_get_their_promised_months_or_a_stated_refusal(tmp_path, today, capsys):
    today("2024-06-03")
    table = pd.concat(
        [
            counts("2024-05", ["prompt"]),
            counts("2023-09", ["late"]),
            counts("2024-05", ["new"], first_month="2023-09"),
            counts("2022-10", ["abandoned"]),
        ]
    )
    project = make_project(tmp_path, table, extra='cases = { file = "absent.csv" }')
    assert highseason(project, "run") == 0
    assert "late: its counts are 8 months behind" in capsys.readouterr().err

    spans = published(
        project,
        "select destination, strftime(min(month), '%Y-%m'), count(*), sum(is_nowcast), "
        "bool_and(is_short_history), bool_and(is_backtested) from forecasts group by 1 order by 1",
    )
    assert spans.to_numpy().tolist() == [
        ["late", "2023-10", 27, 8, False, False],
        ["new", "2024-06", 19, 0, True, False],
        ["prompt", "2024-06", 19, 0, False, True],
    ]
    [reason] = published(project, "from destinations where forecast_status = 'none'").reason
    assert "over 18 months old" in reason
    assert list(published(project, "from runs").verdict) == ["degraded"]
    troubles = "select destination, status from source_status where status != 'ok'"
    assert published(project, troubles).to_numpy().tolist() == [
        ["abandoned", "failed"],
        ["abandoned", "overdue"],
        ["late", "overdue"],
    ]


def test_run_and_forecast_agree(tmp_path):
    project = make_project(tmp_path, counts("2024-05", ["lake", "hill"]))
    assert highseason(project, "run", "--as-of", "2024-06-10") == 0
    files = [str(tmp_path / "counts.csv"), "--output", str(tmp_path / "out.csv")]
    assert main(["forecast", *files, "--horizon", "7", "--models", "seasonal_naive,smoother"]) == 0
    from_file = pd.read_csv(tmp_path / "out.csv")
    from_run = published(project, "from forecasts where horizon <= 7 order by destination, month")
    assert list(from_file.month) == list(from_run.month.dt.strftime("%Y-%m"))
    np.testing.assert_allclose(from_file[COLUMNS], from_run[COLUMNS], rtol=1e-12)


def test_a_collapse_blocks_only_its_destination_until_it_is_accepted(tmp_path, today, capsys):
    today("2020-04-03")
    project = make_project(tmp_path, counts("2020-03", ["lake", "hill"], "2015-01"))
    assert highseason(project, "run") == 0
    before = published(project, "from forecasts where destination = 'lake'")

    today("2020-05-03")
    table = counts("2020-04", ["lake", "hill"], "2015-01")
    table.loc[(table.destination == "lake") & (table.month == "2020-04"), "visitors"] = 120
    save(project, table)
    capsys.readouterr()
    assert highseason(project, "run") == 0
    stale = published(project, "from forecasts where is_stale")
    pd.testing.assert_frame_equal(stale[["month", *COLUMNS]], before[["month", *COLUMNS]])
    [detail] = published(project, "from quality_checks where not is_passed").detail
    assert "2020-04 = 120" in detail

    call = re.search("`highseason (accept .*?)`", "".join(capsys.readouterr()))[1]
    assert highseason(project, *call.split(), "--note", "lockdown") == 0
    assert highseason(project, "run") == 0
    assert set(published(project, "from forecasts").origin) == {pd.Timestamp("2020-04")}
    assert list(published(project, "from runs").verdict) == ["clean", "degraded", "clean"]
    accepted = published(project, "from quality_checks where not is_passed")
    assert list(accepted.acceptance_note) == ["lockdown"]
    unchanged = published(project, "from model_runs where destination = 'hill' and run_id = 3")
    assert unchanged.fits.sum() == 0


def test_replays_build_a_track_record_and_never_displace_a_later_forecast(tmp_path, today):
    today("2024-06-03")
    table = counts("2024-05")
    project = make_project(tmp_path, table)
    for as_of in ("2024-02-03", "2023-12-03"):
        assert highseason(project, "run", "--as-of", as_of) == 0
    assert set(published(project, "from forecasts").run_id) == {1}
    scored = published(project, "from track_record order by month")
    assert list(scored.actual) == list(table.set_index("month").visitors["2023-12":"2024-01"])
    assert list(scored.error) == list(scored.forecast - scored.actual)

    assert highseason(project, "run") == 0
    live = published(project, "from forecasts")
    assert highseason(project, "run", "--as-of", "2024-04-03") == 0
    pd.testing.assert_frame_equal(published(project, "from forecasts"), live)
    assert published(project, "from track_record").empty
    history = published(
        project, "select distinct run_id, is_replay from forecast_history order by 1"
    )
    assert list(history.is_replay) == [True, True, False, True]


def test_a_failing_dbt_test_is_named_and_the_last_publication_stays(tmp_path, today, capsys):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"))
    assert highseason(project, "run") == 0
    before = project.published_file.read_bytes()
    with open_store(project) as store:
        store.execute("update store.observations set value = -1 where month = '2020-01-01'")
    assert highseason(project, "run") == 1
    assert "counts_are_not_negative" in capsys.readouterr().err
    assert project.published_file.read_bytes() == before


def test_failing_services_leave_their_last_good_downloads_in_use(tmp_path, today):
    services, broken = Services(pd.Period("2024-04", "M")), {}
    with Loopback(lambda asked: broken.get(source_of(asked)) or services(asked)) as web:
        settings = f"{QUICK_MODELS}{WEB}longest_wait = 0.01\n{TOWN.format(key='town', url=web.url)}"
        (tmp_path / "highseason.toml").write_text(settings)
        project = Project(tmp_path)
        today("2024-05-03")
        assert highseason(project, "run") == 0
        good = published(project, "from signals where feature like 'trends:%' order by all")

        today("2024-06-03")
        services.last_month += 1
        broken["trends"] = Answer("slow down", 429)
        assert highseason(project, "run") == 0
        kept = published(project, "from signals where feature like 'trends:%' order by all")
        pd.testing.assert_frame_equal(kept, good)

        broken["eurostat"] = Answer(airport_cube({("TOTAL", "FR_LFPG", "2024-05"): 5000}))
        assert highseason(project, "run") == 1
    assert list(published(project, "from runs").verdict) == ["clean", "degraded", "failed"]
    assert published(project, "from visitors").visitors.count() == len(services.series("visitors"))
    assert published(project, "from forecasts").is_stale.all()


def test_the_stages_run_alone_add_up_to_one_run(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"))
    for stage in ("ingest", "build", "train"):
        assert highseason(project, "run", "--stage", stage) == 0
    assert not project.published_file.exists()
    assert highseason(project, "run", "--stage", "publish") == 0
    assert list(published(project, "from runs").verdict) == ["clean"]
    assert len(published(project, "from forecasts")) == 19


def test_with_the_network_down_the_first_project_names_the_source(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    text = Project(tmp_path).settings_file.read_text()
    for key in ("airports", "keywords"):
        text = text.replace(f"{{ {key}", f'{{ url = "{closed_url()}", {key}')
    Project(tmp_path).settings_file.write_text(text.replace("{}", f'{{ url = "{closed_url()}" }}'))
    assert highseason(Project(tmp_path), "run") == 1
    assert "could not reach Eurostat" in capsys.readouterr().err.splitlines()[-1]


def test_a_dask_cluster_gives_the_local_forecasts_even_if_a_worker_is_killed(tmp_path, today):
    distributed = pytest.importorskip("distributed")
    today("2024-06-03")
    table = counts("2024-05", ["lake", "hill"])
    local = make_project(tmp_path / "local", table)
    assert highseason(local, "run") == 0

    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **shape) as cluster:
        killed = []

        class Killer(distributed.SchedulerPlugin):
            def transition(self, key, start, finish, *args, **details):
                if finish == "memory" and not killed:
                    killed.append(cluster.workers[0].process.process)
                    killed[0].kill()
                    sleep(0.1)

        cluster.scheduler.add_plugin(Killer())
        compute = f'[compute]\ndask_scheduler = "{cluster.scheduler_address}"\n'
        remote = make_project(tmp_path / "remote", table, QUICK_MODELS + compute)
        assert highseason(remote, "run") == 0
    assert killed
    pd.testing.assert_frame_equal(*(published(p, "from forecasts") for p in (local, remote)))
