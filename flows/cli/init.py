"""`highseason init`: make a project."""

import json
import re
import shutil
from argparse import Namespace
from collections.abc import Collection
from math import isclose
from pathlib import Path
from shlex import quote
from typing import Any

import pandas as pd

from flows.cli.sheet_arguments import sheet_options
from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.project import SETTINGS_FILE
from warehouse.sources.files import slug
from warehouse.spreadsheets.reader import read_counts

TEMPLATES = Path(__file__).parent / "templates"
TOTAL_TOLERANCE = 0.01  # a published total is often rounded apart from its parts
# Destinations. Every model is worth its time for a few, but takes hours for hundreds; a judgement.
MOST_FOR_ALL_MODELS = 12


def init(options: Namespace) -> None:
    folder: Path = options.folder
    if (folder / SETTINGS_FILE).exists():
        raise HighseasonError(f"{folder} is already a project; edit its {SETTINGS_FILE}")
    if options.file:
        settings = _settings_for_file(options)
        copy = _copy_into(folder, options.file)
        print(f"Add each month's counts to {copy}.")
    elif options.capacity or options.country:
        raise HighseasonError("--capacity and --country go with --from FILE")
    else:
        settings = (TEMPLATES / "cities.toml").read_text(encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
    (folder / SETTINGS_FILE).write_text(settings, encoding="utf-8")
    print(f"Wrote {folder / SETTINGS_FILE}. Next: highseason run --project {quote(str(folder))}")


def _settings_for_file(options: Namespace) -> str:
    reading = sheet_options(options)
    counts = read_counts(options.file, reading, clock.now().date()).dropna(subset="visitors")
    if counts.empty:
        raise HighseasonError(f"{options.file} holds no counts; check it with `highseason read`")
    countries = counts.groupby("destination").country.first()
    sections: dict[str, str] = {}
    for name, country in countries.items():
        key = base = slug(name)[:100] or "place"
        while key in sections:
            key = f"{base}_{len(sections)}" if key == base else f"{key}_"
        source = {"file": options.file.resolve().name, "series": name}
        entries = {
            "name": name if name != key else None,
            "country": options.country or country,
            "visitors": source | reading.model_dump(exclude_unset=True),
            "capacity": options.capacity and {f"per_{options.capacity_per}": options.capacity},
        }
        lines = [f"{entry} = {_toml(value)}" for entry, value in entries.items() if value]
        sections[key] = "\n".join([f"[destinations.{_toml_key(key)}]", *lines])
    template = (TEMPLATES / "from_file.toml").read_text(encoding="utf-8")
    header = template.replace("MODELS", "all" if len(sections) <= MOST_FOR_ALL_MODELS else "fast")
    group = [_total_group(counts, sections)] if len(sections) > 1 else []
    return "\n".join([header, "\n\n".join([*sections.values(), *group]), ""])


def _total_group(counts: pd.DataFrame, taken: Collection[str]) -> str:
    """Offer the places' total. It is left as a comment if the file seems to hold one already."""
    key = "total"
    while key in taken:
        key += "_all"
    lines = [f"[groups.{key}]", 'members = ["*"]']
    sums = counts.groupby("destination").visitors.sum()
    is_named = any(word == "total" for place in taken for word in place.split("_"))
    if is_named or (len(sums) > 2 and isclose(2 * sums.max(), sums.sum(), rel_tol=TOTAL_TOLERANCE)):
        warning = "One of these places seems to be a total. Leave it out of a group of the others."
        return "\n".join(f"# {line}" for line in (warning, *lines))
    return "\n".join(["# Their total, with a range of its own.", *lines])


def _copy_into(folder: Path, source: Path) -> Path:
    source = source.resolve()
    copy = folder / source.name
    if copy.resolve() == source:
        return copy
    if copy.exists() or folder.resolve().is_relative_to(source):
        raise HighseasonError(f"{source.name} cannot be copied to {copy}; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, copy)
    else:
        shutil.copy2(source, copy)  # with its date, which shows whether its last month had ended
    for path in (copy, *copy.rglob("*")):
        path.chmod(path.stat().st_mode | 0o200)
    return copy


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml_key(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _toml_key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else _toml(key)
