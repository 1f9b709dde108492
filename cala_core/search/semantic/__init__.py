"""Search by meaning: what is embedded, how it is stored, and which pages lie near a query.

This module and `passages` need no library. The others need NumPy, and are imported only where there is an `Encoder`.
A search multiplies row by row, as `np.vecdot` does. For a product of whole matrices BLAS starts threads, which halve
the throughput of a busy server.
"""

from collections.abc import Callable, Hashable
from typing import Annotated, Protocol

from msgspec import Meta, Struct


class SemanticSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The table `[semantic]` of `cala.toml`. A model is a name on the Hugging Face Hub, or a folder."""

    enabled: bool = True
    english: str = "sentence-transformers/all-MiniLM-L6-v2"
    multilingual: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    least_similarity: Annotated[float, Meta(ge=0, le=1)] | None = None

    def model_for(self, *, english: bool) -> str:
        return self.english if english else self.multilingual


class Model(Struct, frozen=True):
    """What made a site's vectors."""

    name: str
    digest: str  # of its weights
    is_english: bool  # it was chosen for an English site
    dimensions: int


class Encoder(Hashable, Protocol):
    @property
    def model(self) -> Model: ...

    def encode(self, text: str) -> bytes:
        """A unit vector of 16-bit floats."""


class Embedding(Struct, frozen=True):
    """How a site is to be embedded."""

    encoder: Encoder
    left_out: frozenset[str] = frozenset()  # the URLs of pages in a language that the model does not know


class Passage(Struct, frozen=True, array_like=True, gc=False):
    heading: str
    anchor: str
    text: str


# Gives the encoder for the queries of a site, or None if the site is to be searched by words alone.
Encoders = Callable[[str, Model], Encoder | None]
