"""From a history and some candidates to validation errors, or to a forecast and its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from torch import Tensor

from models.forecasters.log_series import MEDIAN_CEILING, QUANTILE_CEILING
from models.forecasters.tft.candidate import Candidate
from models.forecasters.tft.network import Network
from models.forecasters.tft.population import predict, train
from models.forecasters.tft.windows import CALENDAR, MAX_REACH, Framing, Windows
from models.history.scaling import LogScale
from models.history.snapshot import History
from models.model import Explanation, Forecast
from models.quantiles import MEDIAN, tidy

VALIDATION_MONTHS = 6
EXPLAINED_ORIGINS = 36
# Where no signal is at most a month behind, the network has only past drift to go on.
UNINFORMED_TRUST = 0.5


@dataclass(frozen=True)
class Holdout:
    """A history with its last counts held out, on which candidates are compared."""

    scale: LogScale
    training: Windows
    validation: Windows

    @classmethod
    def of(cls, history: History, time_steps: int) -> Self:
        counted = np.flatnonzero(np.isfinite(history.open_counts))
        held_out = max(VALIDATION_MONTHS, min(history.horizon, MAX_REACH))
        framing = Framing.of(history, trained=counted[-held_out])
        origins = np.arange(framing.trained - 1, counted[-1])
        validation = framing.windows(origins, time_steps, len(history.visitors))
        return cls(framing.scale, framing.training_windows(time_steps), validation)

    def errors(self, candidates: Sequence[Candidate], steps: int) -> np.ndarray:
        network = train(candidates, self.training, steps)
        return self.mape(predict(network, self.validation).quantiles[..., MEDIAN].numpy())

    def mape(self, medians: np.ndarray) -> np.ndarray:
        """For each network. A count under 2% of the mean, such as zero, divides as that 2%."""
        centre, spread = self.validation.centre, self.validation.spread
        actual = self.scale.back(centre + spread * self.validation.target)
        errors = np.abs(self.scale.back(centre + spread * medians).clip(min=0) - actual)
        shares = errors / np.maximum(actual, self.scale.offset)
        return 100 * shares[:, np.isfinite(actual)].mean(axis=1)


def forecast(history: History, candidates: Sequence[Candidate], steps: int) -> Forecast:
    """The mean of the candidates' quantiles. They must agree on `time_steps`."""
    framing = Framing.of(history, trained=len(history.visitors))
    time_steps = candidates[0].time_steps
    network = train(candidates, framing.training_windows(time_steps), steps)
    logs = _log_quantiles(network, framing, time_steps)
    explanations = _explanations(network, framing, time_steps)
    return Forecast(tidy(framing.scale.back(logs)), explanations, framing.signal_gains())


def _log_quantiles(network: Network, framing: Framing, time_steps: int) -> np.ndarray:
    """Past its reach, the network reads its own medians, and each pass adds to the variance."""
    logs = framing.logs.copy()
    informed = framing.trained + framing.informed_months
    trust = np.where(np.arange(logs.shape[1] + framing.reach) < informed, 1, UNINFORMED_TRUST)
    floor, record = np.log(framing.scale.offset), np.nanmax(logs[0])
    passes: list[np.ndarray] = []
    for first in range(framing.trained, logs.shape[1], framing.reach):
        window = replace(framing, logs=logs).windows(np.array([first - 1]), time_steps)
        scaled = np.sort(predict(network, window).quantiles[:, 0].numpy()).mean(axis=0)
        months = slice(first, first + framing.reach)
        median = window.centre[0] + trust[months] * window.spread[0] * scaled[:, MEDIAN]
        median = median.clip(floor, record + np.log(MEDIAN_CEILING))
        if not passes:
            gaps = window.spread.T * (scaled - scaled[:, [MEDIAN]])
        widened = np.sign(gaps) * np.sqrt(gaps**2 + len(passes) * gaps[-1] ** 2)
        passes.append(median[:, None] + widened)
        ahead = logs[0, months]
        ahead[:] = median[: len(ahead)]
    quantiles = np.concatenate(passes)[: logs.shape[1] - framing.trained]
    return quantiles.clip(max=record + np.log(QUANTILE_CEILING))


def _explanations(network: Network, framing: Framing, time_steps: int) -> tuple[Explanation, ...]:
    """Inputs' importance and attention over recent origins. Each kind sums to one.

    An input has its share of what the regression explains, and its selection weight in the rest.
    """
    origins = np.arange(framing.trained)[-EXPLAINED_ORIGINS:]
    output = predict(network, framing.windows(origins, time_steps))
    by_lag = output.attention[:, :, 0, :time_steps].mean(dim=(0, 1)).flip(0)
    past, ahead = framing.linear_importance

    def importance(linear: np.ndarray, selection: Tensor) -> np.ndarray:
        selected = (1 - linear.sum()) * selection.mean(dim=(0, 2, 3)).numpy()
        return selected + np.pad(linear, (0, len(CALENDAR)))

    known = importance(ahead[framing.leads > 0], output.known_weights)
    kinds = {
        "past_input": (framing.past_inputs, importance(past, output.past_weights)),
        "known_input": (framing.known_inputs, known),
        "attention": ([f"lag {lag + 1}" for lag in range(time_steps)], by_lag.numpy()),
    }
    return tuple(
        Explanation(kind, term, share)
        for kind, (terms, weights) in kinds.items()
        for term, share in zip(terms, (weights / weights.sum()).tolist(), strict=True)
    )
