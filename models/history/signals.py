"""Which signals a model gets, and in what form."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.history.features import SignalKind, source_of
from models.history.scaling import LogScale, filled
from models.history.snapshot import History

KEYWORDS_KEPT = 3  # as in the ADE-TFT paper. The rest are judgements
MIN_OVERLAP = 24  # months
LEAPING = (SignalKind.CASES, SignalKind.TEXT)  # by nature, so that no leap is a break
RETIRED_AFTER = 12  # months of counts with no value beside them
BREAK_FACTOR = 3.0  # beyond anything in the months remembered
REMEMBERED = 36
SHARED_FALL = 0.5  # of the year before: a level at which another series bears a collapse out


def usable_signals(history: History) -> dict[str, np.ndarray]:
    """The living signals that vary and overlap the counts, NaN where unknown or suspended.

    They are on a log scale, unless they can be negative.
    """
    counted = len(history.visitors)
    usable = {}
    for name, values in history.signals.items():
        if not np.isfinite(values[max(0, counted - RETIRED_AFTER) :]).any():
            continue
        is_signed = bool((values < 0).any())
        if not is_signed and SignalKind.of(name) not in LEAPING:
            # The user's own values for months to come are a plan, however far from the past.
            judged = counted if SignalKind.of(name) is SignalKind.OWN else len(values)
            kept = _without_breaks(values[:judged], _can_collapse(history, name)[:judged])
            is_suspended = np.isnan(kept[-1]) and np.isfinite(values[judged - 1])
            values = np.append(kept, values[judged:] + (np.nan if is_suspended else 0))
        past = values[:counted][np.isfinite(values[:counted])]
        if len(past) >= MIN_OVERLAP and np.ptp(past) > 0:
            usable[name] = values / past.std() if is_signed else LogScale.of(past).forward(values)
    return usable


def keyword_correlations(history: History) -> dict[str, float]:
    """Each search keyword's Pearson correlation with the counts, the strongest first.

    The profile says of what: their levels, or their seasonally adjusted monthly changes.
    """
    return _ranked_keywords(history, usable_signals(history))


def chosen_signals(history: History) -> dict[str, np.ndarray]:
    """The three best keywords, then every other usable signal. NaN where unknown."""
    usable = usable_signals(history)
    best = list(_ranked_keywords(history, usable))[:KEYWORDS_KEPT]
    others = [name for name in usable if SignalKind.of(name) is not SignalKind.TRENDS]
    return {name: usable[name] for name in best + others}


def regressors(history: History) -> dict[str, np.ndarray]:
    """The chosen signals with no gaps: unknown months, the future too, are estimated."""
    return {name: filled(values) for name, values in chosen_signals(history).items()}


def is_chosen_by_month(history: History, usable: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Whether each signal would have been among the chosen, had the counts ended in each month."""
    names, correlations = _running_correlations(history, usable)
    ranks = np.argsort(np.argsort(-np.abs(correlations), axis=0, kind="stable"), axis=0)
    always = np.ones(len(history.visitors), bool)
    return dict.fromkeys(usable, always) | dict(zip(names, ranks < KEYWORDS_KEPT, strict=True))


def _ranked_keywords(history: History, usable: dict[str, np.ndarray]) -> dict[str, float]:
    names, correlations = _running_correlations(history, usable)
    latest = zip(names, correlations[:, -1].tolist(), strict=True)
    return dict(sorted(latest, key=lambda item: -abs(item[1])))


def _running_correlations(
    history: History, usable: dict[str, np.ndarray]
) -> tuple[list[str], np.ndarray]:
    names = [name for name in usable if SignalKind.of(name) is SignalKind.TRENDS]
    counts = history.open_counts
    if not names:
        return names, np.empty((0, len(counts)))
    searches = np.array([usable[name][: len(counts)] for name in names])
    if history.profile.keyword_ranking == "levels":
        given = np.array([history.signals[name][: len(counts)] for name in names])
        return names, _running_pearson(counts, np.where(np.isfinite(searches), given, np.nan))
    logs = np.where(history.is_ordinary, LogScale.of(counts).forward(counts), np.nan)
    return names, _running_pearson(_adjusted_changes(logs), _adjusted_changes(searches))


def _adjusted_changes(logs: np.ndarray) -> np.ndarray:
    changes = np.full(logs.shape, np.nan)
    changes[..., 13:] = np.diff(logs[..., 12:] - logs[..., :-12])
    return changes


def _running_pearson(target: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of each row with the target, over the months so far that both have; zero where undefined."""
    both = np.isfinite(rows + target)
    x, y = np.where(both, np.broadcast_arrays(rows, target), 0)
    months = both.cumsum(axis=1).clip(min=1)

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (a * b).cumsum(axis=1) - a.cumsum(axis=1) * b.cumsum(axis=1) / months

    return covariance(x, y) / np.sqrt((covariance(x, x) * covariance(y, y)).clip(min=1e-12))


def _can_collapse(history: History, name: str) -> np.ndarray:
    """By month, whether a fall is believed: the counts or another source fell with it."""
    months = len(history.signals[name])
    if SignalKind.of(name) is SignalKind.OWN:
        return np.ones(months, bool)
    others = [
        values
        for other, values in history.signals.items()
        if source_of(other) != source_of(name) and SignalKind.of(other) not in LEAPING
    ]
    series = np.array([np.append(history.visitors, [np.nan] * history.horizon), *others])
    has_fallen = (series[:, 12:] < SHARED_FALL * series[:, :-12]) & (series[:, 12:] >= 0)
    # Either may lead the other by a month.
    padded = np.pad(has_fallen.any(axis=0), (min(months, 12) + 1, 1))
    return sliding_window_view(padded, 3).any(axis=1)


def _without_breaks(values: np.ndarray, can_collapse: np.ndarray) -> np.ndarray:
    """Suspend a signal while it is far outside its range: its meaning has probably changed.

    Once the new level has lasted long enough to learn from, the months before it go instead.
    """
    values = values.copy()
    while True:
        # The month just before is left out, since a break often begins in mid-month.
        padded = np.append(np.full(REMEMBERED + 1, np.nan), values[:-2])
        before = sliding_window_view(padded, REMEMBERED)
        highest, lowest = np.fmax.reduce(before, axis=1), np.fmin.reduce(before, axis=1)
        is_high = values > BREAK_FACTOR * highest
        is_low = (values < lowest / BREAK_FACTOR) & ~can_collapse
        is_break = (is_high | is_low) & (highest > 0) & (np.isfinite(before).sum(axis=1) >= 12)
        if not is_break.any():
            return values
        first = int(is_break.argmax())
        since = values[first:]
        is_off = since > highest[first] if is_high[first] else since < lowest[first]
        spell = np.logical_and.accumulate(is_off | np.isnan(since))
        if (spell & is_off).sum() >= MIN_OVERLAP:
            values[:first] = np.nan
        else:
            since[spell] = np.nan
