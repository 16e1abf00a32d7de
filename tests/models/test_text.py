"""Topics, keywords and the text CNN, on made-up titles."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from flows.demo.simulator import THEMES
from models.text.keywords import propose_keywords
from models.text.reading import ForumReader, TopicScore, choose_topic_count
from models.text.words import words_of
from tests.models.made_up import START, history_of

MONTHS = 96


def forum(titles_tell, months=MONTHS):
    random = np.random.default_rng(0)
    rose = random.random(months) < 0.5
    said = rose if titles_tell else random.random(months) < 0.5
    titles = {}
    for step in range(months):
        themes = ["transport", "lodging", "sights", "rising" if said[step] else "falling"]
        words = (random.choice(THEMES[themes[n % 4]].split(), 3) for n in range(24))
        titles[START + step] = tuple(map(" ".join, words))
    return history_of(1000 + np.where(rose, 10, -10).cumsum(), titles=titles, name="Madeup")


def read(history, **settings):
    return ForumReader(budget="small", **settings).tune(history).read(history)


def test_the_most_coherent_count_near_the_best_perplexity_wins():
    scores = [TopicScore(3, 100.9, -3), TopicScore(4, 100, -4), TopicScore(5, 101.1, -1)]
    assert choose_topic_count(scores) == 3


@pytest.mark.parametrize(
    ("perplexities", "coherences", "chosen"),
    [  # Tables 2 and 3 of Wu, Wang and Zeng: Paris, Amsterdam and Lisbon
        ("856.12 855.84 850.39 856.33 860.11 858.67", "6.51 7.41 6.09 8.90 9.03 9.98", 5),
        ("743.62 740.69 743.93 746.75 749.42 751.77", "8.24 10.19 9.88 11.40 11.35 12.65", 3),
        ("589.53 585.98 589.90 586.72 588.85 595.80", "11.96 11.03 11.32 12.47 12.85 12.64", 4),
    ],
)
def test_the_paper_s_scores_give_its_topic_counts(perplexities, coherences, chosen):
    rows = zip(range(3, 9), perplexities.split(), coherences.split(), strict=True)
    assert choose_topic_count([TopicScore(n, float(p), -float(c)) for n, p, c in rows]) == chosen


def test_topics_recover_the_planted_themes_and_share_out_each_month():
    reading = read(forum(True))
    assert list(reading.topic_scores.topic_count) == [3, 4, 5, 6, 7, 8]
    themes = {name: set(words.split()) for name, words in THEMES.items()}
    tops = [set(words.split(", ")[:3]) for words in reading.topics.top_words]
    assert {name for name in themes for top in tops if top <= themes[name]} == set(THEMES)
    assert reading.shares.groupby("month").share.sum().to_numpy() == pytest.approx(1)
    assert "Madeup airport" in reading.candidates


@pytest.mark.parametrize(("titles_tell", "low", "high"), [(True, 0.9, 1), (False, 0.3, 0.68)])
def test_the_cnn_is_scored_out_of_sample_beside_two_guesses(titles_tell, low, high):
    reading = read(forum(titles_tell), topic_count=4)
    scores = reading.scores.set_index("classifier").accuracy
    assert list(scores.index) == ["cnn", "majority", "same_month_last_year"]
    assert low <= scores["cnn"] <= high
    assert np.isnan(reading.upturn[: MONTHS // 2]).all()


def test_with_too_little_text_the_cnn_is_skipped_with_the_reason():
    reading = read(forum(True, months=20), topic_count=3)
    assert reading.upturn is None
    assert "needs 36 counted months" in reading.skipped
    few = replace(forum(True), titles={pd.Period("2015-01", "M"): ("one title",)})
    assert "needs 100 forum titles" in ForumReader().objection(few)


def test_generic_words_and_plurals_make_no_keyword():
    titles = ["Advice on Paris museums in July?", "Paris museum advice"] * 3
    assert set(propose_keywords(titles, "Paris", "en")) == {"Paris", "Paris museum"}


def test_stop_words_follow_the_language():
    assert words_of("Die Fähre und der Hafen", "de") == ["fähre", "hafen"]
    assert "und" in words_of("Die Fähre und der Hafen", "pt")
