"""The vector of a title and its tags.

An embedding model reads a video's title and first ten tags once. Its vectors, or the user's, are
reduced by PCA, and TF-IDF rows by a truncated SVD. A video with no vector, or a title that is
written during a run, is placed among the others by a ridge regression on its words. An item with no
known word gets zeros.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Protocol, Self

import numpy as np

from pipeline.simulation.arrays import Floats, Vectors
from pipeline.simulation.threads import one_thread
from pipeline.world.content.space import DIMENSIONS, fitted_rows, principal_axes, unit
from pipeline.world.content.words import Vocabulary

# Part of every run's id. Raise it with any change that alters a vector.
CONTENT_VERSION = 1
MOST_TAGS = 10  # more would drown the title
_MOST_FITTED = 50_000
_PENALTY = 1.0
_RIDGE_STEPS = 20


class Described(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def tags(self) -> tuple[str, ...]: ...


def text_of(title: str, tags: Sequence[str]) -> str:
    return ", ".join(filter(None, [title, *tags[:MOST_TAGS]]))


@dataclass(frozen=True)
class Encoder:
    """A linear map from TF-IDF into the space. A text with no known word is at zero."""

    vocabulary: Vocabulary
    weights: Vectors  # by term
    centre: Vectors

    @classmethod
    def fit(cls, texts: Sequence[str], targets: Vectors | None = None) -> Self:
        """Fit a truncated SVD of the texts, or a ridge regression of `targets` on them."""
        rows = fitted_rows(len(texts), _MOST_FITTED)
        texts = [texts[row] for row in rows]
        vocabulary = Vocabulary.fit(texts)
        counts = vocabulary.tf_idf(texts).astype(float)
        with one_thread("blas"):
            weights = principal_axes(counts) if targets is None else _ridge(counts, targets[rows])
        encoder = cls(vocabulary, weights.astype(np.float32), np.zeros(DIMENSIONS, np.float32))
        if targets is not None:  # they are centred already
            return encoder
        vectors = unit(counts @ weights)
        centre = vectors.sum(axis=0, dtype=float) / max(vectors.any(axis=1).sum(), 1)
        return replace(encoder, centre=centre.astype(np.float32))

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = unit(self.vocabulary.tf_idf(texts) @ self.weights)
        return unit(vectors - self.centre * vectors.any(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Content:
    """The real items' vectors, and an encoder into their space. Each is made when first used."""

    items: Sequence[Described]
    # By item: a model's vector or the user's, already in the space, or NaN where it has none.
    given: Vectors | None = None

    @cached_property
    def vectors(self) -> Vectors:
        if self.given is None:
            return self._default[1]
        vectors, lacking = self.given.copy(), np.flatnonzero(np.isnan(self.given[:, 0]))
        if len(lacking):
            vectors[lacking] = self.encoder.encode(self._texts(lacking.tolist()))
        vectors.flags.writeable = False
        return vectors

    @cached_property
    def encoder(self) -> Encoder:
        if self.given is None:
            return self._default[0]
        known = np.flatnonzero(~np.isnan(self.given[:, 0]))
        return _mapping(self._texts(known.tolist()), self.given[known].astype(np.float32).tobytes())

    @cached_property
    def _default(self) -> tuple[Encoder, Vectors]:
        return _default_content(self._texts(range(len(self.items))))

    def _texts(self, rows: Sequence[int]) -> tuple[str, ...]:
        return tuple(text_of(self.items[row].title, self.items[row].tags) for row in rows)


@lru_cache(maxsize=2)  # the sample's and the whole platform's, for all the runs of a process
def _default_content(texts: tuple[str, ...]) -> tuple[Encoder, Vectors]:
    encoder = Encoder.fit(texts)
    vectors = encoder.encode(texts)
    vectors.flags.writeable = False
    return encoder, vectors


@lru_cache(maxsize=2)
def _mapping(texts: tuple[str, ...], targets: bytes) -> Encoder:
    return Encoder.fit(texts, np.frombuffer(targets, np.float32).reshape(-1, DIMENSIONS))


def _ridge(counts: Any, targets: Vectors) -> Floats:
    """Solve for all dimensions at once, by conjugate gradients."""
    residual = direction = counts.T @ targets.astype(float)
    weights, size = np.zeros_like(residual), (residual**2).sum(axis=0)
    for _ in range(_RIDGE_STEPS):
        image = counts.T @ (counts @ direction) + _PENALTY * direction
        step = size / np.maximum((direction * image).sum(axis=0), 1e-30)
        weights, residual = weights + step * direction, residual - step * image
        last, size = size, (residual**2).sum(axis=0)
        direction = residual + size / np.maximum(last, 1e-30) * direction
    return np.asarray(weights, float)
