"""Tells a site that is down from one with a few broken pages."""

from collections import Counter

from cala_core.errors import CalaError
from indexer.sources.fetcher import Fetcher, FetchError
from indexer.sources.harvest import Harvest
from indexer.sources.scope import Scope

_IN_A_ROW = 10  # failures, after which the start page is asked whether the site is still there
_FEW = 10  # failures that prove nothing about a site seen for the first time


class Outage:
    def __init__(self, fetcher: Fetcher, start: str, harvest: Harvest) -> None:
        self._fetcher = fetcher
        self._start = start
        self._harvest = harvest
        self._failed: dict[str, str] = {}
        self._answers = 0
        self._in_a_row = 0

    def answered(self) -> None:
        self._answers += 1
        self._in_a_row = 0

    def failed(self, url: str, reason: str) -> None:
        """Raises `CalaError` if the whole site has gone down, rather than wait for each of its pages."""
        self._failed[url] = reason
        self._in_a_row += 1
        if self._in_a_row % _IN_A_ROW == 0 and not self._is_up():
            self._harvest.discard_possible_notices()
            raise CalaError(f"{self._start} went down during the crawl ({reason}); the index was left as it was.")

    def assess(self, scope: Scope) -> None:
        """Cast doubt on the harvest if most of the site failed, or pages vanished together with the start page."""
        harvest = self._harvest
        before = [url for url in harvest.store.live if scope.own(url) and harvest.admits(url)]
        failed = sum(url in self._failed for url in before)
        mostly_new_failures = not before and len(self._failed) >= max(_FEW, self._answers + 1)
        if (failed > 1 and 2 * failed > len(before)) or mostly_new_failures:
            reason = Counter(self._failed.values()).most_common(1)[0][0]
            asked = len(self._failed) + self._answers
            harvest.doubt = f"was mostly down: {len(self._failed):,} of {asked:,} URLs failed ({reason})"
        elif not harvest.gone.isdisjoint(before) and not self._is_up():
            harvest.doubt = "stopped showing even its start page, as when a session ends or a firewall steps in"

    def _is_up(self) -> bool:
        try:
            return self._fetcher.request(self._start, wanted=lambda content_type: False).status == 200
        except FetchError:
            return False
