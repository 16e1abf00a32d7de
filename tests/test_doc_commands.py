"""Every command in the docs' shell blocks, the README and the demo's last lines runs as typed.

A new block is found and run with no change here, in a copy of the demo that holds a visits.xlsx.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path

import pytest

from flows.cli.demo import next_commands
from tests.documents import ROOT, examples
from tests.processes import user_environment, wait_until
from tests.projects import counts, highseason, make_project
from warehouse import clock

# By a command's first words: the script that runs it instead, and why a test cannot.
RUN_ELSEWHERE = {
    "make demo": (".ci/run", "it installs from the registries"),
    "make test": (".ci/run", "it would run itself"),
    "make lint": (".ci/run", "it checks the checkout, not a project"),
    "uv tool install": (".ci/check-git-install", "it installs from the registries"),
}
EXCUSED = {".ci/run": "it is what runs these tests"}  # by a command's first words, the reason

# Commands that go on until they are stopped, and what each says once it is ready.
SERVICES = {
    "highseason serve": "The next scheduled run",
    "prefect worker start": "started!",
    "dask scheduler": "Scheduler at",
    "dask worker": "Registered to",
}
SLOW = re.compile(r"\b(highseason (run|serve|demo|forecast)|prefect|dask)\b")
NOT_SHELL = {"toml", "sql", "python", "r", "ini", "text", "math", "yaml", "json", "csv", "mermaid"}
PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/*.md"))]


def commands_in(block):
    lines = (line.strip() for line in block.replace("\\\n", "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def documented():
    """Yield each page, heading and list of commands."""
    for page in PAGES:
        for heading, block in examples(page, "sh"):
            yield page, heading, commands_in(block)
    for command in re.findall(r"`(highseason \w+ [^`]+)`", (ROOT / "README.md").read_text()):
        yield "README.md", "in the text", [command]


def cases():
    for page, heading, commands in documented():
        if ours := [c for c in commands if not c.startswith((*RUN_ELSEWHERE, *EXCUSED))]:
            marks = [pytest.mark.slow_docs] if any(map(SLOW.search, ours)) else []
            yield pytest.param(page, ours, id=f"{page}: {heading}", marks=marks)


class Shell(ExitStack):
    """Runs commands one after another, keeping their exports, and stops its services on exit."""

    def __init__(self, folder, **variables):
        super().__init__()
        self.folder, self.environment = folder, user_environment() | variables

    def run(self, command):
        log, saved = self.folder.with_name(f"{hash(command)}.log"), self.folder.with_name("env")
        ready = next((said for name, said in SERVICES.items() if name in command), None)
        with log.open("w") as output:
            process = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", f'{command}\nenv -0 > "$0"', saved],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.callback(stop, process)
        if ready:
            wait_until(lambda: ready in log.read_text() or process.poll() is not None)
            assert process.poll() is None, f"{command}\n{log.read_text()}"
        else:
            assert process.wait(900) == 0, f"{command}\n{log.read_text()}"
            self.environment = dict(e.split("=", 1) for e in saved.read_text().split("\0") if e)
        return log.read_text()


def stop(process):
    """Press Ctrl-C, and kill whatever outlasts it."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def recent_counts(months_ago, name):
    return counts(f"{clock.now() - timedelta(days=31 * months_ago):%Y-%m}", [name], "2021-01")


@pytest.fixture(scope="module")
def paris(prefect, tmp_path_factory):
    """A project that has published twice, as the runbook's has."""
    folder = tmp_path_factory.mktemp("paris")
    for months_ago in (2, 1):
        project = make_project(folder, recent_counts(months_ago, "paris"))
        assert highseason(project, "run") == 0
    return project


@pytest.mark.parametrize(("page", "commands"), list(cases()))
def test_the_commands_run_as_typed(page, commands, request, prefect, tmp_path):
    project = request.getfixturevalue("paris" if page == "docs/runbook.md" else "demo")
    folder = shutil.copytree(project.folder, tmp_path / "here")
    recent_counts(1, "lake").to_excel(folder / "visits.xlsx", index=False)
    (folder / ".venv").symlink_to(sys.prefix)
    shutil.copy(ROOT / "prefect.yaml", folder)
    variables = {"SCHEDULER": "127.0.0.1"}
    if any(command.startswith("prefect") for command in commands):
        variables |= {name: os.environ[name] for name in ("PREFECT_API_URL", "PREFECT_HOME")}
    with Shell(folder, **variables) as shell:
        for command in commands:
            assert "Traceback" not in shell.run(command)


@pytest.mark.parametrize(
    "is_slow", [False, pytest.param(True, marks=pytest.mark.slow_docs)], ids=["quick", "slow"]
)
def test_the_demo_s_last_lines_run_with_no_environment_activated(
    demo, tmp_path, monkeypatch, is_slow
):
    folder = shutil.copytree(demo.folder, tmp_path / "here" / "ma démo").parent
    monkeypatch.setenv("PATH", os.defpath)
    commands = [c for c in next_commands(Path("ma démo")) if bool(SLOW.search(c)) == is_slow]
    with Shell(folder, PATH=os.defpath) as shell:
        said = "".join(map(shell.run, commands))
    assert ("The Prefect UI is at" if is_slow else "simulated_cave") in said


def test_every_excuse_is_needed_and_true():
    commands = [command for *_, block in documented() for command in block]
    for start in (*RUN_ELSEWHERE, *EXCUSED):
        assert any(command.startswith(start) for command in commands), start
    for start, (script, _) in RUN_ELSEWHERE.items():
        assert start in (ROOT / script).read_text()


@pytest.mark.parametrize("page", PAGES)
def test_no_shell_block_goes_unseen_under_another_label(page):
    labels = re.findall(r"^ *```(.*)", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE)
    assert set(labels[::2]) <= {"sh", *NOT_SHELL}
