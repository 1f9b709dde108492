"""What a site calls itself, and its pages' `title` elements without that."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from cala_core.model.page import Page
from cala_core.site.lines import editions
from cala_core.urls import host_key

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›>/~]|::|--|//)\s+|:\s+|\s*[|｜]\s*|\s+(?=[(\[].+[)\]]$)")
_JOINT = re.compile(r"\s*[-–—_－：:,·]+\s*|\s+")  # as a site's name may be joined on, and any two words are
_DOMAIN = re.compile(r"[\w-]+(?:\.[a-z]{2,6}){1,2}")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_HOME = re.compile(
    r"(?:home|start|main|front) ?(?:page)?|welcome|index|(?:start|haupt)seite|willkommen|(?:page d')?accueil|in[ií]cio"
    r"|p[aá]gina (?:inicial|principal)|hem|hjem|forside|startsida|etusivu|главная|首页|首頁|ホーム|トップ(?:ページ)?",
    re.IGNORECASE,
)
_SEPARATORS = "|–—· "
_SHARE_WITH_NAME = 0.3  # of the titles
_SHARE_WITH_JOINED_NAME = 0.6
_FEWEST_WITH_JOINED_NAME = 5
_FEWEST_WITH_DOMAIN = 3

Cuts = list[tuple[int, int]]  # where a title's separators start and end


def letters(text: str) -> str:
    """Equal for two wordings that differ only in case, spaces and punctuation."""
    return _NOT_A_LETTER.sub("", text.casefold())


def is_home_word(text: str) -> bool:
    return bool(_HOME.fullmatch(text))


def cuts(title: str, separator: re.Pattern[str] = _SEPARATOR) -> Cuts:
    """A dash between brackets, as in "Fair (July 16 - 18)", separates nothing."""
    spans = [cut.span() for cut in separator.finditer(title) if 0 < cut.start() < cut.end() < len(title)]
    return [(start, end) for start, end in spans if title.count("(", 0, start) <= title.count(")", 0, start)]


def segments(title: str) -> list[str]:
    edges = [0, *(edge for cut in cuts(title) for edge in cut), len(title)]
    return [title[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _taken_off(title: str, short: str) -> list[str]:
    """The outermost part on each side: the "Acme" of "Fees - Study - Acme"."""
    before, _, after = title.partition(short) if short else ("", "", "")
    before, after = (side.strip(_SEPARATORS + "-_－:：»«›>/~•｜") for side in (before, after))
    return list(filter(None, (segments(after)[-1], segments(before)[0])))


class SiteName:
    def __init__(self, pages: Sequence[Page]) -> None:
        """The home page comes first."""
        self._home = pages[0]
        pages = [page for page in pages if not page.is_file]
        declared = {page.metadata.site_name for page in pages}
        self._known = {letters(name) for name in (*declared, host_key(self._home.url)) if name}
        titles = dict.fromkeys(page.title for page in pages)
        self._short = self._shortened(titles.keys())
        self._titles = len(titles)
        self._affixes = Counter(name for title in titles for name in _taken_off(title, self._short[title]))
        for part in editions(pages):
            in_part = self._shortened({page.title for page in part})
            self._short |= {title: cut for title, cut in in_part.items() if self._short[title] == title}

    def without(self, title: str) -> str:
        return self._short.get(title, title)

    def is_name(self, text: str) -> bool:
        return letters(text) in self._known

    @property
    def is_stated(self) -> bool:
        """Otherwise it is only the host's."""
        return str(self) != host_key(self._home.url)

    def __str__(self) -> str:
        """What the home page declares, or most titles share; else a part of its title, best one that others have."""
        home = self._home
        own = [name for wording in (home.title.strip(_SEPARATORS), *home.top_headings) for name in segments(wording)]
        shared = [name for name, count in self._affixes.most_common() if count > self._titles * _SHARE_WITH_JOINED_NAME]
        recurring = [name for name in own if self.is_name(name) or self._affixes[name] > 1]
        in_host = [name for name, count in self._affixes.most_common() if self._reads_as_name(name, count)]
        only_its_own = () if home.noindex else own  # the name is shown to everyone
        names = (*segments(home.metadata.site_name)[:1], *shared, *recurring, *in_host, *only_its_own)
        return next((name.strip("()[]") for name in names if name and not is_home_word(name)), host_key(home.url))

    def _shortened(self, titles: Collection[str]) -> dict[str, str]:
        # Among a few titles, two may well share a subject; a site's name is in most of them.
        least = max(2, min(4, len(titles) // 2 + 1), _SHARE_WITH_NAME * len(titles))
        short = self._cut({title: cuts(title) for title in titles}, least)
        least = max(_FEWEST_WITH_JOINED_NAME, _SHARE_WITH_JOINED_NAME * len(titles))
        if len(whole := [title for title in titles if short[title] == title]) >= least:
            short |= self._cut({title: self._joints(title) for title in whole}, least)
        return {title: self._without_known(cut) for title, cut in short.items()}

    def _cut(self, titles: dict[str, Cuts], least: float) -> dict[str, str]:
        """Takes off the longest ending and beginning that `least` of the titles share."""
        endings = Counter(title[end:] for title, spans in titles.items() for _, end in spans)
        beginnings = Counter(title[:start] for title, spans in titles.items() for start, _ in spans)
        for affixes in (endings, beginnings):
            affixes.update(affixes.keys() & titles)  # the home page often has the bare name
        recurring = (name for name, count in endings.items() if count > 1)
        self._known.update(letters(name) for name in recurring if self._reads_as_name(name, endings[name]))
        short, removed = {}, Counter[str]()
        for title, spans in titles.items():
            stop, after = next((cut for cut in spans if endings[title[cut[1] :]] >= least), (len(title),) * 2)
            shared = (cut for cut in reversed(spans) if cut[1] < stop and beginnings[title[: cut[0]]] >= least)
            before, start = next(shared, (0, 0))
            short[title] = title[start:stop]
            removed.update(filter(None, (title[after:], title[:before])))
        self._known.update(letters(name) for name, count in removed.items() if count >= least - 1)
        return short

    def _reads_as_name(self, ending: str, count: int) -> bool:
        """On acme.org, "Acme", "Acme Ltd" and "Acme.com" do, though few titles end so."""
        first, *others = ending.split()
        if _DOMAIN.fullmatch(ending):
            return count >= _FEWEST_WITH_DOMAIN and (ending[0].isupper() or ending.startswith("www"))
        in_host = re.split(r"[.-]", host_key(self._home.url))[:-1]
        return len(others) <= 1 and (letters(first) in in_host or letters(ending) in in_host)

    def _joints(self, title: str) -> Cuts:
        """A mere space sets a name apart only if it is known for one: "Fees Acme College", but not "Item 7"."""
        names = self._known | {letters(self._home.title)}
        return [
            (start, end)
            for start, end in cuts(title, _JOINT)
            if title[start:end].strip() or letters(title[end:]) in names or letters(title[:start]) in names
        ]

    def _without_known(self, title: str) -> str:
        """Some pages carry the name in another place or spelling than most do, or twice."""
        title = title.strip(_SEPARATORS)
        title = next((title[:start] for start, end in cuts(title) if self.is_name(title[end:])), title)
        rests = (title[end:] for start, end in cuts(title) if self.is_name(title[:start]))
        return next((rest for rest in rests if rest[0] not in "(["), title)
