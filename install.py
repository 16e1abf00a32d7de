"""Install highseason into .venv, for `make`. It runs on Python 3.10 or later, with no packages.

It finds or fetches a Python that the libraries support, and prefers PyTorch's CPU build.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# Those of `requires-python`, in order of preference. CI runs the first.
SUPPORTED = ("3.11", "3.12", "3.13")
VENV = Path(".venv")
TOOLS = Path(".tools")  # uv, and a Python if one has to be fetched
UV = TOOLS / "uv" / "bin" / "uv"
CONSTRAINTS = Path("constraints.txt")
CONDA_CLIENTS = ("micromamba", "mamba", "conda")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", help="build .venv on this interpreter")
    chosen = parser.parse_args().python
    if chosen and version_of(chosen) not in SUPPORTED:
        say(f"{chosen} is not Python {' or '.join(SUPPORTED)}, so another will be used")
        chosen = None
    install_uv()
    current = version_of(VENV / "bin" / "python")
    if current not in SUPPORTED or (chosen and version_of(chosen) != current):
        run(UV, "venv", "--clear", "--python", chosen or find_python() or fetch_python(), VENV)
    # uv ignores pip's settings, and this is where a CPU build of torch may lie.
    wheels = [f"--find-links={place}" for place in os.environ.get("PIP_FIND_LINKS", "").split()]
    pip_install = [UV, "pip", "install", "--python", VENV, "--constraint", CONSTRAINTS, *wheels]
    if sys.platform == "linux" and not succeeds("nvidia-smi"):  # elsewhere, torch has no CUDA
        install_cpu_torch(pip_install)
    run(*pip_install, "--compile-bytecode", "--editable", ".[dev,dask]")


def install_uv() -> None:
    """Install the pinned uv in an environment of its own, so that it can replace .venv."""
    [pin] = re.findall(r"^uv==\S+", CONSTRAINTS.read_text(encoding="utf-8"), re.MULTILINE)
    if output_of(UV, "--version").split()[:2] == pin.split("=="):
        return
    home = UV.parents[1]
    if succeeds(sys.executable, "-m", "venv", "--clear", home):
        run(home / "bin" / "python", "-m", "pip", "install", "--quiet", pin)
    elif succeeds(sys.executable, "-m", "pip", "--version"):
        run(sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", home, pin)
    else:
        sys.exit("error: this Python has neither venv nor pip; on Debian, install python3-venv")


def find_python() -> str | None:
    """Return the most preferred of the supported interpreters on this machine, if any."""
    found = [(version_of(python), python) for python in installed_pythons()]
    return next((python for wanted in SUPPORTED for has, python in found if has == wanted), None)


def installed_pythons() -> Iterator[str]:
    yield sys.executable
    folders = [Path(folder) for folder in os.get_exec_path()]
    # A pyenv shim runs only the selected version, so look behind the shims too.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders += [*sorted(pyenv.glob("versions/*/bin")), TOOLS.absolute() / "python" / "bin"]
    for folder in folders:
        yield from filter(None, (shutil.which(f"python{v}", path=folder) for v in SUPPORTED))


def fetch_python() -> str:
    """Download the preferred Python with uv or, failing that, from conda-forge."""
    version = SUPPORTED[0]
    say(f"Fetching Python {version}, since the libraries support none that is installed")
    if succeeds(UV, "python", "install", "--no-bin", version):
        return output_of(UV, "python", "find", "--managed-python", "--system", version)
    home = TOOLS.absolute() / "python"
    create = ["create", "--yes", "--prefix", home, "--override-channels", "--channel=conda-forge"]
    if any(succeeds(client, *create, f"python={version}") for client in CONDA_CLIENTS):
        return str(home / "bin" / "python")
    sys.exit(
        f"error: neither uv nor conda could download Python {version}; install Python "
        f"{' or '.join(SUPPORTED)}, and run make again"
    )


def install_cpu_torch(pip_install: list[object]) -> None:
    """Install torch alone, from local wheels or PyTorch's CPU index. Later installs keep it."""
    sources = ("--no-index", "--torch-backend=cpu")
    if not any(succeeds(*pip_install, "--no-deps", source, "torch") for source in sources):
        say(
            "PyTorch's CPU build cannot be reached, so its CUDA build is used: about 3 GB more. "
            "To avoid that, set PIP_FIND_LINKS to a folder that holds the CPU wheel."
        )


def version_of(python: str | Path) -> str:
    """Return a version such as "3.11", or "" if the interpreter does not run."""
    return output_of(python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])")


def attempt(*command: object) -> str | None:
    """Run a command quietly. Return its output, or None if it is missing or fails."""
    try:
        words = list(map(str, command))
        return subprocess.check_output(words, stderr=subprocess.DEVNULL, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def output_of(*command: object) -> str:
    return attempt(*command) or ""


def succeeds(*command: object) -> bool:
    return attempt(*command) is not None


def run(*command: object) -> None:
    if code := subprocess.call(list(map(str, command))):
        sys.exit(code)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
