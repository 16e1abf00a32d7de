"""Simulate three fictional destinations, as the files that real sources would give."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from models.history.calendar_terms import holiday_days

SEED = 7
YEARS = 11
CITY_LAG = 3
SEATS_AHEAD = 11
SHOCK_AGE = 70  # months ago
THEMES = {
    "transport": "airport train taxi ferry tram transfer station shuttle",
    "lodging": "hotel apartment hostel breakfast neighbourhood guesthouse balcony",
    "sights": "museum castle lighthouse gallery cathedral market harbour",
    "rising": "beach festival sailing picnic sunset swimming",
    "falling": "rain refund closure heating umbrella cancellation",
}


def simulate(folder: Path, today: date) -> None:
    random = np.random.default_rng(SEED)
    past = 12 * YEARS
    months = pd.period_range(
        end=pd.Period(today, "M") - 1 + SEATS_AHEAD, periods=past + SEATS_AHEAD
    )
    steps = np.arange(len(months))

    def noise(size: float) -> np.ndarray:
        return np.exp(random.normal(0, size, len(months)))

    def season(strength: float) -> np.ndarray:
        return np.exp(strength * np.cos(2 * np.pi * (months.month.to_numpy() - 7.4) / 12))

    since_shock = steps - (past - SHOCK_AGE)
    shock = np.where(since_shock >= 0, 0.9 * np.exp(-since_shock.clip(min=0) / 7), 0)
    easter = np.exp(0.012 * holiday_days((), months)["easter"])
    # Demand wanders, and the signals see where it has gone before the late counts do.
    wander = np.exp(np.cumsum(random.normal(0.002, 0.025, len(months))))
    demand = wander * season(0.3) * easter * (1 - shock)

    cave = 9_000 * np.exp(0.002 * steps) * season(0.9) * easter * (1 + 0.5 * shock) * noise(0.06)
    counts = {
        "simulated_city": pd.Series(800_000 * demand * noise(0.015), months)[: past - CITY_LAG],
        "simulated_cave": pd.Series(cave, months)[:past],
        "simulated_new_site": pd.Series(4_000 * season(0.2) * noise(0.08), months)[past - 9 : past],
    }
    visitors = pd.concat(counts, names=["destination", "month"]).round().astype(int).astype(str)
    visitors = visitors.rename("visitors").reset_index()
    is_shut = (visitors.destination == "simulated_cave") & (visitors.month.dt.month <= 2)
    visitors.loc[is_shut, "visitors"] = "closed"
    visitors.to_csv(folder / "simulated_visitors.csv", index=False)

    seats = (1_100_000 * demand * noise(0.02)).round().astype(int)
    pd.DataFrame({"month": months, "seats": seats}).to_csv(
        folder / "simulated_seats.csv", index=False
    )

    interest = {
        "port fable hotel": demand * noise(0.03),
        "port fable museum": demand * noise(0.08),
        "port fable football": noise(0.2),
    }
    _write_trends(folder, pd.DataFrame(interest, months)[: past + 1])
    _write_cases(
        folder, pd.Series(60_000 * shock * noise(0.3), months)[past - SHOCK_AGE - 2 : past]
    )
    _write_forum(folder, pd.Series(demand, months)[:past], random)


def _write_trends(folder: Path, interest: pd.DataFrame) -> None:
    scaled = (100 * interest / interest.max().max()).round().astype(int)
    table = scaled.add_suffix(": (Simulated)").to_csv(index_label="Month")
    (folder / "simulated_trends.csv").write_text(f"Category: All categories\n\n{table}")


def _write_cases(folder: Path, monthly: pd.Series) -> None:
    sundays = pd.date_range(monthly.index[0].start_time, monthly.index[-1].end_time, freq="W")
    cases = (monthly[sundays.to_period("M")].to_numpy() / 4).round().astype(int)
    pd.DataFrame(
        {
            "Date_reported": sundays,
            "Country_code": "XA",
            "Country": "Simulated country",
            "WHO_region": "",
            "New_cases": cases,
            "Cumulative_cases": cases.cumsum(),
            "New_deaths": 0,
            "Cumulative_deaths": 0,
        }
    ).to_csv(folder / "simulated_cases.csv", index=False)


def _write_forum(folder: Path, demand: pd.Series, random: np.random.Generator) -> None:
    threads: list[tuple[int, str, str, int]] = []
    for month, has_risen in (demand.diff() > 0).items():
        themes = ["transport", "lodging", "sights", "rising" if has_risen else "falling"]
        for _ in range(random.poisson(5 + 25 * demand[month])):
            words = random.choice(THEMES[random.choice(themes)].split(), 3, replace=False)
            created = f"{month}-{random.integers(1, month.days_in_month + 1):02}"
            threads.append((len(threads), " ".join(words).capitalize(), created, random.poisson(3)))
    table = pd.DataFrame(threads, columns=["id", "title", "created", "replies"])
    table.to_csv(folder / "simulated_forum.csv", index=False)
