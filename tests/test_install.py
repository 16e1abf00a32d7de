"""install.py on made-up machines, whose programs are scripts that record how they were called."""

import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

import install
from tests.documents import ROOT


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Start from a machine with only Python 3.14. `program(path, script)` adds to it."""

    def add(path, script=""):
        file = tmp_path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#!/bin/sh\necho "{file.name} $*" >> "{tmp_path}/calls"\n{script}\n')
        file.chmod(0o755)
        return str(file)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path / "pyenv"))
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    monkeypatch.setattr(sys, "executable", add("bin/python3", "echo 3.14"))
    monkeypatch.setattr(sys, "argv", ["install.py"])
    monkeypatch.setattr(sys, "platform", "linux")
    install.CONSTRAINTS.write_text("uv==1.0\n")
    fake_uv(add)
    return add


def fake_uv(program, failing="nothing"):
    cases = f'--version) echo uv 1.0;; {failing}) exit 1;; "python find"*) echo /fetched/python;;'
    program(install.UV, f'case "$*" in {cases} esac')


def calls(start):
    lines = install.CONSTRAINTS.with_name("calls").read_text().splitlines()
    return [line for line in lines if line.startswith(start)]


def interpreter_used():
    install.main()
    [made] = calls("uv venv")
    return made.split()[-2]


def test_it_supports_the_versions_that_the_package_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = SpecifierSet(project["requires-python"]).filter(f"3.{n}" for n in range(30))
    assert sorted(install.SUPPORTED) == list(allowed)


def test_it_is_written_for_python_3_10():
    check = ["check", "--no-cache", "--target-version", "py310", "--select", "F", "install.py"]
    assert subprocess.run([sys.executable, "-m", "ruff", *check], cwd=ROOT).returncode == 0


def test_the_preferred_version_is_found_behind_a_shim_that_does_not_run(program):
    program("bin/python3.13", "echo 3.13")
    program("bin/python3.11", "exit 127")
    hidden = program("pyenv/versions/3.11.9/bin/python3.11", "echo 3.11")
    assert interpreter_used() == hidden


def test_any_supported_version_is_used_before_one_is_downloaded(program):
    installed = program("bin/python3.13", "echo 3.13")
    assert interpreter_used() == installed


@pytest.mark.parametrize(("version", "used"), [("3.13", "mine"), ("3.15", "python3.11")])
def test_a_chosen_interpreter_is_used_if_it_is_supported(program, version, used):
    program("bin/python3.11", "echo 3.11")
    sys.argv += ["--python", program("bin/mine", f"echo {version}")]
    assert interpreter_used().endswith(used)


def test_with_no_supported_version_uv_fetches_one(program):
    assert interpreter_used() == "/fetched/python"


@pytest.mark.parametrize("client", install.CONDA_CLIENTS)
def test_where_uv_cannot_fetch_one_conda_does(program, client):
    fake_uv(program, failing='"python install"*')
    program(f"bin/{client}")
    assert interpreter_used().endswith(".tools/python/bin/python")
    assert calls(client)[0].endswith("--channel=conda-forge python=3.11")


def test_where_nothing_can_fetch_one_the_error_says_what_to_install(program):
    fake_uv(program, failing='"python install"*')
    with pytest.raises(SystemExit, match=r"install Python 3\.11 or"):
        install.main()


@pytest.mark.parametrize(("version", "is_rebuilt"), [("3.12", False), ("3.14", True)])
def test_an_environment_is_kept_only_if_its_python_is_supported(program, version, is_rebuilt):
    program(".venv/bin/python", f"echo {version}")
    install.main()
    assert bool(calls("uv venv")) == is_rebuilt


@pytest.mark.parametrize(
    ("failing", "tried", "warns"),
    [
        ("nothing", ["--no-index"], False),
        ("*--no-index*", ["--no-index", "--torch-backend=cpu"], False),
        ("*--no-deps*", ["--no-index", "--torch-backend=cpu"], True),
    ],
)
def test_with_no_gpu_torch_s_cpu_build_is_tried_first(program, capsys, failing, tried, warns):
    fake_uv(program, failing)
    install.main()
    *torch, everything = calls("uv pip install")
    assert [call.split()[-2] for call in torch] == tried
    assert "--editable" in everything
    assert ("3 GB" in capsys.readouterr().err) == warns


def test_with_a_gpu_the_registry_s_torch_is_taken(program):
    program("bin/nvidia-smi")
    install.main()
    [everything] = calls("uv pip install")
    assert "--editable" in everything
