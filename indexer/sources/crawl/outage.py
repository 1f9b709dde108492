"""Tells a site that is down from one with a few broken pages."""

from collections import Counter

from cala_core.errors import CalaError
from indexer.sources.fetch_log import FetchLog
from indexer.sources.http.fetcher import Fetcher, FetchError

_IN_A_ROW = 10  # failures, after which the start page is asked whether the site is still there
_FEW = 10  # failures that prove nothing about a site seen for the first time


class WentDown(CalaError):
    def __init__(self, url: str, failure: str) -> None:
        super().__init__(f"{url} went down during the crawl ({failure}); the index was left as it was.")
        self.reason = f"it went down during the crawl ({failure})"


class Outage:
    def __init__(self, fetcher: Fetcher, start: str, log: FetchLog) -> None:
        self._fetcher = fetcher
        self._start = start
        self._log = log
        self._failures: Counter[str] = Counter()
        self._answers = 0
        self._in_a_row = 0

    def answered(self) -> None:
        self._answers += 1
        self._in_a_row = 0

    def failed(self, reason: str) -> None:
        """Raises `WentDown` if the whole site has gone down, rather than wait for each of its pages."""
        self._failures[reason] += 1
        self._in_a_row += 1
        if self._in_a_row % _IN_A_ROW == 0 and not self._is_up():
            raise WentDown(self._start, reason)

    def assess(self) -> None:
        """Cast doubt on a first crawl if most of it failed. A later one is set against the known pages."""
        failed = self._failures.total()
        if not self._log.earlier and failed >= max(_FEW, self._answers + 1):
            [(reason, _)] = self._failures.most_common(1)
            self._log.doubt = f"was mostly down: {failed:,} of {failed + self._answers:,} URLs failed ({reason})"

    def _is_up(self) -> bool:
        try:
            return self._fetcher.request(self._start, wanted=lambda content_type: False).status == 200
        except FetchError:
            return False
