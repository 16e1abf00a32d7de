"""What the ops team relies on: alerts, status, repairs, and publishing beside readers."""

import json
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime

import duckdb
import pytest

from tests.loopback import Answer, Loopback
from tests.projects import counts, highseason, make_project, published
from warehouse.settings.schedule import Schedule
from warehouse.store.database import MIGRATIONS, backup_names, open_store

pytestmark = pytest.mark.usefixtures("prefect")


@pytest.fixture
def project(tmp_path, today):
    today("2024-06-03")
    project = make_project(tmp_path, counts("2024-05"))
    assert highseason(project, "run") == 0
    return project


def next_month(project, today):
    today("2024-07-03")
    counts("2024-06").to_csv(project.folder / "counts.csv", index=False)


def origin(project):
    return published(project, "select strftime(max(origin), '%Y-%m') from forecasts").iloc[0, 0]


def last_artifact():
    from prefect.artifacts import Artifact

    return Artifact.get("summary").data


@contextmanager
def analyst(project, opening):
    """Another process, which keeps its connection until the block ends."""
    code = f"import duckdb, sys; path = sys.argv[1]; {opening}; print(flush=True); input()"
    command = [sys.executable, "-c", code, project.published_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield
        process.communicate(b"\n")


def test_a_run_publishes_beside_a_reader_and_a_writer_loses_nothing(project, today):
    next_month(project, today)
    with analyst(project, "held = duckdb.connect(path, read_only=True)"):
        assert highseason(project, "run") == 0
    assert origin(project) == "2024-06"
    assert not list(project.folder.glob("*set-aside*"))

    project.published_file.chmod(0o644)
    with analyst(project, "held = duckdb.connect(path); held.sql('create table mine as select 7')"):
        assert highseason(project, "run", "--stage", "publish") == 0
    [aside] = project.folder.glob("*set-aside*.duckdb")
    with duckdb.connect(aside) as kept:
        assert kept.sql("from mine").fetchall() == [(7,)]
    assert "mine" not in set(published(project, "show tables").name)


def test_rollback_retract_and_restore(project, today):
    next_month(project, today)
    assert highseason(project, "run") == 0
    assert highseason(project, "rollback") == 0
    assert origin(project) == "2024-05"
    assert "3 June 2024" in (project.reports / "latest.html").read_text()
    assert highseason(project, "rollback") == 1
    assert highseason(project, "status") == 1

    assert highseason(project, "retract", "lake") == 0
    assert highseason(project, "run") == 0
    assert origin(project) == "2024-05"
    withdrawn = published(
        project, "select distinct run_id from forecast_history where is_withdrawn"
    )
    assert list(withdrawn.run_id) == [2]

    project.store_file.write_bytes(b"damaged" * 9999)
    assert highseason(project, "run") == 1
    project.store_file.unlink()
    assert highseason(project, "run") == 1
    assert not project.store_file.exists()
    assert highseason(project, "restore", backup_names(project)[-1]) == 0
    assert highseason(project, "run") == 0
    assert list(published(project, "from runs").run_id) == [1, 2, 3, 4]
    assert set(published(project, "from forecast_history").run_id) == {1, 2, 3}


def test_a_renamed_destination_keeps_its_history(project, today):
    next_month(project, today)
    settings = project.settings_file.read_text().replace(".lake]", '.loch]\nrenamed_from = "lake"')
    project.settings_file.write_text(settings)
    assert highseason(project, "run") == 0
    assert list(published(project, "from track_record").destination) == ["loch"]


def test_trouble_is_a_state_an_artifact_an_alert_and_a_failing_status(
    project, today, monkeypatch, capsys
):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock
    from prefect.blocks.system import Secret

    assert last_artifact().startswith("# Clean")
    assert highseason(project, "status") == 0
    today("2024-07-05")
    assert highseason(project, "status") == 1
    assert "due on 2024-07-03 was missed" in capsys.readouterr().out

    with Loopback(lambda asked: Answer(status=500 if "beat" in asked.path else 200)) as server:
        monkeypatch.setenv("HIGHSEASON_WEBHOOK_URL", f"{server.url}/hook")
        blocks = {
            "highseason-heartbeat-url": Secret(value=f"{server.url}/beat/hush-hush"),
            "highseason-ops": CustomWebhookNotificationBlock(
                name="ops", url=f"{server.url}/block", json_data={"said": "{{body}}"}
            ),
        }
        for name, block in blocks.items():
            block.save(name)
        try:
            with project.settings_file.open("a") as settings:
                settings.write('trends = { file = "absent.csv" }\n')
            assert highseason(project, "run") == 0
            assert last_artifact().startswith("# Degraded")
            project.settings_file.write_text("not toml")
            from flows.monthly import monthly

            assert monthly(str(project.folder), return_state=True).is_failed()
        finally:
            for name, block in blocks.items():
                block.delete(name)
    assert [asked.path for asked in server.asked] == [
        "/hook",
        "/block",
        "/beat/hush-hush",
        "/hook",
        "/block",
    ]
    degraded, failed = (json.loads(server.asked[n].body) for n in (0, 3))
    assert (degraded["event"], failed["event"]) == ("highseason.degraded", "highseason.failed")
    assert "absent.csv" in degraded["message"]
    assert "not valid TOML" in json.loads(server.asked[4].body)["said"]
    said = "".join(capsys.readouterr())
    assert "Could not deliver to the heartbeat (500)" in said
    assert "hush-hush" not in said + last_artifact()
    assert highseason(project, "status") == 1


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path, capsys):
    project = make_project(tmp_path, counts("2024-05"))
    with open_store(project) as store:
        store.execute("update store.format set version = ?", [len(MIGRATIONS) + 1])
    before = project.store_file.read_bytes()
    assert highseason(project, "run") == 1
    assert "upgrade highseason" in capsys.readouterr().err
    assert project.store_file.read_bytes() == before


@pytest.mark.parametrize(
    ("moment", "due"),
    [
        ("2024-01-28T05:59", "2024-01-28"),
        ("2024-01-28T06:00", "2024-02-28"),
        ("2024-12-31", "2025-01-28"),
    ],
)
def test_the_next_due_date(moment, due):
    following = Schedule(day=28).next_after(datetime.fromisoformat(moment))
    assert following == datetime.fromisoformat(f"{due}T06:00")
