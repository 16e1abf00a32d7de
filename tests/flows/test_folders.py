"""Neither a project's path nor the folder that a command starts in affects a run."""

import subprocess
from datetime import timedelta

import pytest

from flows.cli import main
from flows.lifecycle.status_file import Status
from tests.processes import BIN, user_environment, wait_until
from tests.projects import counts, make_project, published
from warehouse import clock

# Each mark means something in a URL, SQL, Jinja, YAML, a glob or a template.
AWKWARD = 'parks #2; 100%25 d\'été "a" {{ b }} [c]* $d: &e'


def test_serve_runs_an_awkwardly_named_project_from_a_folder_of_other_code(tmp_path):
    for package in ("models", "flows", "warehouse", "prefect", "joblib", "numpy", "random"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise SystemExit('the wrong package')")
    project = make_project(tmp_path / AWKWARD, counts(f"{clock.now() - timedelta(days=45):%Y-%m}"))
    before = set(tmp_path.iterdir())
    place = {"cwd": tmp_path, "env": user_environment()}

    command = [BIN / "highseason", "serve", "--port", "0", "--project", AWKWARD]
    with subprocess.Popen(command, **place) as serving:
        try:
            wait_until(lambda: Status.of(project).last or serving.poll() is not None)
            wait_until(lambda: not project.is_locked)
        finally:
            serving.terminate()
    assert Status.of(project).last.verdict == "clean", Status.of(project).last.text

    # A replay has fits of its own to make, so it starts workers from this folder.
    past = f"{clock.now() - timedelta(days=200):%Y-%m}"
    subprocess.run([BIN / "highseason", "run", "--as-of", past, "--project", AWKWARD], **place)
    assert list(published(project, "from runs").verdict) == ["clean", "clean"]
    assert (project.private / "prefect" / "prefect.db").exists()
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("name", ["why?", "a\\b"])
def test_a_path_that_duckdb_cannot_write_to_is_refused_with_the_remedy(tmp_path, capsys, name):
    assert main(["demo", str(tmp_path / name)]) == 1
    assert "rename or move" in capsys.readouterr().err
