"""Every package that the code imports is declared in pyproject.toml, and pinned."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.documents import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
PRODUCT = PROJECT["dependencies"] + EXTRAS["dask"]
OURS = {"flows", "warehouse", "models", "tests", "benchmarks", "docs", "install"}


def imports(path):
    """Yield the dotted name of everything that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def undeclared(paths, requirements):
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = packages_distributions()
    imported = {name.partition(".")[0] for path in paths for name in imports(path)}
    return {
        module
        for module in imported - OURS - sys.stdlib_module_names
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [])))
    }


@pytest.mark.parametrize(
    ("folders", "requirements"),
    [("flows warehouse models", PRODUCT), ("tests benchmarks docs", PRODUCT + EXTRAS["dev"])],
    ids=["product", "development"],
)
def test_every_imported_package_is_declared(folders, requirements):
    paths = [path for folder in folders.split() for path in (ROOT / folder).rglob("*.py")]
    ours = [path for path in paths if not path.stem.endswith("_peer")]  # those run in .venv-peers
    assert undeclared(ours, requirements) == set()


def test_a_package_that_only_came_with_another_is_found(tmp_path):
    (source := tmp_path / "source.py").write_text("def f():\n    import pandas, pytz")
    assert undeclared([source], ["pandas"]) == {"pytz"}


def test_every_requirement_has_a_pin_that_meets_it_and_no_pin_has_an_address():
    pins = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines()]
    assert not any(pin.url for pin in pins)
    for required in map(Requirement, PRODUCT + EXTRAS["dev"]):
        own = [pin for pin in pins if pin.name == canonicalize_name(required.name)]
        assert own, f"{required.name} is not pinned; run `make constraints`"
        assert all(exact.version in required.specifier for pin in own for exact in pin.specifier)
