"""What the reading found, as episodes that a site's manager would recognise."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from models.history.closures import Closures
from models.history.months import runs_of
from models.history.snapshot import History
from models.history.switching import Explanations

# In logs. They decide only what is worth telling, and are judgements.
NOTABLE, LINGERING, COLLAPSE = 0.25, 0.1, -0.7
SLIGHT_STEP = 0.003


class EpisodeKind(StrEnum):
    NOT_YET_OPEN = "not_yet_open"
    SEASONAL_CLOSURE = "seasonal_closure"
    CLOSURE = "closure"
    ONE_OFF = "one_off"
    SPELL = "spell"
    COLLAPSE = "collapse"
    STEP = "step"


@dataclass(frozen=True)
class Episode:
    kind: EpisodeKind
    first_month: pd.Period
    last_month: pd.Period
    description: str
    change: float = -1.0  # at its furthest from the usual path; -0.4 is 40% below
    probability: float = 1.0
    is_declared: bool = False
    is_ongoing: bool = False


def find_episodes(
    history: History, closures: Closures, explanations: Explanations
) -> list[Episode]:
    found = [
        *_seasonal_closures(history, closures),
        *_closures(history, closures),
        *_departures(history, closures, explanations),
        *_steps(history, explanations),
    ]
    likely = [e for e in found if e.probability >= 0.5 or e.is_declared]
    return sorted(likely, key=lambda episode: episode.first_month)


def in_words(change: float) -> str:
    """Such as "40% below" or "3.0 times"; the thing compared with follows."""
    if change >= 1:
        return f"{1 + change:,.1f} times"
    return f"{min(abs(change), 0.99):.0%} {'above' if change > 0 else 'below'}"


def month_name(month: pd.Period) -> str:
    return month.strftime("%B %Y")


def _span(history: History, run: slice) -> tuple[pd.Period, pd.Period]:
    return history.start + run.start, history.start + run.stop - 1


def _seasonal_closures(history: History, closures: Closures) -> Iterator[Episode]:
    """One for each run of calendar months that is shut every year."""
    is_shut = closures.shut_yearly > 0.5
    turn = int(is_shut.argmin())  # so that no run is cut in two
    for run in runs_of(np.roll(is_shut, -turn)):
        months = [history.origin + 1 + turn + step for step in range(run.start, run.stop)]
        calendar = history.months.month[: len(history.visitors)]
        shut = np.flatnonzero(closures.is_seasonal & calendar.isin([m.month for m in months]))
        names = " to ".join(dict.fromkeys(m.strftime("%B") for m in (months[0], months[-1])))
        yield Episode(
            EpisodeKind.SEASONAL_CLOSURE,
            *_span(history, slice(int(shut[0]), int(shut[-1]) + 1)),
            f"Shut every year in {names}".replace(" in ", " from " if len(months) > 1 else " in "),
            probability=float(np.roll(closures.shut_yearly, -turn)[run].min()),
            is_declared=bool(closures.is_declared[shut].all()),
        )


def _closures(history: History, closures: Closures) -> Iterator[Episode]:
    for run in runs_of(closures.is_closed):
        months, is_declared = run.stop - run.start, bool(closures.is_declared[run].any())
        is_ongoing = run.stop == len(history.visitors)
        length = f"{months} months" if months > 1 else "a month"
        yield Episode(
            EpisodeKind.CLOSURE,
            *_span(history, run),
            f"{'Closed' if is_declared else 'No visitors'} for {length}" + " so far" * is_ongoing,
            is_declared=is_declared,
            is_ongoing=is_ongoing,
        )


def _departures(
    history: History, closures: Closures, explanations: Explanations
) -> Iterator[Episode]:
    counted = len(history.visitors)
    each = explanations.gaps + explanations.one_offs
    departure = np.where(history.visitors > 0, explanations.weights @ each, np.nan)
    declared = history.is_among(history.profile.disrupted)[:counted]
    for sign in (-1, 1):
        is_off = (sign * departure > LINGERING) | (declared & (sign * departure > 0))
        for run in runs_of(is_off | (np.isnan(departure) & (sign < 0))):
            off = run.start + np.flatnonzero(is_off[run])
            if not (declared[off].any() or (sign * departure[off] > NOTABLE).any()):
                continue
            peak = off[np.abs(departure[off]).argmax()]
            change, span = float(np.expm1(departure[peak])), slice(int(off[0]), int(off[-1]) + 1)
            is_ongoing = span.stop == counted
            kind = EpisodeKind.COLLAPSE if departure[peak] < COLLAPSE else EpisodeKind.SPELL
            description = (
                f"{'A collapse' if kind is EpisodeKind.COLLAPSE else 'An unusual spell'}: "
                f"{in_words(change)} the usual in {month_name(history.start + int(peak))}"
            )
            if len(off) == 1:
                kind, description = EpisodeKind.ONE_OFF, f"One month {in_words(change)} the usual"
            elif is_ongoing and peak < counted - 1:
                description += f", and still {in_words(np.expm1(departure[-1]))} it"
            chance = explanations.weights @ (each[:, peak] / departure[peak] > 0.5)
            yield Episode(
                kind,
                *_span(history, span),
                description,
                change,
                min(float(chance), 1),
                bool(declared[off].any()),
                is_ongoing,
            )


def _steps(history: History, explanations: Explanations) -> Iterator[Episode]:
    each = explanations.steps + explanations.scars
    steps = explanations.weights @ each
    for run in runs_of(np.abs(steps) > SLIGHT_STEP):
        if abs(total := steps[run].sum()) > NOTABLE:
            # A level that moved during a collapse or a closure shows only when that ends.
            largest = run.start + int(np.abs(steps[run]).argmax())
            step = largest if abs(steps[largest]) > abs(total) / 2 else run.stop - 1
            month, change = history.start + step, float(np.expm1(total))
            chance = explanations.weights @ (each[:, run].sum(axis=1) / total > 0.5)
            description = f"A lasting change, to {in_words(change)} the earlier level"
            yield Episode(
                EpisodeKind.STEP, month, month, description, change, min(float(chance), 1)
            )
