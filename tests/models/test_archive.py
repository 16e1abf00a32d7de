from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.backtest.plan import make_plans
from models.history.archive import Archive
from models.history.snapshot import Profile
from tests.models.made_up import seasonal_counts
from tests.models.made_up_archive import versions_of

TODAY = date(2022, 1, 15)
PROFILES = {"made_up": Profile("made_up")}


@given(st.integers(0, 8))
def test_backtests_have_the_ragged_edge_of_the_live_run(lag):
    counts = versions_of("visitors", seasonal_counts(120), lag)
    archive = Archive(pd.concat([counts, versions_of("cases", np.ones(120))]), PROFILES, TODAY)
    [plan] = make_plans(archive, {"made_up": 24}, "full").values()
    assert (len(plan.trials), sum(trial.is_full for trial in plan.trials)) == (25, 7)
    for trial in plan.trials:
        history = trial.history
        assert np.isfinite(history.signals["cases"]).sum() == len(history.visitors) + lag
        assert history.origin == pd.Period(trial.as_of, "M") - 1 - lag
        if trial.is_full:
            assert trial.tuning.origin == history.origin - history.origin.month % 12


def test_a_date_beyond_the_archive_is_refused():
    archive = Archive(versions_of("visitors", [1, 2]), PROFILES, TODAY)
    with pytest.raises(ValueError, match="archive ends"):
        archive.snapshot("made_up", date(2022, 1, 16), 1)
    assert archive.snapshot("made_up", date(2012, 1, 31), 1) is None


def test_a_past_snapshot_does_not_know_of_closures_still_to_come():
    closed = (pd.Period("2015-01", "M"), pd.Period("2020-04", "M"), pd.Period("2022-06", "M"))
    profiles = {"made_up": Profile("made_up", closed=closed)}
    archive = Archive(versions_of("visitors", seasonal_counts(120)), profiles, TODAY)
    assert archive.snapshot("made_up", date(2020, 2, 1), 12).profile.closed == closed[:1]
    assert archive.snapshot("made_up", TODAY, 12).profile.closed == closed


def test_a_closure_is_declared_by_its_source_or_the_settings_and_counts_zero():
    versions = versions_of("visitors", seasonal_counts(120))
    is_shut = versions.month == "2018-07-01"
    versions.loc[is_shut, ["value", "is_closed"]] = [0, True]
    declared = pd.Period("2021-03", "M")
    profiles = {"made_up": Profile("made_up", closed=(declared,))}
    history = Archive(versions.drop([100, 110]), profiles, TODAY).snapshot("made_up", TODAY, 12)
    assert history.profile.closed == (pd.Period("2018-07", "M"), declared)
    np.testing.assert_array_equal(history.visitors[[100, 110]], [np.nan, 0])
