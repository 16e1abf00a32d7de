"""Fit the NeuralProphet library's model. Import it inside functions: it takes seconds to load.

Private API of NeuralProphet is used here, and nowhere else; see tests/test_private_apis.py.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view

from models.forecasters.neuralprophet.settings import ProphetSettings
from models.seeding import seeded

# These three are judgements.
STEPS = {"full": 120, "small": 60}  # of the optimiser, by budget
BEND_PENALTY = 0.0005  # on changes of the trend's slope
KEYWORD_PENALTY = 0.01  # on the weights of search interest


@contextmanager
def _silenced() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


with _silenced():
    import neuralprophet

    logging.captureWarnings(False)  # the import turns it on for the whole process


@dataclass(frozen=True, eq=False)
class Fit:
    """The parts of a fitted model. Arrays run through the horizon."""

    trend: np.ndarray
    season: np.ndarray
    keyword_effect: np.ndarray
    autoregression: Callable[[np.ndarray], np.ndarray]  # of what trend and season leave over
    lag_weights: dict[str, np.ndarray]  # by input, the oldest lag first


class _FullBatchProphet(neuralprophet.NeuralProphet):
    """The library's data preparation, network and loss, under a plain full-batch loop.

    Its own loop spends most of its time collating samples and calling Lightning's hooks.
    """

    def _train(self, df: pd.DataFrame, **_: Any) -> None:
        inputs, targets, _meta = next(iter(self._init_train_loader(df)))
        network = self._init_model()
        with torch.no_grad():  # only the AR network needs a random start
            for name, weights in network.named_parameters():
                if not name.startswith("ar_net"):
                    weights.zero_()
                elif name.endswith("bias"):
                    weights.fill_(0.5)  # or one of so few rectifiers is often dead from the start
            network.ar_net[-1].weight.mul_(0.1)
        steps, rate = self.config_train.epochs, self.config_train.learning_rate
        optimiser = torch.optim.Adam(network.parameters(), rate, betas=(0.8, 0.95), fused=True)
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
            optimiser.zero_grad()
            loss, _ = network.loss_func(inputs, network(inputs)[0], targets)
            loss = loss + BEND_PENALTY * network.trend.get_trend_deltas.square().sum()
            if self.config_lagged_regressors:
                loss = loss + KEYWORD_PENALTY * network.covar_net[0].weight.square().sum()
            loss.backward()
            optimiser.step()


def fit_prophet(
    settings: ProphetSettings,
    months: pd.PeriodIndex,
    target: np.ndarray,
    keywords: pd.DataFrame,
    seed: int,
) -> Fit:
    """Fit one network. `target` and `keywords` must be standardised and have no gaps."""
    calendar = pd.DataFrame({"ds": months.to_timestamp()})
    columns = keywords.set_axis([f"keyword{n}" for n in range(keywords.shape[1])], axis=1)
    table = calendar.join(columns)[: len(target)].assign(y=target)
    is_fast = settings.training == "fast"
    with _silenced(), seeded(seed):
        prophet = (_FullBatchProphet if is_fast else neuralprophet.NeuralProphet)(
            yearly_seasonality=True,
            weekly_seasonality=False,
            daily_seasonality=False,
            n_lags=settings.lags,
            ar_layers=list(settings.ar_layers),
            normalize="off",
            learning_rate=settings.learning_rate,
            epochs=STEPS[settings.budget] if is_fast else None,
            batch_size=len(target) if is_fast else None,
        )
        for name in columns:
            prophet.add_lagged_regressor(name, settings.trends_lags, normalize="off")
        prophet.fit(table, freq="MS", minimal=True)
        trend = prophet.predict_trend(calendar)["trend"].to_numpy(float)
        season = prophet.predict_seasonal_components(calendar)["yearly"].to_numpy(float)
    network = prophet.model.requires_grad_(False)

    def autoregression(lags: np.ndarray) -> np.ndarray:
        return network.auto_regression(torch.from_numpy(lags.astype(np.float32))).numpy().ravel()

    remainder = target - (trend + season)[: len(target)]
    weights = {"visitors": _mean_slopes(network, sliding_window_view(remainder, settings.lags))}
    effect = np.zeros(len(months))
    for name, found in zip(keywords, (network.get_covar_weights() or {}).values(), strict=True):
        weights[name] = found.numpy().ravel()
        lagged = np.pad(keywords[name][:-1], (settings.trends_lags, 0), mode="edge")
        effect += np.correlate(lagged, weights[name])
    return Fit(trend, season, effect, autoregression, weights)


def _mean_slopes(network: Any, lags: np.ndarray) -> np.ndarray:
    """Return the AR network's mean gradient by lag, which stands for that lag's weight."""
    inputs = torch.from_numpy(lags.astype(np.float32)).requires_grad_()
    [slopes] = torch.autograd.grad(network.auto_regression(inputs).sum(), inputs)
    return slopes.mean(dim=0).numpy()
