"""Sets a run's answers against the stored pages, and keeps the good copy where an answer is no evidence about its page.

Many known pages that turn into one text, one redirect target or one refusal are an outage. A single page is doubted
only if it reads like a server's error. Where a list stops leading to pages that are still there, those are kept.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice

from msgspec import Struct

from cala_core.model.page import Page
from cala_core.site import notices
from cala_core.urls import page_key
from indexer.extraction.file_types import is_html
from indexer.sources.fetch_log import FetchLog, end_of
from indexer.sources.limits import MAX_REDIRECTS
from indexer.workspace.records import StoredCopy

MANY = 5  # known pages; fewer may well have gone the same way on the same day
_FOLLOW_UPS = 8  # pages behind a doubtful one that are asked what has become of them
_SAMPLE = 30  # pages from which to learn what a site or a group has in common


class Answer(Struct, frozen=True):
    """What a request came to: a page, a refusal, or a redirect. With none of them, it failed."""

    page: Callable[[], Page] | None = None  # loaded when needed, since every page of a large site may have changed
    target: str = ""  # where redirects ended
    refusal: str = ""


Look = Callable[[str], Answer | None]  # asks for a URL afresh; None if it is missing


class _Group(Struct):
    """Known pages whose answers are alike."""

    members: dict[str, Answer] = {}
    unjudged: list[str] = []
    wiped: dict[str, None] = {}  # the members whose own content has given way to that answer, in order


class Review:
    def __init__(self, log: FetchLog, look: Look | None = None) -> None:
        """Without `look`, as for a recording, a page that was not met cannot be asked for."""
        self.has_losses = False  # some known page has gone, or has lost its title
        self._log = log
        self._look = look
        self._unmet = dict(log.earlier)
        self._groups: dict[Hashable, _Group] = defaultdict(_Group)
        self._new_titles: set[str] = set()  # that known pages have taken on
        self._notice_titles: set[str] = set()
        self._outages: dict[str, str] = {}  # a page, and what it answered along with many others
        self._follow_ups: dict[str, list[str]] = {}  # the pages that were asked about each doubtful one
        self._by_key: dict[str, StoredCopy] = {}
        self._changed: dict[str, Answer | None] = {}  # the known pages that are believed to have changed or gone

    def examine(self) -> list[str]:
        """Judge the answers that came since the last call. Returns URLs that only a failed page would have led to."""
        log, self._by_key = self._log, {}
        met = {url: self._unmet.pop(url) for url in list(self._unmet) if log.has_met(url)}
        self.has_losses |= not log.gone.keys().isdisjoint(met)
        if log.is_forced:
            return []
        answers = {url: answer for url in met if (answer := self._answer(url))}
        for url, answer in answers.items():
            self._enter(url, answer)
        doubts = {url: reason for url, answer in answers.items() if (reason := self._doubt(url, answer))}
        for url in met:
            if url not in doubts and (url in answers or (url in log.gone and log.gave_no_page(url))):
                self._changed[url] = answers.get(url)
                self._keep_leads(url, answers.get(url))
        for group in self._groups.values():
            if group.unjudged and len(group.members) >= MANY:
                doubts |= self._judge(group)
        for url in answers.keys() - doubts.keys():
            if any(other in self._outages for other in self._follow_ups.get(url, ())):
                doubts[url] = f"{self._describe(url, answers[url])}, amid an outage"
        held = [url for url in doubts if url not in self._unmet]
        for url in held:
            log.hold(url, doubts[url])
        leads = {url: urls for url, urls in log.before.leads.items() if self._still_leads_nowhere(url)}
        log.contents.leads |= leads
        # In an outage, aliases answer wrongly too, so there is no telling what would have been reached.
        stranded = self._unmet if self._outages else self.behind(held)
        led_to = (url for urls in log.contents.leads.values() for url in urls)
        return [*stranded, *(url for url in led_to if url in self._unmet or log.is_on_another_host(url))]

    def keep_leads_to(self, stranded: Mapping[str, str]) -> list[str]:
        """`stranded` are the known pages of other hosts that nothing has led to, by `page_key`.

        Returns those that a failed list used to lead to. One link may lead to a whole host, so only files must be many.
        """
        log, kept = self._log, []
        changed, self._changed = self._changed, {}
        for url, answer in changed.items():
            if self._has_moved(answer) or not self._is_dead_end(url, answer):
                continue
            lost = (url, *islice(self.behind([url]), _FOLLOW_UPS))
            links = (link.url for page in lost for link in self._old(page).links() if link.url)
            keys = (page_key(end_of(log.before.redirects, link)) for link in links)
            urls = sorted({stranded[key] for key in keys if key in stranded})
            if len(urls) >= MANY or any(is_html(log.store.live[one].content_type) for one in urls):
                log.contents.leads[url] = [*log.contents.leads.get(url, ()), *urls]
                kept += urls
        return kept

    def conclude(self) -> None:
        """Name the outages, and take none of their notices for a new page."""
        log, pages = self._log, defaultdict(list)
        for url, reason in self._outages.items():
            if url in log.held:
                pages[reason].append(url)
        log.report.faults += [
            f"{len(urls):,} known pages, such as {urls[0]}, gave one answer ({reason}), and keep their last good copy. "
            "If that is how the site is now, run again with --force."
            for reason, urls in pages.items()
        ]
        if single := sorted(log.held - self._outages.keys()):
            log.report.notes.append(f"If {single[0]} is meant to answer as it does, run once with --force.")
        log.report.notes += [
            f"{url} no longer leads to its pages. They stay while they answer, or until a run with --force."
            for url in log.contents.leads.keys() & {*log.earlier, *log.gone}
        ]
        for url in log.contents.copies.keys() - log.store.live.keys() if self._notice_titles else ():
            if notices.plain_title(log.store.page(log.contents.copies[url])) in self._notice_titles:
                log.lose(url, "a notice")

    def examine_recording(self) -> None:
        """All at once, for a source that cannot be asked again: what only failed pages lead to keeps its copy."""
        log = self._log
        for url in {*self.examine(), *self.behind(log.report.failed)} if not log.is_forced else ():
            log.spare(url)
        self.conclude()

    def shows_notice(self, good: Page, answer: Answer | None) -> bool:
        """Whether `answer` is no longer the page `good`, but nothing, or what other pages have turned into."""
        if not (answer and answer.page):
            return True
        title = notices.plain_title(answer.page())
        return title != notices.plain_title(good) and title in self._new_titles

    def behind(self, urls: Iterable[str]) -> Iterator[str]:
        """The known pages that this run has not met, and that the stored copies of `urls` lead to. Nearest first."""
        log, waiting = self._log, deque(url for url in urls if self._unmet and url in self._log.earlier)
        found, walked = set(), set()
        while waiting:
            for block in self._old(waiting.popleft()).blocks:
                for link in () if block.packed in walked else block.links:
                    url = end_of(log.before.redirects, link.url and (log.scope.own(link.url) or ""))
                    if url in self._unmet and url not in found:
                        found.add(url)
                        waiting.append(url)
                        yield url
                walked.add(block.packed)

    def _answer(self, url: str) -> Answer | None:
        """None if the page has not changed, keeps its copy anyway, or is plainly gone."""
        log, old = self._log, self._log.earlier[url]
        if url in log.refusals:
            return Answer(refusal=log.gone[url])
        end, copy = url, log.contents.copies.get(url)
        if copy and (copy.digest == old.digest or copy.checksum == old.checksum):
            return None
        for _ in range(MAX_REDIRECTS):
            end = end_of(log.contents.redirects, end)
            copy = log.soft_404s.get(end) or self._copy_at(end)
            if not (copy and (further := log.store.page(copy).refresh)) or page_key(further) == page_key(end):
                break
            end = further
        target = "" if end == url else end
        if copy is None:
            return Answer(target=target) if target and end not in log.report.broken else None
        if end in log.soft_404s and notices.says_not_found(log.store.page(copy)):
            return None
        return Answer(partial(log.store.page, copy), target)

    def _copy_at(self, url: str) -> StoredCopy | None:
        copies = self._log.contents.copies
        if url in copies or self._log.has_met(url):
            return copies.get(url)
        self._by_key = self._by_key or {page_key(copy.url): copy for copy in copies.values()}
        return self._by_key.get(page_key(url))

    def _enter(self, url: str, answer: Answer) -> None:
        keys: Iterable[Hashable] = [answer.refusal or answer.target.partition("?")[0]]
        if answer.page:
            old, new = self._old(url), answer.page()
            keys = notices.likenesses(old, new)
            if (title := notices.plain_title(new)) != notices.plain_title(old):
                self._new_titles.add(title)
                self.has_losses = True
        if self._log.was_private(url):  # without its credentials, it is expected to be closed
            return
        for key in keys:
            self._groups[key].members[url] = answer
            self._groups[key].unjudged.append(url)

    def _doubt(self, url: str, answer: Answer) -> str:
        """Why this answer by itself is not believed, if it is not."""
        log = self._log
        if answer.target in log.report.failed:
            return f"{self._describe(url, answer)}, which fails"
        is_error = answer.page and notices.reports_trouble(self._old(url), answer.page(), self._template)
        return self._describe(url, answer) if is_error else ""

    def _keep_leads(self, url: str, answer: Answer | None) -> None:
        """If a list has gone or is empty, but the pages that it listed still answer, go on asking for those."""
        log, follow_ups = self._log, list(islice(self.behind([url]), _FOLLOW_UPS))
        if not self._look or len(follow_ups) < MANY - 1 or not self._is_dead_end(url, answer):
            return
        self._follow_ups[url] = follow_ups
        if sum(map(self._is_still_there, follow_ups)) >= MANY and not self._has_moved(answer):
            log.contents.leads[url] = list(self.behind([url]))

    def _is_dead_end(self, url: str, answer: Answer | None) -> bool:
        """Whether a known page has gone or lost its links. Without its credentials, a private one is expected to."""
        if self._log.was_private(url):
            return False
        page = answer.page if answer and not answer.target else None
        return not page or notices.is_dead_end(self._old(url), page(), self._template)

    def _has_moved(self, answer: Answer | None) -> bool:
        return bool(answer and answer.target and answer.target not in self._log.earlier)

    def _still_leads_nowhere(self, url: str) -> bool:
        log = self._log
        if url in log.earlier and url in log.contents.copies:
            return not notices.has_new_links(self._old(url), log.store.page(log.contents.copies[url]))
        return log.gave_no_page(url)

    def _is_still_there(self, url: str) -> bool:
        """Whether a page is not known to have gone. Its answer also counts towards an outage."""
        assert self._look
        if (answer := self._look(url)) and answer != Answer():
            self._enter(url, answer)
        return bool(answer and not answer.refusal and not answer.target)

    def _judge(self, group: _Group) -> dict[str, str]:
        """The members that are newly known to be part of an outage, each with the reason."""
        sample = {url: answer.page() for url, answer in islice(group.members.items(), _SAMPLE) if answer.page}
        comparison = notices.BeforeAndAfter(list(map(self._old, sample)), list(sample.values()))
        fresh = [
            url
            for url in group.unjudged
            if not (page := group.members[url].page) or comparison.is_wiped(self._old(url), page())
        ]
        was_outage, group.unjudged = len(group.wiped) >= MANY, []
        group.wiped |= dict.fromkeys(fresh)
        if len(group.wiped) < MANY:
            return {}
        first = next(iter(group.wiped))
        if (page := group.members[first].page) and (title := notices.plain_title(page())) in self._new_titles:
            self._notice_titles.add(title)
        reason = self._outages.get(first) or self._describe(first, group.members[first])
        found = dict.fromkeys(fresh if was_outage else group.wiped, reason)
        self._outages |= found
        return found

    def _describe(self, url: str, answer: Answer) -> str:
        if answer.target:
            return f"a redirect to {answer.target.partition('?')[0]}"
        if not answer.page:
            return answer.refusal
        gist = notices.gist(self._old(url), answer.page())
        return f'the text "{gist}"' if gist else "a page without its text"

    def _old(self, url: str) -> Page:
        return self._log.store.page(self._log.earlier[url])

    @cached_property
    def _template(self) -> notices.Terms:
        urls = sorted(filter(self._log.scope.on_host, self._log.store.live))
        sample = (self._log.store.live[url] for url in urls[:: 1 + len(urls) // _SAMPLE])
        return notices.common_terms(list(map(self._log.store.page, sample)))
