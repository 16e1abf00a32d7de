"""Each check fails on the fault that it is for, and on nothing else. All data is made up."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.made_up import seasonal_counts
from warehouse.quality.download_checks import ROW_CHECKS, judge
from warehouse.quality.measurements import NewDownload
from warehouse.store.downloads import NOTHING

TODAY = date(2024, 1, 3)
COUNTS = pd.Series(seasonal_counts(72), pd.period_range(end="2023-12", periods=72, freq="M"))
INTEREST = (COUNTS / 200).round()


def changed(series, months, value):
    series = series.copy()
    series[months] = value
    return series


def failures(values, previous=NOTHING, feature="visitors", **details):
    [judgement] = judge([NewDownload(feature, values, previous, TODAY, **details)])
    return judgement.failed


FAULTS = {
    "text for numbers": ("schema", COUNTS.astype(str), NOTHING),
    "days for months": ("schema", COUNTS.to_timestamp(), NOTHING),
    "no rows": ("schema", NOTHING, COUNTS),
    "mostly missing": ("nulls", changed(COUNTS, slice(2, -2), np.nan), NOTHING),
    "all missing": ("nulls", COUNTS * np.nan, NOTHING),
    "negative": ("range", changed(COUNTS, "2020-03", -5), NOTHING),
    "infinite": ("range", changed(COUNTS, "2020-03", np.inf), NOTHING),
    "unfinished month": ("range", COUNTS.set_axis(COUNTS.index + 1), NOTHING),
    "repeated month": ("duplicate_months", pd.concat([COUNTS, COUNTS[5:6]]), NOTHING),
    "recent months lost": ("shrunken_history", COUNTS[:-5], COUNTS),
    "early years lost": ("shrunken_history", COUNTS[24:], COUNTS),
    "extra digit": ("factor_of_ten", COUNTS.mask(COUNTS.index == "2023-12", COUNTS * 10), NOTHING),
    "lost digit": ("factor_of_ten", COUNTS.mask(COUNTS.index == "2023-12", COUNTS / 10), NOTHING),
    "now in thousands": ("factor_of_ten", COUNTS / 1000, COUNTS),
    "first of two new months": ("factor_of_ten", changed(COUNTS, "2023-11", 9e5), COUNTS[:-2]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_counts_fails_its_own_check(fault):
    check, values, previous = FAULTS[fault]
    assert list(failures(values, previous)) == [check]


def test_a_busy_keyword_with_a_year_of_zeros_fails_once_and_a_rare_one_passes():
    holed = changed(INTEREST, slice(40, 52), 0)
    assert list(failures(holed, INTEREST, "trends:a")) == ["false_zeros"]
    assert not failures(holed, holed, "trends:a")
    assert not failures((holed / 20).round(), feature="trends:a")


def test_every_check_has_a_test_that_fails_it():
    tested = {check for check, _, _ in FAULTS.values()} | {"false_zeros"}
    assert tested == {"schema", *(check.name for check in ROW_CHECKS)}


def test_a_complaint_shows_the_offending_rows():
    assert "2020-03 = -5" in failures(changed(COUNTS, "2020-03", -5))["range"]


def test_only_the_first_month_of_a_collapse_is_stopped_and_not_the_reopening():
    shut = changed(COUNTS, slice(-20, -1), 0)
    assert list(failures(shut[:-19], shut[:-20])) == ["factor_of_ten"]
    assert not failures(shut[:-18], shut[:-19])
    assert not failures(shut, shut[:-1])


def test_closures_pass_when_they_are_declared_or_come_every_year():
    last = COUNTS.index[-1]
    assert not failures(changed(COUNTS, last, 0), COUNTS[:-1], closed=frozenset([last]))
    assert not failures(changed(COUNTS, COUNTS.index.month == 12, 0))


def test_negative_corrections_of_cases_and_a_few_lost_months_of_a_signal_pass():
    assert not failures(changed(COUNTS, "2023-08", -65_000), COUNTS, "cases")
    assert not failures(INTEREST[3:], INTEREST, "trends:a")


def test_a_fault_in_one_download_does_not_touch_those_judged_with_it():
    batch = [COUNTS, changed(COUNTS, "2020-03", -5), COUNTS.astype(str), COUNTS]
    judgements = judge([NewDownload("visitors", values, NOTHING, TODAY) for values in batch])
    assert [list(j.failed) for j in judgements] == [[], ["range"], ["schema"], []]


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(13, 72), st.floats(1, 4))
def test_a_slipped_digit_is_caught_however_strong_the_season(seed, months, strength):
    values = 1e5 * (seasonal_counts(months, seed, level=1, noise=0.02) ** strength)
    clean = pd.Series(values, COUNTS.index[-months:])
    slipped = [changed(clean, clean.index[-1], clean.iloc[-1] * factor) for factor in (10, 0.1)]
    judgements = judge([NewDownload("visitors", v, clean[:-1], TODAY) for v in (clean, *slipped)])
    assert [list(j.failed) for j in judgements] == [[], ["factor_of_ten"], ["factor_of_ten"]]


@pytest.mark.parametrize("fault", ["text for numbers", "negative", "twice", "shorter"])
def test_every_one_of_many_bad_downloads_is_caught(fault):
    check, values, previous = {
        "twice": ("duplicate_months", pd.concat([COUNTS, COUNTS[-9:]]), NOTHING),
        "shorter": ("shrunken_history", COUNTS[30:], COUNTS),
        **FAULTS,
    }[fault]
    judgements = judge([NewDownload("visitors", values, previous, TODAY)] * 250)
    assert len({judgement.failed[check] for judgement in judgements}) == 1
