"""Each page's own content: its text less the navigation and the rest of the template."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from cala_core.model.boxes import Box, Kind, unpack_boxes
from cala_core.model.document import Document, Section
from cala_core.model.page import DETAIL_END, HEADING_LINE, LINK_LINE, TERM_LINE, Page
from cala_core.site import Site
from cala_core.site.content_area import split_repeated
from cala_core.site.lines import Repeated, find_repeated, words
from cala_core.site.side_words import SideWords
from cala_core.site.template import PlacedBlock, Role

_MOST_LINK_LABELS = 30
_MOST_PAGES_FOR_A_DESCRIPTION = 2
_MOST_LINKS_OF_A_STATEMENT = 14
_OPENING = 200  # characters
_PAGE_NUMBERS = re.compile(r"^\D{0,30}1\W+2\b[\W\d]*\D{0,30}$")
_FULL_STOPS = (".", "。")
_CRUMB_SEPARATORS = tuple("›»>/|→·\\-–—:")
_TRAIL_WITHIN = 5  # lines of the page's own, from the top


class Documents:
    """One for each page that may be shown in results. They are made as they are read, so they are never all held."""

    def __init__(self, site: Site, roles: Mapping[str, Role]) -> None:
        """`roles` are those that mining has given the template's regions."""
        self._site = site
        self._roles = roles

    def __iter__(self) -> Iterator[Document]:
        site = self._site
        repeated, side_words = find_repeated(site.pages), SideWords(site.pages)
        descriptions = Counter(page.description for page in site.pages)
        for number, (page, title) in enumerate(zip(site.pages, site.headlines, strict=True)):
            if not page.noindex:
                quoted, unquoted = _own_lines(site, number, repeated, self._roles)
                is_own = (
                    descriptions[page.description] <= _MOST_PAGES_FOR_A_DESCRIPTION and page.description not in title
                )
                yield Document(
                    page.url,
                    title,
                    page.language,
                    page.description * is_own,
                    *_sections(quoted),
                    link_labels=tuple(site.labels.get(number, ())[:_MOST_LINK_LABELS]),
                    unquoted="\n".join([*map(words, unquoted), *side_words.of(page)]),
                    nosnippet=page.nosnippet,
                )


def _own_lines(site: Site, number: int, repeated: Repeated, roles: Mapping[str, Role]) -> tuple[list[str], list[str]]:
    """Those that a snippet may quote, and the others."""
    page, title, blocks = site.pages[number], site.headlines[number], site.template.blocks[number]
    template, shared = split_repeated(page, repeated, site.template.label_targets)
    lines = page.text.split("\n")
    kept = [at for at, line in enumerate(lines) if line and (at not in template or line[0] == LINK_LINE)]
    names = title, site.titles[number], page.heading or title
    for position in reversed(_unlinked_entries([lines[at] for at in kept], names, blocks, repeated.lines, roles)):
        del kept[position]
    plain = [position for position, at in enumerate(kept) if lines[at][0] != LINK_LINE] or [len(kept)]
    own: dict[int, str] = {}
    for position, at in enumerate(kept):
        line = lines[at]
        if line[0] == LINK_LINE:
            detail, _, line = line[1:].partition(DETAIL_END)
            block = blocks[int(detail)]
            role = roles.get(block.region)
            if at in template or _is_pager(line, block) or (at in shared and not _is_statement(line, block, role)):
                continue
            if role and at not in shared and not _is_sentence(line, block):
                is_next = position == plain[-1] + 1 and number not in block.links.targets
                in_content = role is Role.MENU and (plain[0] < position < plain[-1] or is_next)
                if not (in_content and (_is_attribute(block) or _is_statement(line, block, role))):
                    continue
        own[at] = line
    own_lists = (block for block in blocks if not block.block.in_text and block.region not in roles)
    labels = [link.label for block in own_lists for link in block.links.links]
    unquoted = [own.pop(at) for box in _unquoted_boxes(page) for at in box.lines if at in own]
    late = [own.pop(at) for at in _shared_at_the_start(own, shared)]
    return [*own.values(), *labels, *([HEADING_LINE + DETAIL_END, *late] if late else [])], unquoted


def _unquoted_boxes(page: Page) -> list[Box]:
    return [box for box in unpack_boxes(page.boxes) if box.kind is Kind.UNQUOTED] if page.boxes else []


def _shared_at_the_start(lines: Mapping[int, str], shared: set[int]) -> list[int]:
    """A snippet shows a page's first words, and "Write a review" or "In stock" would make all hits look alike."""
    found, length = [], 0
    for at, line in lines.items():
        if length > _OPENING:
            break
        if DETAIL_END not in line:
            found += [at] if at in shared else []
            length += 0 if at in shared else len(line)
    return found


def _unlinked_entries(
    lines: list[str], names: tuple[str, ...], blocks: list[PlacedBlock], repeated: set[str], roles: Mapping[str, Role]
) -> list[int]:
    """A menu or a trail shows the page itself as plain text, which looks like content."""
    navigation = [block for block in blocks if block.region in roles]
    if not navigation:
        return []
    crumbs = [block.links.links[0].label for block in navigation if roles[block.region] is Role.TRAIL]
    plain = (at for at, line in enumerate(lines) if line[0] != LINK_LINE)
    dropped = []
    for at in islice(plain, _TRAIL_WITHIN):
        line = lines[at]
        if DETAIL_END in line:
            continue
        beside_links = any(other[0] == LINK_LINE for other in lines[max(0, at - 1) : at + 2])
        before = next((line.removesuffix(name).rstrip() for name in names if line.endswith(name)), None)
        is_entry = beside_links and (before == "" or LINK_LINE + line in repeated)
        if is_entry or (before and before.endswith(_CRUMB_SEPARATORS) and any(crumb in before for crumb in crumbs)):
            dropped.append(at)
    return dropped


def _is_pager(line: str, block: PlacedBlock) -> bool:
    """As in "1 2 3 Next »", which a site may show on too few pages for its region to have a role."""
    return bool(_PAGE_NUMBERS.search(line)) and any(link.label in ("1", "2") for link in block.links.links)


def _is_attribute(block: PlacedBlock) -> bool:
    """An author or a brand is linked from many pages, yet says something about each."""
    targets = block.links.targets
    return len(targets) <= 2 and 0 not in targets


def _is_statement(line: str, block: PlacedBlock, role: Role | None) -> bool:
    """Whether a line says something with its links, as "Contains: nuts, milk" does and "Print" does not."""
    if (
        role in (Role.TRAIL, Role.PAGER)
        or len(block.links.targets) > _MOST_LINKS_OF_A_STATEMENT
        or 0 in block.links.targets
    ):
        return False
    if not line[0].isalnum():  # "← Back to: News"
        return False
    rest = line
    for link in block.links.links:
        rest = rest.replace(link.label, "", 1) if link.url else rest
    return rest != line and any(map(str.isalpha, rest))


def _is_sentence(line: str, block: PlacedBlock) -> bool:
    """Whether words of the page's own close the line, as in a short sentence around a link."""
    return line.endswith(_FULL_STOPS) and not any(line.endswith(link.label) for link in block.links.links if link.url)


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
