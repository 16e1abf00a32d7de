"""Damped Holt-Winters on logarithms, for many series and parameter sets at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from models.history.scaling import LogScale, filled
from models.history.snapshot import History
from models.model import Forecast, Model
from models.quantiles import normal_quantiles, tidy

GRID = np.array(
    list(product((0.05, 0.15, 0.3, 0.5, 0.7), (0, 0.03, 0.1), (0.08, 0.2, 0.4, 0.6), (0.85, 0.97))),
    np.float32,
)  # the smoothing of level, trend and season, and the damping
# Both are judgements.
FORGETTING = 0.99  # of a parameter set's past errors, each month
SHARPNESS = 30  # a set whose loss is 3% above the best has 0.4 of its weight


@dataclass(frozen=True)
class Smoother(Model):
    is_costly: ClassVar[bool] = False
    batch_size: ClassVar[int] = 128
    min_months: ClassVar[int] = 15

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        size, length = len(snapshot), max(len(history.visitors) for history in snapshot)
        logs = np.zeros((length, size, 1), np.float32)
        seen, usual = np.zeros_like(logs), np.zeros_like(logs)
        level = np.zeros((size, len(GRID)), np.float32)
        trend, loss = np.zeros_like(level), np.zeros_like(level)
        season = np.zeros((12, *level.shape), np.float32)
        limit = np.zeros((size, 1), np.float32)
        scales = [LogScale.of(history.visitors) for history in snapshot]
        for row, (history, scale) in enumerate(zip(snapshot, scales, strict=True)):
            values = scale.forward(history.visitors)
            whole, first = filled(values), length - len(values)
            logs[first:, row, 0], seen[first:, row, 0] = whole, np.isfinite(values)
            usual[first:, row, 0] = history.is_ordinary
            years = whole[: min(3, len(whole) // 12) * 12].reshape(-1, 12)
            level[row] = years[0].mean()
            season[:, row] = np.roll(years.mean(axis=0) - years.mean(), first)[:, None]
            limit[row] = 3 * 1.48 * np.median(np.abs(whole[12:] - whole[:-12])) + 1e-3
        alpha, beta, gamma, damping = GRID.T
        for step in range(length):
            trend *= damping
            level += trend
            error = (logs[step] - level - season[step % 12]) * seen[step]
            clipped = error.clip(-limit, limit)
            loss = FORGETTING * loss + np.abs(clipped) * usual[step]
            level += alpha * clipped
            trend += alpha * beta * clipped
            season[step % 12] += (1 - alpha) * gamma * clipped
        weights = np.exp(
            -SHARPNESS * ((loss + 1e-9) / (loss.min(axis=1, keepdims=True) + 1e-9) - 1)
        )
        weights /= weights.sum(axis=1, keepdims=True)
        ahead = np.arange(max(history.horizon for history in snapshot))
        growth = np.cumsum(damping ** (ahead[:, None, None] + 1), axis=0)
        centre = ((level + growth * trend + season[(length + ahead) % 12]) * weights).sum(axis=2).T
        months = (usual[::-1, :, 0].T * FORGETTING ** np.arange(length)).sum(axis=1).clip(min=1)
        spread = 1.25 * (loss * weights).sum(axis=1) / months
        deviation = spread[:, None] * np.sqrt(1 + (weights @ alpha**2)[:, None] * ahead)
        quantiles = normal_quantiles(centre, deviation)
        return [
            Forecast(tidy(scale.back(rows[: history.horizon])))
            for history, scale, rows in zip(snapshot, scales, quantiles, strict=True)
        ]
