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


class SiteName:
    def __init__(self, pages: Sequence[Page]) -> None:
        """The home page comes first."""
        self._home = pages[0]
        pages = [page for page in pages if not page.is_file]
        self._declared = Counter(filter(None, (page.metadata.site_name for page in pages)))
        self._removed: Counter[str] = Counter()
        host = host_key(self._home.url)
        self._known = {letters(name) for name in (*self._declared, host)}
        self._short = self._shortened({page.title for page in pages})
        for part in editions(pages):
            in_part = self._shortened({page.title for page in part})
            self._short |= {title: cut for title, cut in in_part.items() if self._short[title] == title}

    def without(self, title: str) -> str:
        return self._short.get(title, title)

    def is_name(self, text: str) -> bool:
        return letters(text) in self._known

    def __str__(self) -> str:
        """The name that it declares, or that its titles share; else its home page's title, heading or host."""
        shared = [name for name, _ in (self._declared + self._removed).most_common(1)]
        wordings = [*shared, self._home.title, *self._home.top_headings]
        names = (name for wording in wordings for name in segments(wording) if name and not is_home_word(name))
        return next(names, host_key(self._home.url))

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
        short = {}
        for title, spans in titles.items():
            stop, after = next((cut for cut in spans if endings[title[cut[1] :]] >= least), (len(title),) * 2)
            shared = (cut for cut in reversed(spans) if cut[1] < stop and beginnings[title[: cut[0]]] >= least)
            before, start = next(shared, (0, 0))
            short[title] = title[start:stop]
            self._removed.update(filter(None, (title[after:], title[:before])))
        self._known.update(letters(name) for name, count in self._removed.items() if count >= least - 1)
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
        title = title.strip("|–—· ")
        title = next((title[:start] for start, end in cuts(title) if self.is_name(title[end:])), title)
        rests = (title[end:] for start, end in cuts(title) if self.is_name(title[:start]))
        return next((rest for rest in rests if rest[0] not in "(["), title)
