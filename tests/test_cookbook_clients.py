"""The cookbook's pandas, R and dbt examples run as written, on the demo's publication."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.documents import examples

PAGE = "docs/cookbook.md"


@pytest.fixture
def run(demo, tmp_path):
    shutil.copy(demo.published_file, tmp_path)

    def output_of(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output_of


def test_pandas(run):
    [(_, code)] = examples(PAGE, "python")
    assert "simulated_region" in run(sys.executable, "-c", code)


def test_r(run):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(duckdb)"]):
        pytest.skip("needs R with its duckdb package")
    [(_, code)] = examples(PAGE, "r")
    assert "simulated_region" in run("Rscript", "-e", code)


def test_an_analysts_own_dbt_project(run, tmp_path):
    (tmp_path / "models").mkdir()
    for heading, block in (*examples(PAGE, "yaml"), *examples(PAGE, "sql")):
        if "dbt" in heading:
            (tmp_path / re.match(r"\S+ (.*)", block)[1]).write_text(block)
    run(Path(sys.executable).with_name("dbt"), "build")
    with duckdb.connect(tmp_path / "board.duckdb") as board:
        assert board.sql("select key from shortfalls").fetchall() == [("simulated_region",)]
