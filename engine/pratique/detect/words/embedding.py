"""Embeddings that need no model: content words hashed into a short vector."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pratique.detect.words.text import Text

DIMENSIONS = 32

Vector = NDArray[np.float32]
Embedder = Callable[[Text], Vector]

_MIXER = np.uint64(0xD6E8FEB86659FD93)
# The top six bits pick a dimension and a sign.
_SHIFT = np.uint64(58)


def embed(text: Text) -> Vector:
    """Of unit length, or zero for a text with no content words."""
    counts = np.bincount((text.content * _MIXER >> _SHIFT).view(np.intp), minlength=2 * DIMENSIONS)
    return unit((counts[:DIMENSIONS] - counts[DIMENSIONS:]).astype(np.float32))


def unit(vector: Vector) -> Vector:
    return vector * np.float32((float(vector.dot(vector)) or 1.0) ** -0.5)


def similarity(one: Text, other: Text) -> float:
    """The cosine of the two sets of content words: 0 with none in common, 1 with all."""
    ones, others = (set((text.content if len(text.content) else text.keys).tolist()) for text in (one, other))
    return len(ones & others) / float((len(ones) * len(others) or 1) ** 0.5)
