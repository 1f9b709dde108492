"""Embedding a site's pages: ahead of time while a crawl waits for its server, and what is left before publishing."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from math import inf
from pathlib import Path
from types import TracebackType

from cala_core.errors import CalaError
from cala_core.model.document import Document
from cala_core.model.mined_site import MinedSite
from cala_core.search.semantic import Embedding, Encoder, SemanticSettings
from cala_core.search.semantic.passages import pages_not_in_english, texts_to_embed
from cala_core.search.snapshot import SiteInfo
from indexer.embedding import ModelUnavailable, is_on, load_encoder
from indexer.embedding.cache import CachedEncoder

_MOST_THREADS = 8
_BATCH = 16  # texts
_WORTH_WAITING_FOR = 1000  # texts, which take some seconds
_PAUSES = 8  # a crawl goes on for this many times as long as a draft of its site took, before the next
_LEAST_WAIT = 1.0  # seconds


class SiteEmbedder:
    """Only the model runs on other threads."""

    def __init__(self, data: Path, site: str) -> None:
        self._data, self._site = data, site
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        self._running: deque[Future[list[tuple[str, bytes]]]] = deque()
        self._cache: CachedEncoder | None = None
        self._next_draft = time.monotonic() + _LEAST_WAIT
        self._total = self._lacking = 0

    def __enter__(self) -> "SiteEmbedder":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._threads.shutdown(cancel_futures=True)
        if self._cache:
            self._cache.close()

    def is_free(self) -> bool:
        """Whether it is time for another draft of the site."""
        while self._running and self._running[0].done():
            self._keep_next()
        return not self._running and time.monotonic() >= self._next_draft

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """The crawl stands still meanwhile, so it is left alone for longer after each draft."""
        started = time.thread_time()
        try:
            yield
        except ModelUnavailable:  # it is reported when the crawl is over
            self._next_draft = inf
        else:
            self._next_draft = time.monotonic() + max(_LEAST_WAIT, _PAUSES * (time.thread_time() - started))

    def start(self, site: MinedSite, settings: SemanticSettings) -> Embedding:
        """Begin to embed the texts that are new. Raises `ModelUnavailable`."""
        for batch in self._running:
            batch.cancel()
        while self._running:
            self._keep_next()
        foreign = pages_not_in_english(site.documents)
        encoder = load_encoder(settings, english=foreign is not None)
        if self._cache and self._cache.model != encoder.model:
            self._cache.close()
            self._cache = None
        self._cache = self._cache or CachedEncoder(self._data, self._site, encoder)
        embedding = Embedding(self._cache, foreign or frozenset())
        documents = (document for document in site.documents if document.url not in embedding.left_out)
        texts = dict.fromkeys(text for document in documents for text in texts_to_embed(document, site.tree).all)
        lacking = list(filter(self._cache.lacks, texts))
        self._total, self._lacking = len(texts), len(lacking)
        for at in range(0, len(lacking), _BATCH):
            self._running.append(self._threads.submit(_encoded, encoder, lacking[at : at + _BATCH]))
        return embedding

    @property
    def takes_long(self) -> bool:
        return self._lacking > max(_WORTH_WAITING_FOR, self._total / 2)

    def finish(self, progress: Callable[[int, int], None]) -> None:
        """`progress` is told how many of the new texts are done."""
        done = 0
        while self._running:
            done += self._keep_next()
            progress(done, self._lacking)

    def drop_unused(self) -> None:
        """Once the site is published, forget the vectors of texts that it no longer has."""
        if self._cache:
            self._cache.drop_unused()

    def _keep_next(self) -> int:
        batch = self._running.popleft()
        if batch.cancelled() or not self._cache:
            return 0
        self._cache.keep(vectors := batch.result())
        return len(vectors)


def embedding_of_pages(site: SiteInfo, settings: SemanticSettings, documents: Iterable[Document]) -> Embedding | None:
    """For a few pages of a published site. Raises `CalaError` unless the site's own model can be had."""
    if not (model := site.model):
        return None
    encoder = load_encoder(settings, english=model.is_english) if is_on(settings) else None
    if not encoder or encoder.model != model:
        raise CalaError("The site was embedded with another model.")
    foreign = (one.url for one in documents if model.is_english and pages_not_in_english([one]) is None)
    return Embedding(encoder, frozenset(foreign))


def _encoded(encoder: Encoder, texts: list[str]) -> list[tuple[str, bytes]]:
    return [(text, encoder.encode(text)) for text in texts]
