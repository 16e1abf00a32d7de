from pathlib import Path

import pytest
from hypothesis import settings

import flows  # noqa: F401  (turns telemetry off before any library is imported)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and recorded replies, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared, which is not distributed")
    return folder
