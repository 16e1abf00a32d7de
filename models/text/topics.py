"""Latent Dirichlet allocation over titles, and the choice of how many topics."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from tomotopy import LDAModel

# These are judgements, and none was tuned on a forecast's accuracy.
TOP_WORDS = 20  # that describe a topic
TITLE_PRIOR, WORD_PRIOR = 0.1, 0.05  # sparse: a title is about one thing, and a topic has few words
HELD_OUT_SHARE = 0.1  # of the words, on which perplexity is measured
STARTS, START_PASSES = 6, 30  # a single start often splits one theme in two and merges two others


@dataclass(frozen=True, eq=False)
class Corpus:
    """The tokens of the titles, in order: each has a title's number and a word's."""

    vocabulary: list[str]
    title_count: int
    titles: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, titles: Sequence[Sequence[str]]) -> Self:
        """Number the words, leaving out those used once, which link no two titles."""
        counts = Counter(word for title in titles for word in title)
        vocabulary = sorted(word for word, count in counts.items() if count > 1)
        number = {word: n for n, word in enumerate(vocabulary)}
        uses = [(n, number[w]) for n, title in enumerate(titles) for w in title if w in number]
        return cls(vocabulary, len(titles), *np.array(uses, int).reshape(-1, 2).T)


class Topics(NamedTuple):
    of_titles: np.ndarray  # by title and topic; each row adds up to one
    of_words: np.ndarray  # by word and topic; each column adds up to one

    @property
    def top_words(self) -> np.ndarray:
        """The numbers of each topic's likeliest words, by topic and rank."""
        return np.argsort(-self.of_words.T, kind="stable")[:, :TOP_WORDS]

    def log_likelihood(self, titles: np.ndarray, words: np.ndarray) -> float:
        """Return the mean log probability of these words in these titles."""
        return float(np.log((self.of_titles[titles] * self.of_words[words]).sum(axis=1)).mean())


def fit_topics(corpus: Corpus, count: int, passes: int, kept: np.ndarray | None = None) -> Topics:
    """Fit LDA to the `kept` words, by default all, and return the topics, largest first.

    It uses tomotopy's collapsed Gibbs sampler; benchmarks/lda.py compares the other libraries.
    """
    titles, words = (a if kept is None else a[kept] for a in (corpus.titles, corpus.words))
    numbers, starts = np.unique(titles, return_index=True)
    documents = [list(map(str, title)) for title in np.split(words, starts[1:])]

    def started(seed: int) -> LDAModel:
        model = LDAModel(k=count, alpha=TITLE_PRIOR, eta=WORD_PRIOR, seed=seed)
        model.optim_interval = 0  # keep the priors as they are
        for document in documents:
            model.add_doc(document)
        model.train(START_PASSES, workers=1)  # more threads would make it unrepeatable
        return model

    model = max(map(started, range(STARTS)), key=lambda model: model.ll_per_word)
    model.train(passes, workers=1)
    # A title or word that was held out whole has only its prior.
    of_titles = np.full((corpus.title_count, count), 1 / count)
    of_titles[numbers] = [document.get_topic_dist() for document in model.docs]
    of_words = np.full((len(corpus.vocabulary), count), WORD_PRIOR)
    of_words[list(map(int, model.used_vocabs))] = np.transpose(
        [model.get_topic_word_dist(topic, normalize=False) for topic in range(count)]
    )
    order = np.argsort(-of_words.sum(axis=0), kind="stable")
    return Topics(of_titles[:, order], (of_words / of_words.sum(axis=0))[:, order])


def assess(
    corpus: Corpus, count: int, passes: int, fit: Callable[..., Topics] = fit_topics
) -> tuple[float, float]:
    """Return the perplexity of held-out words, and the coherence of the topics."""
    order = np.random.default_rng(0).permutation(len(corpus.words))
    is_hidden = order < HELD_OUT_SHARE * len(order)
    topics = fit(corpus, count, passes, ~is_hidden)
    perplexity = np.exp(-topics.log_likelihood(corpus.titles[is_hidden], corpus.words[is_hidden]))
    return float(perplexity), coherence(corpus, topics.top_words)


def coherence(corpus: Corpus, top_words: np.ndarray) -> float:
    """Return UMass coherence: the mean log probability of a top word, given a likelier one."""
    is_used = sparse.csc_array((np.ones(len(corpus.words)), (corpus.titles, corpus.words))).sign()
    lesser, greater = np.tril_indices(top_words.shape[1], -1)
    scores = []
    for words in top_words:
        together = (is_used[:, words].T @ is_used[:, words]).toarray() / corpus.title_count
        scores.append(np.log((together[lesser, greater] + 1e-12) / together[greater, greater]))
    return float(np.mean(scores))
