"""`forecast` and `backtest`, as users type them. All files are made up."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from flows.cli import main
from tests.projects import counts

CHEAP = ["--models", "structural,state_space"]


def run(tmp_path, table, command, *options, output="out.csv"):
    table.to_csv(tmp_path / "in.csv", index=False)
    files = [tmp_path / "in.csv", "--output", tmp_path / output]
    return main([command, *map(str, [*files, *CHEAP, *options])])


def test_a_lone_zero_is_named_and_the_advice_settles_it(tmp_path, capsys):
    table = counts("2024-12", ["lake", "Old Mill"])
    table.loc[table.index[-1], "visitors"] = 0
    assert run(tmp_path, table, "forecast", "--horizon", 12) == 0
    said, doubtful = capsys.readouterr().err, pd.read_csv(tmp_path / "out.csv")
    assert "Old Mill: these counts are about ten times, or a tenth" in said
    assert "lake" not in said
    assert list(doubtful.groupby("destination").q10.first() > 0) == [False, True]

    option = shlex.split(re.search("`(--closed .*?)`", said)[1])
    assert run(tmp_path, table, "forecast", "--horizon", 12, *option) == 0
    assert "Note" not in capsys.readouterr().err
    settled = pd.read_csv(tmp_path / "out.csv")
    assert (settled.q05 > 0).all()
    assert doubtful.forecast.sum() == pytest.approx(settled.forecast.sum(), rel=0.04)


@pytest.mark.parametrize("factor", [0.1, 10])
def test_a_slipped_digit_before_the_last_month_is_caught_and_ignored(tmp_path, capsys, factor):
    table = counts("2024-12")
    usual = table.visitors[-12:].sum()
    table.loc[table.index[-2], "visitors"] = int(factor * table.visitors.iloc[-2])
    assert run(tmp_path, table, "forecast", "--horizon", 12, output="out.parquet") == 0
    assert "usual: 2024-11 = " in capsys.readouterr().err
    assert pd.read_parquet(tmp_path / "out.parquet").forecast.sum() == pytest.approx(
        usual, rel=0.06
    )


def test_an_option_for_an_unknown_series_names_the_nearest(tmp_path, capsys):
    assert (
        run(tmp_path, counts("2024-12"), "forecast", "--horizon", 1, "--closed", "lak=2024-12") == 1
    )
    assert "did you mean 'lake'?" in capsys.readouterr().err


def test_a_price_that_goes_against_the_counts_beats_noise(tmp_path):
    table, random = counts("2025-03"), np.random.default_rng(0)
    price = 50 * np.exp(random.normal(0, 0.12, len(table)))
    table["visitors"] = (table.visitors * 50 / price).round()
    signals = {"price": price} | {
        f"noise {n}": random.uniform(40, 60, len(table)) for n in range(6)
    }
    rows = [table[["month"]].assign(keyword=name, value=v.round(2)) for name, v in signals.items()]
    pd.concat(rows).to_csv(tmp_path / "signals.csv", index=False)
    options = ("--horizon", 3, "--signals", tmp_path / "signals.csv")
    assert run(tmp_path, table[:-3], "forecast", *options) == 0
    forecast = pd.read_csv(tmp_path / "out.csv").forecast
    assert list(forecast) == pytest.approx(list(table.visitors[-3:]), rel=0.1)


def test_a_backtest_is_the_forecast_of_the_file_cut_there(tmp_path, capsys):
    table = counts("2024-12", ["lake", "hill"])
    assert run(tmp_path, table, "backtest", "--horizon", 6, "--origins", 2) == 0
    printed, rows = capsys.readouterr().out, pd.read_csv(tmp_path / "out.csv")
    ours = rows[rows.model == "ensemble"]
    assert sorted(set(rows.origin)) == ["2023-12", "2024-04"]
    sums = ours.assign(miss=(ours.forecast - ours.actual).abs()).groupby("destination").sum()
    assert f"a month was {100 * (sums.miss / sums.actual).median():.1f}% off" in printed
    assert "seasonal_naive" in printed

    models = ("--models", "structural,state_space,seasonal_naive")
    assert run(tmp_path, table[table.month <= "2024-04"], "forecast", "--horizon", 6, *models) == 0
    cut = pd.read_csv(tmp_path / "out.csv")
    assert list(ours[ours.origin == "2024-04"].q90) == pytest.approx(list(cut.q90))


def test_counts_too_short_to_test_say_so(tmp_path, capsys):
    assert run(tmp_path, counts("2018-09"), "backtest") == 1
    assert "too short" in capsys.readouterr().err
