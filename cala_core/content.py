"""Each page's own content: its text less the navigation and whatever else the site repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from cala_core.document import Document, Section
from cala_core.layout import PlacedBlock
from cala_core.lines import repeated_lines
from cala_core.page import DETAIL_END, HEADING_LINE, LINK_LINE, PROSE, TERM_LINE, Page
from cala_core.site import Site

_MOST_LINK_LABELS = 30
_MOST_PAGES_FOR_A_LABEL = 3  # "Next" and "Read more" lead to many pages and name none


def documents(site: Site) -> Iterator[Document]:
    """One for each page that may be shown in results."""
    template = repeated_lines(site.pages)
    navigation = _navigation_places(site)
    labels = _link_labels(site)
    descriptions = Counter(page.description for page in site.pages)
    for number, page in enumerate(site.pages):
        if not page.noindex:
            lines = _own_lines(page, site.layout.blocks[number], template, navigation)
            sections, terms = _sections(lines)
            description = page.description if descriptions[page.description] <= 2 else ""
            yield Document(page.url, site.titles[number], page.language, description, sections, terms, labels[number])


class _Use(Struct, gc=False):
    """How a site uses one place."""

    pages: set[int]
    urls: set[str]
    links: int = 0
    in_prose: int = 0


def _navigation_places(site: Site) -> set[str]:
    """Places without prose that show the same links over and over (menus, trails), or a few on most pages."""
    shown_on: dict[PlacedBlock, list[int]] = defaultdict(list)
    for number, blocks in enumerate(site.layout.blocks):
        for block in blocks:
            shown_on[block].append(number)
    uses: dict[str, _Use] = defaultdict(lambda: _Use(set(), set()))
    read = set()
    for block, pages in shown_on.items():
        use, links = uses[block.place], block.links.links
        use.pages.update(pages)
        use.links += len(links) * len(pages)
        if (block.place, block.links) not in read:
            read.add((block.place, block.links))
            use.urls.update([link.url or link.label for link in links])
            use.in_prose += [link.lead for link in links].count(PROSE) * len(block.links.pages)
    return {place for place, use in uses.items() if _is_navigation(use, len(site.pages))}


def _is_navigation(use: _Use, pages: int) -> bool:
    if len(use.pages) < min(3, max(2, pages)) or use.in_prose > use.links / 20:
        return False
    return use.links >= min(3, pages) * len(use.urls) or (
        len(use.pages) > pages / 2 and use.links <= 5 * len(use.pages)
    )


def _own_lines(page: Page, blocks: list[PlacedBlock], template: set[str], navigation: set[str]) -> list[str]:
    lines = [line for line in page.text.split("\n") if line not in template]
    plain = [number for number, line in enumerate(lines) if not line.startswith(LINK_LINE)]
    own = []
    for number, line in enumerate(lines):
        if line.startswith(LINK_LINE):
            detail, _, line = line[1:].partition(DETAIL_END)
            block = blocks[int(detail)]
            amid_content = bool(plain) and plain[0] < number < plain[-1]
            if line in template or (block.place in navigation and not (amid_content and _is_attribute(block))):
                continue
        own.append(line)
    for block in blocks:
        if not block.block.in_text and block.place not in navigation:
            own += [link.label for link in block.links.links]
    return own


def _is_attribute(block: PlacedBlock) -> bool:
    """An author or a brand is linked from many pages, yet says something about each. A trail starts at home."""
    return len(block.links.targets) <= 2 and 0 not in block.links.targets


def _sections(lines: list[str]) -> tuple[tuple[Section, ...], tuple[tuple[str, str], ...]]:
    sections, terms = [], []
    heading = anchor = ""
    body: list[str] = []
    for line in lines:
        if DETAIL_END not in line:
            body.append(line)
            continue
        detail, _, text = line[1:].partition(DETAIL_END)
        if line[0] == TERM_LINE:
            terms.append((text, detail))
        elif line[0] == HEADING_LINE:
            if heading or any(body):
                sections.append(Section(heading, anchor, "\n".join(body)))
            heading, anchor, body = text, detail, []
    sections.append(Section(heading, anchor, "\n".join(body)))
    return tuple(sections), tuple(terms)


def _link_labels(site: Site) -> list[tuple[str, ...]]:
    labels: list[list[str]] = [[] for _ in site.pages]
    for label, pages in site.layout.label_targets.items():
        if len(pages) <= _MOST_PAGES_FOR_A_LABEL:
            for page in pages:
                labels[page].append(label)
    return [tuple(names[:_MOST_LINK_LABELS]) for names in labels]
