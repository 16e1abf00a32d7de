"""Latent Dirichlet allocation over titles, and the choice of how many topics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

TOP_WORDS = 20
TITLE_PRIOR, WORD_PRIOR = 0.1, 0.05  # a title is about one thing, and a topic has few words
HELD_OUT_SHARE = 0.1
STARTS, START_PASSES = 6, 30


@dataclass(frozen=True, eq=False)
class Corpus:
    """An entry for each use of a word in a title."""

    vocabulary: list[str]
    title_count: int
    titles: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, titles: Sequence[Sequence[str]]) -> Self:
        """A word used once links no two titles, and is left out."""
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
        """Word numbers, by topic and rank."""
        return np.argsort(-self.of_words.T, kind="stable")[:, :TOP_WORDS]

    def log_chance(self, titles: np.ndarray, words: np.ndarray) -> float:
        """Of each of these words in its title, on average."""
        return float(np.log((self.of_titles[titles] * self.of_words[words]).sum(axis=1)).mean())


def fit_topics(corpus: Corpus, count: int, passes: int, kept: np.ndarray | None = None) -> Topics:
    """By collapsed variational Bayes (CVB0), the largest topic first.

    Every word is updated at once. The libraries loop over documents in Python, which for
    thousands of three-word titles is nearly all overhead.
    """
    titles, words = (a if kept is None else a[kept] for a in (corpus.titles, corpus.words))
    by_title, by_word = _adder(titles, corpus.title_count), _adder(words, len(corpus.vocabulary))

    def improved(belief: np.ndarray, passes: int) -> np.ndarray:
        for _ in range(passes):
            in_word = by_word @ belief
            update = (by_title @ belief + TITLE_PRIOR).take(titles, axis=0) - belief
            update *= (in_word + WORD_PRIOR).take(words, axis=0) - belief
            update /= in_word.sum(axis=0) + WORD_PRIOR * len(in_word) - belief
            # Half a step, or the two words of a short title would swap topics for ever.
            belief = (belief + update / np.einsum("uk->u", update)[:, None]) / 2
        return belief

    def topics(belief: np.ndarray) -> Topics:
        of_titles, of_words = by_title @ belief + TITLE_PRIOR, by_word @ belief + WORD_PRIOR
        return Topics(of_titles / of_titles.sum(axis=1)[:, None], of_words / of_words.sum(axis=0))

    # A single start often splits one theme in two and merges two others.
    guesses = np.random.default_rng(0).dirichlet(np.ones(count), (STARTS, len(words)))
    starts = (improved(guess.astype(np.float32), START_PASSES) for guess in guesses)
    belief = improved(max(starts, key=lambda b: topics(b).log_chance(titles, words)), passes)
    return topics(belief[:, np.argsort(-belief.sum(axis=0))])


def assess(corpus: Corpus, count: int, passes: int) -> tuple[float, float]:
    """Perplexity on words hidden from the fit, and coherence."""
    order = np.random.default_rng(0).permutation(len(corpus.words))
    is_hidden = order < HELD_OUT_SHARE * len(order)
    topics = fit_topics(corpus, count, passes, ~is_hidden)
    perplexity = np.exp(-topics.log_chance(corpus.titles[is_hidden], corpus.words[is_hidden]))
    return float(perplexity), coherence(corpus, topics.top_words)


def coherence(corpus: Corpus, top_words: np.ndarray) -> float:
    """UMass: the mean log chance that a title with one top word holds a lesser one too."""
    is_used = sparse.csc_array((np.ones(len(corpus.words)), (corpus.titles, corpus.words))).sign()
    lesser, greater = np.tril_indices(top_words.shape[1], -1)
    scores = []
    for words in top_words:
        together = (is_used[:, words].T @ is_used[:, words]).toarray() / corpus.title_count
        scores.append(np.log((together[lesser, greater] + 1e-12) / together[greater, greater]))
    return float(np.mean(scores))


def _adder(groups: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that adds up rows by group."""
    ones = np.ones(len(groups), np.float32)
    return sparse.csr_array((ones, (groups, np.arange(len(groups)))), shape=(count, len(groups)))
