"""Words to search for, drawn from the site's own pages."""

import re
from collections import Counter, deque

from cala_core.model.page import Page

_FROM_EACH_PAGE = 10
_WORD = re.compile(r"\b[^\W\d_]{4,20}\b|[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]{2}")


class Keywords:
    """Gives each word once. A page's rarest words are no stop words, whatever its language."""

    def __init__(self) -> None:
        self._waiting: deque[str] = deque()
        self._seen: Counter[str] = Counter()
        self._chosen: set[str] = set()

    def read(self, page: Page, most: int = _FROM_EACH_PAGE) -> None:
        words = _WORD.findall(page.text.lower())
        self._seen.update(words)
        rarest = sorted(dict.fromkeys(word for word in words if word not in self._chosen), key=self._seen.__getitem__)
        self._chosen.update(rarest[:most])
        self._waiting += rarest[:most]

    def take(self) -> str | None:
        return self._waiting.popleft() if self._waiting else None
