"""When a run has lost too much of a site to be believed."""

from collections import Counter
from collections.abc import Collection, Iterable

from indexer.sources.fetch_log import FetchLog
from indexer.sources.review import MANY
from indexer.workspace.records import StoredCopy


def mostly_down(log: FetchLog, start: str, unread: int = 0) -> str:
    """In words, if most known pages have failed or the home page shows a notice or leads nowhere.

    A run for single pages leaves most of its site `unread`, and those pages count as well.
    """
    failed, known = log.report.failed, len(log.earlier) + unread
    reasons = Counter(failed[url] for url in log.earlier if url in failed)
    if reasons.total() > max(1, known / 2):
        [(reason, _)] = reasons.most_common(1)
        return f"was mostly down: {reasons.total():,} of its {known:,} pages failed ({reason})"
    is_down = start in log.held or start in log.contents.leads
    return f"no longer shows its home page ({failed.get(start, 'it has lost its links')})" if is_down else ""


def mostly_lost(
    before: Iterable[StoredCopy], now: Iterable[StoredCopy], skipped: Collection[str], *, is_part: bool, unread: int = 0
) -> str:
    """In words, if fewer than half as many pages are left."""
    # Counted by their bodies, since one notice may stand at every URL.
    had, has = (unread + len({copy.checksum for copy in copies}) for copies in (before, now))
    if 2 * has >= had or (is_part and had - has < MANY):
        return ""
    return f"now shows {has:,} of the {had:,} pages that it had" + f" (skipped: {', '.join(skipped)})" * bool(skipped)
