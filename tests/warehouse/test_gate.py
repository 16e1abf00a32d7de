import numpy as np
import pandas as pd
import pytest

from warehouse.quality.gate import Standing, malformation, unexplained_leap

ORIGIN = pd.Period("2024-05", "M")
COUNTS = pd.Series(1000.0, pd.period_range(end=ORIGIN, periods=36))


def leap(new_level, new_count=1000.0, counts=COUNTS, is_overruled=False):
    published = pd.Series(1000.0, pd.period_range(ORIGIN + 1, periods=19))
    last = Standing(published, 1000.0, ORIGIN, "hash", 1, is_overruled, 1)
    counts = pd.concat([counts, pd.Series([new_count], published.index[:1])])
    return unexplained_leap("lake", pd.Series(new_level, published.index[1:]), counts, last)


@pytest.mark.parametrize("level", [3000.0, 300.0])
def test_a_leap_with_ordinary_counts_is_held_until_accepted(level):
    assert "`highseason accept lake forecast`" in leap(level)
    assert leap(level, is_overruled=True) is None


def test_a_leap_that_new_or_revised_counts_explain_passes():
    assert leap(100.0, new_count=50.0) is None
    assert leap(3000.0, counts=COUNTS * 3) is None


def test_planned_closures_and_ordinary_changes_pass():
    assert leap([0.0] * 12 + [1000.0] * 6) is None
    assert leap(1300.0) is None


@pytest.mark.parametrize("row", [[1, 2, np.nan], [1, 3, 2], [-1, 2, 3], [1, 2, np.inf]])
def test_malformed_quantiles_are_held(row):
    assert "quantiles" in malformation(np.array([row]), 1)


def test_a_missing_month_is_held():
    assert malformation(np.ones((3, 11)), 3) is None
    assert "2 of 3 months" in malformation(np.ones((2, 11)), 3)
