"""`highseason serve` and `run` as real processes, each project with its own Prefect server."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
import requests

from flows.lifecycle.status_file import Status, update_status
from tests.loopback import Answer, Loopback
from tests.projects import counts, highseason, make_project, published
from warehouse import clock

HIGHSEASON = Path(sys.executable).with_name("highseason")


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path, counts(f"{clock.now() - timedelta(days=45):%Y-%m}"))


@pytest.fixture
def start(project):
    started = []

    def start(*arguments, **variables):
        own = {name: v for name, v in os.environ.items() if not name.startswith("PREFECT_")}
        command = [HIGHSEASON, *arguments, "--project", project.folder]
        started.append(psutil.Popen(command, env=own | variables, stdout=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.terminate()
            process.wait(60)


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def end(process, how):
    """End it, and see that it leaves no process behind."""
    children = process.children(recursive=True)
    assert children
    process.send_signal(how)
    code = process.wait(60)
    for child in children:
        wait_until(lambda child=child: not is_alive(child))
    return code


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_serve_closes_a_killed_run_makes_up_the_month_and_stops_with_its_children(project, start):
    killed = start("run")
    wait_until(project.build_file.exists)
    end(killed, signal.SIGKILL)
    assert not project.published_file.exists()
    update_status(project, last_live_at=clock.now() - timedelta(days=70))

    with Loopback(lambda _: Answer()) as monitor:
        hooks = {f"HIGHSEASON_{n}_URL": f"{monitor.url}/{n}" for n in ("WEBHOOK", "HEARTBEAT")}
        serving = start("serve", "--port", "0", **hooks)
        wait_until(lambda: Status.of(project).last and not project.is_locked)
        assert start("run").wait(180) == 0

        def states():
            address = f"{project.serve_address.read_text()}/flow_runs/filter"
            only = {"flows": {"name": {"any_": ["highseason"]}}, "sort": "START_TIME_ASC"}
            return [run["state_name"] for run in requests.post(address, json=only).json()]

        assert states()[:4] == ["Crashed", "Clean", "Clean", "Scheduled"]
        assert start("serve", "--port", "0").wait(60) == 1
        assert end(serving, signal.SIGTERM) == 0
    alerts = [json.loads(asked.body)["event"] for asked in monitor.asked if asked.body]
    assert alerts == ["highseason.missed", "highseason.failed"]
    assert monitor.asked[0].path == "/HEARTBEAT"
    assert list(published(project, "from runs").verdict) == ["failed", "clean", "clean"]
    assert len(published(project, "select distinct run_id from forecast_history")) == 1


def test_runs_that_start_at_once_take_turns_and_add_no_duplicates(project, start, prefect):
    shared_server = {"PREFECT_API_URL": os.environ["PREFECT_API_URL"]}
    runs = [start("run", **shared_server) for _ in range(2)]
    assert [run.wait(300) for run in runs] == [0, 0]
    assert list(published(project, "from runs").verdict) == ["clean", "clean"]
    assert set(published(project, "from forecast_history").run_id) == {1}


def test_another_address_needs_a_password(project, monkeypatch, capsys):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.delenv("PREFECT_SERVER_API_AUTH_STRING", raising=False)
    assert highseason(project, "serve", "--host", "0.0.0.0") == 1
    assert "PREFECT_SERVER_API_AUTH_STRING" in capsys.readouterr().err
