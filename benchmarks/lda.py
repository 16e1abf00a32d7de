"""tomotopy's LDA, which we use, beside scikit-learn's and gensim's, in CPU time and quality.

Each does what a tuned forum costs: a fit for every topic count, on real titles about Nepal.
All have the same priors, and are scored by the same code on the same hidden words.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_table, shared_file
from models.text.reading import BUDGETS, TOPIC_COUNTS
from models.text.topics import TITLE_PRIOR, WORD_PRIOR, Corpus, Topics, assess, fit_topics
from models.text.words import words_of


def word_counts(corpus: Corpus, kept: np.ndarray) -> sparse.csr_matrix:
    places = (corpus.titles[kept], corpus.words[kept])
    shape = (corpus.title_count, len(corpus.vocabulary))
    return sparse.csr_matrix((np.ones(kept.sum()), places), shape)


def normalised(of_titles: np.ndarray, of_words: np.ndarray) -> Topics:
    return Topics(of_titles / of_titles.sum(axis=1)[:, None], of_words / of_words.sum(axis=0))


def scikit_learn(corpus: Corpus, count: int, passes: int, kept: np.ndarray, method: str) -> Topics:
    priors = {"doc_topic_prior": TITLE_PRIOR, "topic_word_prior": WORD_PRIOR}
    model = LatentDirichletAllocation(
        count,
        learning_method=method,
        max_iter=passes,
        total_samples=corpus.title_count,
        random_state=0,
        **priors,
    )
    return normalised(model.fit_transform(word_counts(corpus, kept)), model.components_.T)


def gensim(corpus: Corpus, count: int, passes: int, kept: np.ndarray) -> Topics:
    titles = list(Sparse2Corpus(word_counts(corpus, kept), documents_columns=False))
    model = LdaModel(
        titles,
        count,
        dict(enumerate(corpus.vocabulary)),
        passes=passes,
        alpha=TITLE_PRIOR,
        eta=WORD_PRIOR,
        eval_every=None,
        random_state=0,
    )
    return normalised(model.inference(titles)[0], model.get_topics().T)


def measure(corpus: Corpus, fit: Callable[..., Topics], passes: int) -> dict[str, float]:
    began = time.process_time()
    scores = [assess(corpus, count, passes, fit) for count in TOPIC_COUNTS]
    perplexity, coherence = np.mean(scores, axis=0)
    seconds = time.process_time() - began
    return {"CPU seconds": seconds, "perplexity": perplexity, "coherence": coherence}


if __name__ == "__main__":
    threads = pd.read_csv(shared_file("data/forums/nepal_forum_titles.csv")).dropna(subset="title")
    nepal = Corpus.of([words_of(title, "en") for title in threads.title])
    entries = {
        "tomotopy": (fit_topics, BUDGETS["full"].topic_passes),
        "scikit-learn, batch, 10 passes": (partial(scikit_learn, method="batch"), 10),
        "scikit-learn, batch, 30 passes": (partial(scikit_learn, method="batch"), 30),
        "scikit-learn, online, 10 passes": (partial(scikit_learn, method="online"), 10),
        "gensim, 10 passes": (gensim, 10),
    }
    with threadpool_limits(1):
        rows = {name: measure(nepal, *entry) for name, entry in entries.items()}
    title = f"{nepal.title_count} titles: lower perplexity and higher coherence are better"
    print_table(title, pd.DataFrame(rows).T, "{:.1f}")
