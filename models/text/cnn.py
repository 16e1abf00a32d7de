"""The text CNN. Import it inside functions: torch and gensim are slow to load."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from gensim.models import Word2Vec
from torch import nn
from torch.nn.functional import cross_entropy

from models.seeding import seeded

# These are judgements. Only the filters' widths and number are tuned, for each forum.
DENSE_SIZE = 16
DROPOUT = 0.5
LEARNING_RATE = 0.01
MONTHS_PER_STEP = 32
THEMES = 4  # principal components of the months' mean words, on which leads are compared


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


def likeliest_lead(months: Mapping[int, torch.Tensor], changes: np.ndarray) -> int:
    """The lead at which the months' mean word vectors explain most of the changes."""
    target = _soft_labels(changes) - 0.5

    def explained(lead: int) -> float:
        means = _mean_over_words(months[lead], months[lead]).numpy()
        themes = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0][:, :THEMES]
        return float(np.linalg.norm(target @ themes))

    return max(months, key=explained)


def _soft_labels(changes: np.ndarray) -> np.ndarray:
    """A slight rise is nearly a fall. With so few months, that is worth telling the network."""
    return (1 + np.tanh(changes / (np.median(np.abs(changes)) + 1e-9))) / 2


def _mean_over_words(values: torch.Tensor, months: torch.Tensor) -> torch.Tensor:
    is_word = months.any(dim=1, keepdim=True)
    return (values * is_word).sum(dim=2) / is_word.sum(dim=2).clamp(min=1)


class TextCnn(nn.Module):
    def __init__(self, embedding_size: int, widths: Sequence[int], filters: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(embedding_size, filters, width, padding=width // 2) for width in widths
        )
        self.dense = nn.Sequential(
            # Means over hundreds of words differ little between months until standardised.
            nn.BatchNorm1d(filters * len(widths), affine=False, momentum=0.5),
            nn.Dropout(DROPOUT),
            nn.Linear(filters * len(widths), DENSE_SIZE),
            nn.ReLU(),
            nn.Linear(DENSE_SIZE, 2),
        )

    def forward(self, months: torch.Tensor) -> torch.Tensor:
        """The logits of "did not rise" and "rose"."""
        # Tone is how often a phrase is used. A maximum would only tell whether it ever is.
        pooled = [
            _mean_over_words(convolve(months)[..., : months.shape[2]].relu(), months)
            for convolve in self.convolutions
        ]
        return self.dense(torch.cat(pooled, dim=1))


def classify(
    train: torch.Tensor,
    changes: np.ndarray,
    test: torch.Tensor,
    widths: Sequence[int],
    filters: int,
    epochs: int,
    seed: int,
) -> np.ndarray:
    """Train on some months, and return the probability that visitors rose in the others."""
    rose = torch.from_numpy(_soft_labels(changes)).float()
    labels = torch.stack([1 - rose, rose], dim=1)
    with seeded(seed):
        network = TextCnn(train.shape[1], widths, filters)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        for _ in range(epochs):
            for batch in torch.randperm(len(train)).tensor_split(-(-len(train) // MONTHS_PER_STEP)):
                optimiser.zero_grad()
                logits = network(train[batch])
                cross_entropy(logits, labels[batch]).backward()
                optimiser.step()
    with torch.no_grad():
        return network.eval()(test).softmax(dim=1)[:, 1].double().numpy()
