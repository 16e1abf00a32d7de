"""The scores beside the peers, on made-up counts."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import panel
from benchmarks.scores import monthly_scores
from tests.models.made_up import START, history_of
from warehouse.errors import HighseasonError

RISING = np.arange(100.0, 148)  # by 12 a year


def test_scores_are_scaled_by_the_yearly_change_and_skip_uncounted_months():
    forecast = pd.DataFrame(np.full((3, 9), 100.0), columns=panel.DECILES)
    months = monthly_scores(RISING, np.array([124, np.nan, 0]), forecast)
    expected = [[2, 2, 2400 / 124, 0], [100 / 12, 100 / 12, np.nan, 0]]
    np.testing.assert_allclose(months.to_numpy(float), expected)


def test_a_peer_that_is_not_installed_is_named_and_the_others_are_scored(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(panel, "PEER_PYTHON", tmp_path / "python")
    peers = {name: panel.PEERS[name] for name in ("Seasonal naive", "AutoETS")}
    panel.compare(peers, {"made_up": history_of(RISING, horizon=0)}, [START + 35], 12)
    printed = capsys.readouterr().out
    assert "AutoETS is left out: run `make peers`" in printed
    assert "| Seasonal naive | 1.000 |" in printed


def test_an_origin_with_nothing_after_it_is_refused():
    with pytest.raises(HighseasonError, match="2015-12"):
        panel.panel_at({"made_up": history_of(RISING, horizon=0)}, START + 47, 12)
