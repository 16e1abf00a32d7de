"""`highseason forecast` and `highseason backtest`: a spreadsheet's forecasts, with no project."""

import shlex
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from flows.cli.forecast_arguments import DECLARATIONS
from flows.cli.sheet_arguments import sheet_options
from flows.console import grouped, say
from flows.forecasting import file_backtest
from flows.forecasting.from_file import FileFit, archive_of
from flows.forecasting.model_names import model_names
from models.backtest.forecast_rows import ENSEMBLE
from models.backtest.plan import make_plans
from models.explain.notes import notes_on
from models.history.archive import Archive
from models.history.snapshot import Profile
from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.export import save_table
from warehouse.quality.download_checks import complaints
from warehouse.quality.measurements import NewDownload
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts, read_signals
from warehouse.toml_table import nearest


def forecast(options: Namespace) -> None:
    names = model_names(options.models)
    counts, archive = _read(options)
    fit = FileFit.live_only(archive, options.horizon, names)
    notes = [*fit.absences, *_failed_checks(counts, archive)]
    for trial in fit.live:
        key = trial.history.profile.key
        spell = partial(_as_option, key if len(archive.profiles) > 1 else None)
        notes += [(key, n.note) for n in notes_on(trial.history, fit.combinations[trial], spell)]
    for line in grouped(notes, most=None):
        say(f"Note: {line}")
    _save(options.output, fit.forecasts(options.horizon))


def backtest(options: Namespace) -> None:
    names = model_names([*options.models.split(","), file_backtest.NAIVE])
    counts, archive = _read(options)
    horizon, horizons = options.horizon, dict.fromkeys(archive.profiles, 0)
    plans = make_plans(archive, horizons, "full", tested=(horizon, options.origins))
    fit = FileFit.of(plans, names)
    rows = file_backtest.backtest_rows(fit, counts, horizon, options.origins)
    untested = [
        (key, "its counts are too short to test") for key in horizons.keys() - set(rows.destination)
    ]
    for line in grouped([*fit.absences, *sorted(untested)], most=None):
        say(f"Note: {line}")
    scores = file_backtest.scores_by_model(rows)
    print(file_backtest.verdict(rows, scores.loc[ENSEMBLE], horizon), end="\n\n")
    headings = {
        "typical_error": "error, %",
        "naive_error": "naive's, %",
        "mape": "MAPE",
        "mase": "MASE",
        "quantile_loss": "quantile loss",
        "within_80": "in 80% range, %",
        "months": "months",
    }
    shown = scores[list(headings)].round(1).assign(**scores[["mase", "quantile_loss"]].round(3))
    print(shown.rename(columns=headings).rename_axis(None).to_string(na_rep="-"))
    if options.output:
        _save(options.output, rows)


def _read(options: Namespace) -> tuple[pd.DataFrame, Archive]:
    if options.output:
        _check_output(options.output, [options.file, options.signals])
    today = clock.now().date()
    rows = read_counts(options.file, sheet_options(options), today)
    counts = rows.dropna(subset="visitors")
    if counts.empty:
        raise HighseasonError("the file holds no counts; see how it is read with `highseason read`")
    for name in sorted(set(rows.destination) - set(counts.destination)):
        say(f"{name}: no forecast, as it has no counts")
    signals = read_signals(options.signals, SheetOptions(), today) if options.signals else None
    return counts, archive_of(counts, signals, _profiles(counts, options))


def _profiles(counts: pd.DataFrame, options: Namespace) -> dict[str, Profile]:
    countries = counts.groupby("destination").country.first()
    profiles = {key: Profile(key, key, options.country or c) for key, c in countries.items()}
    for option, field in DECLARATIONS.items():
        for name, values in getattr(options, option):
            for named in (name, *(values if option == "like" else ())):
                if named is not None and named not in profiles:
                    raise HighseasonError(
                        f"--{option.replace('_', '-')}: the file has no {named!r}; "
                        f"did you mean {nearest(named, profiles)!r}?"
                    )
            for key in [name] if name else list(profiles):
                if option == "like":
                    [value] = values
                else:
                    given = values if option == "holidays_of" else map(pd.Period, values)
                    value = (*getattr(profiles[key], field), *given)
                profiles[key] = replace(profiles[key], **{field: value})
    return profiles


def _as_option(key: str | None, setting: str, months: str) -> str:
    return f"`--{setting.replace('_', '-')} {shlex.quote(f'{key}={months}' if key else months)}`"


def _failed_checks(counts: pd.DataFrame, archive: Archive) -> list[tuple[str, str]]:
    """What would quarantine these counts in a project. Here they are forecast all the same."""
    downloads = {}
    for key, rows in counts.groupby("destination"):
        values, profile = rows.set_index("month").visitors, archive.profiles[key]
        explained = [
            *profile.closed,
            *profile.disrupted,
            *profile.undisrupted,
            *rows.month[rows.is_closed],
        ]
        downloads[key] = NewDownload(
            "visitors", values, values[:0], archive.today, closed=frozenset(explained)
        )
    found = complaints(list(downloads.values()))
    return [
        (key, f"{text}; check them")
        for key, texts in zip(downloads, found, strict=True)
        for text in texts
    ]


def _save(path: Path, table: pd.DataFrame) -> None:
    if path.suffix.lower() != ".parquet":
        months = [column for column in ("origin", "month") if column in table]
        table = table.assign(**{column: table[column].dt.strftime("%Y-%m") for column in months})
    save_table(path, table)
    say(f"Wrote {len(table):,} rows to {path}")


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    """Before the work, not after it."""
    if output.resolve() in [path.resolve() for path in inputs if path]:
        raise HighseasonError(f"--output would overwrite the input {output}; name another file")
    if output.is_dir() or not output.parent.is_dir():
        raise HighseasonError(f"--output {output} must be a file in a folder that exists")
    if output.suffix.lower() in (".xls", ".ods"):
        raise HighseasonError(f"--output {output} must end in .csv, .parquet or .xlsx")
