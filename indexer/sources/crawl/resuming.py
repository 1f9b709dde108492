"""Which pages of a run that broke off need not be fetched again."""

import time
from collections import Counter

from cala_core.site.notices import plain_title
from indexer.workspace.records import StoredCopy
from indexer.workspace.store import SiteStore

_WITHIN = 12 * 3600  # seconds; the next night's run should see the site as it is then
_ALIKE_IN_LENGTH = 200  # characters
_LAST = 10  # pages; a run is often stopped because of what it has just met


def possible_notices(store: SiteStore) -> list[StoredCopy]:
    """The staged pages that replace a known page, look alike, or came last."""
    staged = sorted(store.staged.values(), key=lambda copy: copy.fetched)
    looks = [(plain_title(page), len(page.text) // _ALIKE_IN_LENGTH) for page in map(store.page, staged)]
    counts = Counter(looks)
    return [
        copy
        for age, (copy, look) in enumerate(zip(reversed(staged), reversed(looks), strict=True))
        if age < _LAST or counts[look] > 1 or copy.url in store.live
    ]


def recently_staged(store: SiteStore) -> set[str]:
    return {url for url, copy in store.staged.items() if time.time() - copy.fetched < _WITHIN}
