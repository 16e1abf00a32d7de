"""Read a destination's forum titles: topics, keywords and the chance that visitors rose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.snapshot import History
from models.model import Budget
from models.text.keywords import topic_keywords
from models.text.upturn import LEADS, SCORE_COLUMNS, Samples
from models.text.words import sample, words_of

TOPIC_COUNTS = range(3, 9)  # those that Wu, Wang and Zeng try
PERPLEXITY_TOLERANCE = 0.01  # gives that paper's three choices from its tables
UNTUNED_TOPIC_COUNT = 5  # a judgement
FEWEST_TITLES, FEWEST_WORDS = 100, 20  # for topics to mean anything; judgements

Words = dict[pd.Period, list[list[str]]]  # by month, then title


class TextBudget(NamedTuple):
    titles: int
    topic_passes: int
    month_words: int
    embedding_size: int
    epochs: int
    folds: int
    widths: tuple[tuple[int, ...], ...]  # the grid; the first of each serves an untuned reader
    filters: tuple[int, ...]


BUDGETS = {  # judgements of what is worth the time
    "full": TextBudget(20_000, 100, 400, 32, 20, 3, ((1, 2, 3), (2, 3, 4), (3, 4, 5)), (16, 32)),
    "small": TextBudget(2_000, 20, 100, 16, 10, 1, ((1, 2, 3),), (8,)),
}


class TopicScore(NamedTuple):
    topic_count: int
    perplexity: float
    coherence: float


@dataclass(frozen=True, eq=False)
class Reading:
    topics: pd.DataFrame  # topic, top_words
    shares: pd.DataFrame  # topic, month, share
    topic_scores: pd.DataFrame  # topic_count, perplexity, coherence, is_chosen; empty if untuned
    candidates: tuple[str, ...]  # search keywords, best first
    upturn: np.ndarray | None  # for `History.months`: out-of-sample chances, NaN elsewhere
    scores: pd.DataFrame  # classifier, accuracy, precision, recall, f1, months
    skipped: str | None  # why the CNN was, in which case there is no upturn and no scores


def choose_topic_count(scores: Sequence[TopicScore]) -> int:
    """The most coherent of those within 1% of the best perplexity."""
    limit = min(score.perplexity for score in scores) * (1 + PERPLEXITY_TOLERANCE)
    return max((s for s in scores if s.perplexity <= limit), key=lambda s: s.coherence).topic_count


@dataclass(frozen=True)
class ForumReader:
    """Like a model, it is pure and seeded, and `tune` chooses the settings left as None."""

    budget: Budget = "full"
    topic_count: int | None = None
    filter_widths: tuple[int, ...] | None = None
    filters: int | None = None  # of each width
    embedding_size: int | None = None  # this and the next follow the budget
    month_words: int | None = None
    seed: int = 0  # of the CNN and its embeddings
    topic_scores: tuple[TopicScore, ...] = ()  # what `tune` found

    def objection(self, history: History) -> str | None:
        titles = list(chain(*history.titles.values()))
        if len(titles) < FEWEST_TITLES:
            return f"needs {FEWEST_TITLES} forum titles, and has {len(titles)}"
        from models.text.topics import Corpus

        words = len(Corpus.of(list(chain(*self._words(history).values()))).vocabulary)
        if words < FEWEST_WORDS:
            return f"needs {FEWEST_WORDS} words that recur in the forum's titles, and has {words}"
        return None

    def tune(self, history: History) -> Self:
        words = self._words(history)
        return self._tune_topics(words)._tune_cnn(history, words)

    def read(self, history: History) -> Reading:
        words, profile = self._words(history), history.profile
        count = self.topic_count or UNTUNED_TOPIC_COUNT
        top_words, shares = self._topics(words, count)
        topic_scores = pd.DataFrame(self.topic_scores, columns=TopicScore._fields)
        samples = Samples.of(history)
        upturn, scores = None, pd.DataFrame(columns=SCORE_COLUMNS)
        if not (skipped := samples.objection()):
            upturn, scores = self._upturn(history, words, samples)
        return Reading(
            pd.DataFrame({"topic": range(1, count + 1), "top_words": map(", ".join, top_words)}),
            shares,
            topic_scores.assign(is_chosen=topic_scores["topic_count"] == count),
            topic_keywords(
                list(chain(*history.titles.values())),
                profile.name or profile.key.replace("_", " "),
                profile.language,
                set(chain(*top_words)),
            ),
            upturn,
            scores,
            skipped,
        )

    @property
    def _sizes(self) -> TextBudget:
        return BUDGETS[self.budget]

    def _words(self, history: History) -> Words:
        """Tokenise the titles, sampling busy months down to one size that fits the budget."""
        sizes = np.array([len(titles) for titles in history.titles.values()])
        most = self._sizes.titles
        while most > 1 and sizes.clip(max=most).sum() > self._sizes.titles:
            most = int(most * 0.95)
        return {
            month: [words_of(title, history.profile.language) for title in sample(titles, most)]
            for month, titles in sorted(history.titles.items())
        }

    def _tune_topics(self, words: Words) -> Self:
        from models.text.topics import Corpus, assess

        corpus = Corpus.of(list(chain(*words.values())))
        scores = tuple(
            TopicScore(count, *assess(corpus, count, self._sizes.topic_passes))
            for count in ([self.topic_count] if self.topic_count else TOPIC_COUNTS)
        )
        return replace(self, topic_count=choose_topic_count(scores), topic_scores=scores)

    def _topics(self, words: Words, count: int) -> tuple[list[list[str]], pd.DataFrame]:
        from models.text.topics import Corpus, fit_topics

        corpus = Corpus.of(list(chain(*words.values())))
        topics = fit_topics(corpus, count, self._sizes.topic_passes)
        months = pd.PeriodIndex(list(words), name="month").repeat(list(map(len, words.values())))
        titles = pd.DataFrame(topics.of_titles, months, range(1, count + 1), dtype=float)
        shares = titles.iloc[np.unique(corpus.titles)].groupby("month").mean().reset_index()
        return (
            [[corpus.vocabulary[word] for word in topic] for topic in topics.top_words],
            shares.melt("month", var_name="topic", value_name="share")[["topic", "month", "share"]],
        )

    def _cnn_candidates(self) -> list[Self]:
        widths = [self.filter_widths] if self.filter_widths else self._sizes.widths
        filters = [self.filters] if self.filters else self._sizes.filters
        return [replace(self, filter_widths=w, filters=f) for w, f in product(widths, filters)]

    def _tune_cnn(self, history: History, words: Words) -> Self:
        samples, candidates = Samples.of(history), self._cnn_candidates()
        if samples.objection():
            return self
        if len(candidates) == 1:
            return candidates[0]
        classify = self._classifier(history, words, samples)
        train, test = np.split(samples.first_training, [2 * len(samples.first_training) // 3])
        return min(
            candidates,
            key=lambda reader: np.mean((classify(reader, train, test) - samples.rose[test]) ** 2),
        )

    def _upturn(
        self, history: History, words: Words, samples: Samples
    ) -> tuple[np.ndarray, pd.DataFrame]:
        classify = self._classifier(history, words, samples)
        upturn = np.full(len(history.months), np.nan)
        for train, test in samples.folds(self._sizes.folds):
            upturn[samples.steps[test]] = classify(self._cnn_candidates()[0], train, test)
        return upturn, samples.scores(upturn[samples.steps], self._sizes.folds)

    def _classifier(
        self, history: History, words: Words, samples: Samples
    ) -> Callable[["ForumReader", np.ndarray, np.ndarray], np.ndarray]:
        """Embed the months once, and return a function that trains and applies a CNN to them.

        It reads the titles at the lead that suits its training months, and gives NaN without them.
        """
        from models.text.cnn import classify, embed, likeliest_lead

        sizes = self._sizes
        length, size = self.month_words or sizes.month_words, self.embedding_size
        read = history.months[: samples.steps[-1] + 1]
        texts = [list(chain(*words.get(month, ())))[:length] for month in read]
        months = embed(list(chain(*words.values())), texts, size or sizes.embedding_size, self.seed)

        def chances(reader: ForumReader, train: np.ndarray, test: np.ndarray) -> np.ndarray:
            assert reader.filter_widths and reader.filters
            settings = (reader.filter_widths, reader.filters, sizes.epochs, self.seed)
            taught, changes = samples.steps[train], samples.changes[train]
            lead = likeliest_lead({lead: months[taught - lead] for lead in LEADS}, changes)
            asked = months[samples.steps[test] - lead]
            found = classify(months[taught - lead], changes, asked, *settings)
            return np.where(samples.has_titles[lead, test], found, np.nan)

        return chances
