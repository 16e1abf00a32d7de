from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import settings

import flows  # noqa: F401  (turns telemetry off before any library is imported)
from warehouse import clock

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and recorded replies, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared, which is not distributed")
    return folder


@pytest.fixture(scope="session")
def prefect(tmp_path_factory):
    """One Prefect server for all tests. Commands started as processes report to it too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        patch.delenv("PREFECT_API_URL", raising=False)
        from prefect.settings import PREFECT_API_URL
        from prefect.testing.utilities import prefect_test_harness

        with prefect_test_harness(server_startup_timeout=120):
            patch.setenv("PREFECT_API_URL", PREFECT_API_URL.value())
            yield


@pytest.fixture(scope="session")
def demo(prefect, tmp_path_factory):
    """The demo after one run of every model. Tests must not change it."""
    from flows.cli import main
    from warehouse.project import Project

    folder = tmp_path_factory.mktemp("demo") / "Démo d'été"
    assert main(["demo", str(folder)]) == 0
    return Project(folder)


@pytest.fixture
def today(monkeypatch):
    """Set the clock: today("2024-06-03"). It goes on ticking from noon of that day."""

    def travel(day):
        offset = datetime.fromisoformat(f"{day}T12:00") - datetime.now()
        monkeypatch.setattr(clock, "now", lambda: datetime.now() + offset)

    return travel
