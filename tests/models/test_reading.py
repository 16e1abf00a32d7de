"""Histories whose continuation is plain, with nothing declared. Counts are made up, or say so."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.history.calendar_terms import holiday_days
from models.history.reading import PastReader
from models.history.snapshot import View
from models.registry import FAST, MODELS
from tests.models.made_up import START, history_of, seasonal_counts
from tests.models.made_up_archive import versions_of
from tests.models.published import CHEAP, Published

MONTHS = pd.period_range(START, periods=156)
TRUTH = seasonal_counts(len(MONTHS), noise=0.03)
KNOWN = 96  # to December 2019, so that no built-in date helps
NEXT_YEAR = TRUTH[KNOWN : KNOWN + 12].sum()


def changed(months, factor):
    counts = TRUTH[:KNOWN].copy()
    counts[months] *= factor
    return counts


def kinds(published):
    return [episode.kind for episode in published.episodes]


def test_an_ordinary_history_has_no_episode_and_no_note():
    published = Published(TRUTH[:KNOWN])
    assert (published.episodes, published.notes) == ((), {})
    assert published.years[0] == pytest.approx(NEXT_YEAR, rel=0.03)


@pytest.mark.parametrize("months_open", [3, 8])
def test_a_site_that_reopens_after_years_is_forecast_open(months_open):
    published = Published(changed(slice(-months_open - 36, -months_open), 0))
    assert published.years[0] == pytest.approx(NEXT_YEAR, rel=0.1)
    assert [episode.description for episode in published.episodes] == ["No visitors for 36 months"]


def test_a_site_that_has_been_shut_for_long_stays_shut_but_may_reopen():
    published = Published(changed(slice(-20, None), 0), horizon=60)
    assert not published.years.any()
    assert (published.months.q95 > 0).all()
    assert "not_disrupted" in published.notes["final_zeros"].note
    confirmed = Published(changed(slice(-20, None), 0), undisrupted=(MONTHS[KNOWN - 1],))
    assert not confirmed.months.q95.any()


@pytest.mark.parametrize("zeros", [1, 3])
def test_a_few_final_zeros_are_a_doubt_that_a_declaration_settles(zeros):
    counts = changed(slice(-zeros, None), 0)
    published = Published(counts)
    assert published.years[0] == pytest.approx(NEXT_YEAR, rel=0.1)
    assert published.months.q10.iloc[0] == 0
    assert '`closed = ["2019-1' in published.notes["final_zeros"].note
    settled = Published(counts, closed=tuple(MONTHS[KNOWN - zeros : KNOWN]))
    assert settled.notes == {}
    assert (settled.months.q05 > 0.7 * TRUTH[KNOWN : KNOWN + 24]).all()


@pytest.mark.parametrize("factor", [0.1, 2, 5])
def test_an_odd_last_month_is_a_doubt_that_either_setting_settles(factor):
    counts, last = changed(-1, factor), (MONTHS[KNOWN - 1],)
    published = Published(counts)
    assert published.years[0] == pytest.approx(NEXT_YEAR, rel=0.08)
    assert '`disrupted = ["2019-12"]`' in published.notes["doubt"].note
    first = published.months.iloc[0] / TRUTH[KNOWN]
    assert first.q05 < min(1, 1.5 * factor) and first.q95 > max(1, factor / 1.5)
    passing, lasting = Published(counts, disrupted=last), Published(counts, undisrupted=last)
    assert passing.notes == lasting.notes == {}
    assert passing.years[0] == pytest.approx(NEXT_YEAR, rel=0.04)
    assert lasting.years[0] == pytest.approx(factor * NEXT_YEAR, rel=0.1)


@pytest.mark.parametrize(("factor", "months"), [(0.1, 18), (0.001, 30), (3, 15), (1000, 30)])
def test_a_lasting_step_sets_the_level(factor, months):
    published = Published(changed(slice(-months, None), factor))
    assert published.years[0] == pytest.approx(factor * NEXT_YEAR, rel=0.05)
    [step] = published.episodes
    assert (step.kind, step.first_month) == ("step", MONTHS[KNOWN - months])


def test_a_season_that_moved_for_good_is_the_new_season():
    counts = np.append(TRUTH[:60], TRUTH[58 : KNOWN - 2])
    forecast = Published(counts).months.q50[:12].to_numpy()
    assert forecast == pytest.approx(TRUTH[KNOWN - 2 : KNOWN + 10], rel=0.12)


def test_a_recovery_goes_on():
    share = np.append(np.full(20, 0.03), 1 - 0.97 * 0.87 ** np.arange(1, 9))
    published = Published(changed(slice(-28, None), share))
    ahead = published.months.q50.to_numpy() / TRUTH[KNOWN : KNOWN + 24]
    assert 0.95 * share[-1] < ahead[:3].mean() < ahead[-3:].mean() < 1.15
    [collapse] = published.episodes
    assert (collapse.kind, collapse.first_month, collapse.is_ongoing) == (
        "collapse",
        MONTHS[68],
        True,
    )


def test_a_fall_that_all_destinations_share_is_no_one_off():
    def sites(factor):
        return {
            f"other_{n}": seasonal_counts(KNOWN, n + 1) * np.append([1] * 95, factor)
            for n in range(4)
        }

    alone, shared = (Published(changed(-1, 0.3), sites(factor)) for factor in (1, 0.3))
    assert shared.months.q50.iloc[0] < 0.5 * TRUTH[KNOWN] < alone.months.q50.iloc[0]


def test_a_record_summer_is_named_and_not_expected_again():
    published = Published(changed(slice(77, 81), 1.8))
    [spell] = published.episodes
    assert (spell.kind, spell.first_month, spell.is_ongoing) == ("spell", MONTHS[77], False)
    assert published.years[0] == pytest.approx(NEXT_YEAR, rel=0.06)


@pytest.mark.parametrize("yearly", [0.85, 1.3, 2])
def test_steady_growth_goes_on_and_then_slows(yearly):
    truth = seasonal_counts(KNOWN + 12, growth=np.log(yearly) / 12)
    published = Published(truth[:KNOWN], horizon=60)
    assert published.episodes == ()
    assert published.years[0] == pytest.approx(truth[KNOWN:].sum(), rel=0.15)
    assert abs(np.log(published.years[4] / published.years[3])) < abs(np.log(yearly)) / 2


@pytest.mark.parametrize("like", [None, "cave"])
def test_a_new_site_takes_the_season_of_those_it_resembles(like):
    others = {"cave": 3 * seasonal_counts(KNOWN, 1), "ski": np.roll(seasonal_counts(KNOWN, 2), 6)}
    published = Published(changed(slice(-6), np.nan), others, like=like)
    assert published.months.q50[:12].to_numpy() == pytest.approx(TRUTH[KNOWN:108], rel=0.15)
    assert "with the season of" in published.notes["short_history"].note


def test_a_few_days_of_an_opening_month_are_no_low_season():
    published = Published(np.append(np.zeros(30), [900, 12_000, 13_000, 13_500, 11_800]))
    assert published.months.q50.between(10_000, 15_000).all()
    assert list(published.notes) == ["short_history"]


@pytest.mark.parametrize("winters", [0, np.nan])
@pytest.mark.parametrize("is_declared", [False, True])
def test_winters_are_forecast_shut_however_they_are_recorded(winters, is_declared):
    is_winter = ~MONTHS.month.isin(range(4, 11))
    declared = tuple(MONTHS[:94][is_winter[:94]]) * is_declared
    published = Published(np.where(is_winter, winters, TRUTH)[:94], closed=declared)
    assert not published.months[is_winter[94:118]].to_numpy().any()
    assert published.years[0] == pytest.approx(TRUTH[99:106].sum(), rel=0.05)
    assert published.episodes[-1].description == "Shut every year from November to March"
    assert ("never_counted" in published.notes) == (np.isnan(winters) and not is_declared)
    assert np.isfinite(published.history.visitors).all()


def test_a_first_winter_opening_leaves_the_summer_alone():
    counts = np.where(MONTHS.month.isin(range(4, 11)), TRUTH, 0)[:KNOWN]
    counts[-2:] = TRUTH[KNOWN - 2 : KNOWN]
    assert Published(counts).months.q50["2020-07"] == pytest.approx(TRUTH[102], rel=0.15)


def test_two_lockdowns_are_no_season_and_a_planned_closure_is_shut():
    counts = TRUTH[:120].copy()
    counts[[99, 111]] = 0
    medians = Published(counts, closed=(MONTHS[125],)).months.q50
    assert list(medians.index[medians == 0]) == [MONTHS[125]]


def test_two_blank_julys_do_not_rule_july_out():
    counts = TRUTH[:26].copy()
    counts[[6, 18]] = np.nan
    published = Published(counts)
    assert published.months.q90["2014-07"] > 0.8 * TRUTH[30]
    assert "July" in published.notes["never_counted"].note


def test_no_month_of_a_hut_with_few_visitors_is_ruled_out():
    random = np.random.default_rng(1)
    published = Published(random.integers(2, 10, 60) * (random.random(60) < 0.4))
    assert published.months.q90.between(2, 20).all()
    assert "closure" not in kinds(published)


@pytest.mark.parametrize("profile", [{"country": "CN"}, {"holidays_of": ("TW",)}, {}])
def test_a_large_feast_is_learned_in_full(profile):
    days = holiday_days(("CN",), MONTHS)["lunar_new_year"]
    truth = seasonal_counts(len(MONTHS), noise=0.02) * (1 + days / 9)
    published = Published(truth[:KNOWN], **profile)
    # The feast comes in January in 2020 and in February in 2021.
    peaks = published.months.q50.to_numpy()[[0, 13]]
    assert peaks == pytest.approx(truth[[KNOWN, KNOWN + 13]], rel=0.1)
    assert published.episodes == ()


def test_months_that_a_known_signal_explains_are_no_one_offs():
    concerts = np.isin(np.arange(KNOWN + 24), [17, 31, 46, 62, 75, 88, 101]) * 1.0
    signal = versions_of("signal:concerts", concerts, lag=-24)
    truth = TRUTH[: KNOWN + 24] * (1 + concerts)
    published = Published(truth[:KNOWN], signals=[signal])
    assert published.months.q50.iloc[5] > 1.5 * TRUTH[101]
    assert published.episodes == ()


@pytest.mark.parametrize("name", FAST[1:])
def test_the_real_pandemic_is_not_expected_to_come_round_again(shared, name):
    japan = pd.read_csv(shared / "bench/data/japan.csv")
    korea = japan[japan.destination == "South Korea"]
    history = history_of(korea.visitors, 60, start=pd.Period(korea.month.iloc[0], "M"))
    [reading] = PastReader().read([history])
    model = MODELS[name]()
    [forecast] = model.forecast([reading.view(history, model.view)])
    years = reading.to_counts(forecast.quantiles, model.view)[:, 5].reshape(5, 12).sum(axis=1)
    assert (
        0.8
        < years.min() / korea.visitors[-12:].sum()
        <= years.max() / korea.visitors[-12:].sum()
        < 2
    )


def eventful(seed):
    random = np.random.default_rng(seed)
    counts = seasonal_counts(int(random.integers(20, 70)), seed, noise=random.uniform(0.02, 0.15))
    first = int(random.integers(5, len(counts)))
    counts[first : first + int(random.integers(1, 20))] *= random.choice([0, 0.1, 0.5, 1, 3])
    return counts


few = settings(max_examples=6)


@few
@given(st.integers(0, 1000), st.sampled_from([0.001, 7, 1e5]))
def test_scaling_the_counts_scales_the_forecast(seed, factor):
    plain, scaled = (Published(eventful(seed) * each).months.to_numpy() for each in (1, factor))
    assert scaled == pytest.approx(factor * plain, rel=1e-3)


@few
@given(st.integers(0, 1000), st.integers(1, 11))
def test_zeros_before_the_opening_change_nothing(seed, zeros):
    with_zeros, without = (np.append([fill] * zeros, eventful(seed)) for fill in (0, np.nan))
    assert Published(with_zeros).months.to_numpy() == pytest.approx(
        Published(without).months.to_numpy()
    )


@few
@given(st.integers(0, 1000))
def test_neither_order_nor_company_changes_a_reading(seed):
    histories = [history_of(eventful(seed + n)) for n in range(4)]
    together, [alone] = PastReader().read(histories[::-1]), PastReader().read(histories[:1])
    assert together[-1].quantiles == pytest.approx(alone.quantiles)


def test_the_order_of_destinations_changes_nothing():
    others = {f"other_{n}": eventful(n) for n in range(3)}
    forward, backward = (
        Published(eventful(9), o) for o in (others, dict(reversed(others.items())))
    )
    np.testing.assert_array_equal(forward.months, backward.months)


@few
@given(st.integers(0, 1000))
def test_a_small_change_to_an_old_count_changes_little(seed):
    counts = np.append(seasonal_counts(24, seed), eventful(seed))
    nudged = counts * np.where(np.arange(len(counts)) == seed % 24, 1.03, 1)
    assert Published(nudged).years == pytest.approx(Published(counts).years, rel=0.02)


@given(
    months=st.integers(1, 200),
    level=st.sampled_from([0, 0.3, 50, 1e12]),
    noise=st.sampled_from([0, 0.05, 1.5]),
    spoiled=st.sampled_from([0, 0.1, 0.9]),
    filler=st.sampled_from([0, np.nan]),
    is_flat=st.booleans(),
)
def test_any_series_gets_ordered_quantiles_of_its_own_size(
    months, level, noise, spoiled, filler, is_flat
):
    counts = np.full(months, level, float) if is_flat else seasonal_counts(months, 1, level, noise)
    counts[1:-1][np.random.default_rng(months).random(max(months - 2, 0)) < spoiled] = filler
    history = history_of(counts)
    [reading] = PastReader().read([history])
    usual = reading.view(history, View.USUAL)
    for model in CHEAP.values():
        if model.view is View.USUAL and model.objection(usual) is None:
            quantiles = reading.to_counts(model.forecast([usual])[0].quantiles, model.view)
            assert (np.diff(quantiles, prepend=0) >= 0).all()
            assert quantiles[:, 5].max() <= 10 * np.nanmax(counts) + 1
