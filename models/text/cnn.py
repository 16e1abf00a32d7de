"""The text CNN. Import it inside functions: torch and gensim are slow to load."""

from collections.abc import Sequence

import numpy as np
import torch
from gensim.models import Word2Vec
from torch import nn
from torch.nn.functional import cross_entropy

from models.seeding import seeded

# These are judgements. Only the filters' widths and number are tuned, for each forum.
LABEL_SMOOTHING = 0.1
DENSE_SIZE = 16
DROPOUT = 0.5
LEARNING_RATE = 0.01
MONTHS_PER_STEP = 32


def embed(
    titles: Sequence[Sequence[str]], months: Sequence[Sequence[str]], size: int, seed: int
) -> torch.Tensor:
    """Each month's words as word2vec vectors learned from the titles, by month, size and place."""
    vectors = Word2Vec(titles, vector_size=size, min_count=2, sg=1, workers=1, seed=seed).wv
    # Trained on so little text, all vectors point much the same way until they are centred.
    centred = vectors.vectors - vectors.vectors.mean(axis=0)
    table = np.vstack([centred / np.linalg.norm(centred, axis=1)[:, None].clip(1e-9), [0] * size])
    numbers = np.full((len(months), max(map(len, months))), -1)
    for row, words in zip(numbers, months, strict=True):
        row[: len(words)] = [vectors.key_to_index.get(word, -1) for word in words]
    return torch.from_numpy(table.astype(np.float32)[numbers]).transpose(1, 2).contiguous()


class TextCnn(nn.Module):
    def __init__(self, embedding_size: int, widths: Sequence[int], filters: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(embedding_size, filters, width, padding=width // 2) for width in widths
        )
        self.dense = nn.Sequential(
            # Maxima over hundreds of words differ little between months until standardised.
            nn.BatchNorm1d(filters * len(widths), affine=False, momentum=0.5),
            nn.Dropout(DROPOUT),
            nn.Linear(filters * len(widths), DENSE_SIZE),
            nn.ReLU(),
            nn.Linear(DENSE_SIZE, 2),
        )

    def forward(self, months: torch.Tensor) -> torch.Tensor:
        """The logits of "did not rise" and "rose"."""
        pooled = [convolve(months).max(dim=2).values for convolve in self.convolutions]
        return self.dense(torch.cat(pooled, dim=1))


def classify(
    train: torch.Tensor,
    rose: np.ndarray,
    test: torch.Tensor,
    widths: Sequence[int],
    filters: int,
    epochs: int,
    seed: int,
) -> np.ndarray:
    """Train on some months, and return the probability that visitors rose in the others."""
    labels = torch.from_numpy(rose.astype(np.int64))
    with seeded(seed):
        network = TextCnn(train.shape[1], widths, filters)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        for _ in range(epochs):
            for batch in torch.randperm(len(train)).tensor_split(-(-len(train) // MONTHS_PER_STEP)):
                optimiser.zero_grad()
                logits = network(train[batch])
                cross_entropy(logits, labels[batch], label_smoothing=LABEL_SMOOTHING).backward()
                optimiser.step()
    with torch.no_grad():
        return network.eval()(test).softmax(dim=1)[:, 1].double().numpy()
