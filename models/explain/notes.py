"""What a reader of a forecast should know, and the setting that would decide each doubt."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.backtest.ensemble import Combination
from models.history.episodes import LINGERING, in_words
from models.history.features import SignalKind
from models.history.reading import PastReading
from models.history.signals import usable_signals
from models.history.snapshot import History
from models.quantiles import MEDIAN

SHORT_HISTORY = 24  # months
# Shares of a year's forecast by which the second opinion moved it. Both are judgements.
CORRECTION_TOLD, CORRECTION_NEEDS_ATTENTION = 0.02, 0.15

# How the user gives a setting these months: a line of highseason.toml, or an option.
Spelling = Callable[[str, str], str]


class Note(NamedTuple):
    kind: str
    note: str
    needs_attention: bool = False


def as_setting(name: str, months: str) -> str:
    return f'`{name} = ["{months}"]`'


def notes_on(
    history: History, combination: Combination, spell: Spelling = as_setting
) -> list[Note]:
    """The weightiest first."""
    reading = combination.reading
    return [
        *_corrections(history, combination),
        *_doubts(history, reading, spell),
        *_gaps(history, reading, spell),
        *_suspended_signals(history),
    ]


def _corrections(history: History, combination: Combination) -> Iterator[Note]:
    years = np.arange(history.horizon) // 12
    totals = np.bincount(years, combination.quantiles[:, MEDIAN]).clip(min=1e-9)
    for model, moved in combination.corrections.items():
        shares = np.bincount(years, moved) / totals
        share = shares[np.abs(shares).argmax()]
        if abs(share) > CORRECTION_TOLD:
            yield Note(
                "second_opinion",
                f"{model} forecast far {'less' if share > 0 else 'more'} than the recent counts "
                "suggest, with no known cause, and was held to them; see model_forecasts",
                abs(share) > CORRECTION_NEEDS_ATTENTION,
            )


def _doubts(history: History, reading: PastReading, spell: Spelling) -> Iterator[Note]:
    outlook = reading.outlook
    if zeros := outlook.open_zeros:
        last_visited = history.start + int(np.flatnonzero(history.visitors > 0)[-1])
        months = _span(last_visited + 1, history.origin)
        if history.origin not in history.profile.undisrupted:
            yield Note(
                "final_zeros",
                f"its last {'count is' if zeros == 1 else f'{zeros} counts are'} 0, and the "
                f"forecast gives a {outlook.zero_chance[0]:.0%} chance that it stays shut next "
                f"month. If that was a closure that has ended, or no real count, set "
                f"{spell('closed', months)}; if it has shut for good, "
                f"{spell('not_disrupted', months)}",
            )
    elif doubt := outlook.doubt:
        months = _span(history.origin + 1 - doubt.months, history.origin)
        yield Note(
            "doubt",
            f"what happened in {months.replace('..', ' to ')} may pass or last, so that the next "
            f"twelve months come to about {_rounded(doubt.low)} or, with a chance of "
            f"{doubt.high_chance:.0%}, {_rounded(doubt.high)}; the range covers both. If it will "
            f"pass, set {spell('disrupted', months)}; if it will last, "
            f"{spell('not_disrupted', months)}",
        )
    elif abs(reading.gaps[-1]) > LINGERING:
        yield Note(
            "recovery",
            f"its counts are {in_words(np.expm1(reading.gaps[-1]))} their usual path, and the "
            "forecast expects most of that to fade within a year or two. If this is the new "
            f"level, set {spell('not_disrupted', str(history.origin))}",
        )


def _gaps(history: History, reading: PastReading, spell: Spelling) -> Iterator[Note]:
    visited = int((history.visitors > 0).sum())
    if not visited:
        yield Note("never_open", "it has had no visitors yet, so none are forecast")
    elif len(reading.usual_counts) < SHORT_HISTORY:
        note = f"a simple forecast, from under {SHORT_HISTORY} months of counts"
        if history.panel.season:
            note += (
                f", with the season of {history.profile.like or 'the destinations most like it'}"
            )
        elif len(reading.usual_counts) < 12:
            note += ", with no season to go by for the months not yet seen"
        yield Note("short_history", note)

    calendar = history.months.month[: len(history.visitors)]
    is_blank = np.isnan(history.as_reported)
    chances = dict(zip(history.future.month[:12], reading.outlook.zero_chance, strict=False))
    never = [m for m in chances if (calendar == m).sum() >= 2 and is_blank[calendar == m].all()]
    for is_shut, verdict in ((True, "taken to be closed"), (False, "may be closed or unreported")):
        if months := [m for m in sorted(never) if (chances[m] > 0.5) == is_shut]:
            names = ", ".join(
                pd.Period(year=2000, month=m, freq="M").strftime("%B") for m in months
            )
            yield Note(
                "never_counted",
                f"months that never have a count ({names}) {'are ' * is_shut}{verdict}; "
                "enter 0 for a closed month, or its count for an open one",
            )


def _suspended_signals(history: History) -> Iterator[Note]:
    counted, usable = len(history.visitors), usable_signals(history)
    for name, values in usable.items():
        is_lost = np.isnan(values[counted:]) & np.isfinite(history.signals[name][counted:])
        if is_lost.any() and SignalKind.of(name) is not SignalKind.NEIGHBOUR:
            yield Note(
                "suspended_signal",
                f"{name} is far outside its range of the last three years, so its meaning may have "
                f"changed; it is not used from {history.future[is_lost.argmax()]}",
            )


def _span(first: pd.Period, last: pd.Period) -> str:
    return str(last) if first >= last else f"{first}..{last}"


def _rounded(visitors: float) -> str:
    return f"{float(f'{visitors:.2g}'):,.0f}"
