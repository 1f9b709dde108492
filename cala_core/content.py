"""Each page's own content: its text less the navigation and whatever else the site repeats."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import filterfalse, islice

from cala_core.document import Document, Section
from cala_core.layout import PlacedBlock
from cala_core.lines import repeated_lines
from cala_core.link_roles import Role, link_roles
from cala_core.page import DETAIL_END, HEADING_LINE, LINK_LINE, TERM_LINE, Page
from cala_core.site import Site

_MOST_LINK_LABELS = 30
_MOST_PAGES_FOR_A_LABEL = 3  # "Next" and "Read more" lead to many pages and name none
_MOST_PAGES_FOR_A_DESCRIPTION = 2
_FULL_STOPS = (".", "。")
_CRUMB_SEPARATORS = tuple("›»>/|→·\\-–—:")
_TRAIL_WITHIN = 5  # lines of the page's own, from the top


def documents(site: Site, repeated: set[str] | None = None) -> Iterator[Document]:
    """One for each page that may be shown in results. `repeated` saves working out the site's `repeated_lines`."""
    template = (repeated_lines(site.pages) if repeated is None else repeated) | {""}
    roles = link_roles(site)
    labels = _link_labels(site)
    descriptions = Counter(page.description for page in site.pages)
    for number, page in enumerate(site.pages):
        if not page.noindex:
            title = site.titles[number]
            sections, terms = _sections(_own_lines(page, number, title, site.layout.blocks[number], template, roles))
            description = page.description if descriptions[page.description] <= _MOST_PAGES_FOR_A_DESCRIPTION else ""
            yield Document(page.url, title, page.language, description, sections, terms, labels[number])


def _own_lines(
    page: Page, number: int, title: str, blocks: list[PlacedBlock], template: set[str], roles: Mapping[str, Role]
) -> list[str]:
    lines = list(filterfalse(template.__contains__, page.text.split("\n")))
    _drop_unlinked_entries(lines, (title, page.heading or title), blocks, template, roles)
    first = next((at for at, line in enumerate(lines) if line[0] != LINK_LINE), len(lines))
    last = next((at for at in reversed(range(len(lines))) if lines[at][0] != LINK_LINE), 0)
    own = []
    for at, line in enumerate(lines):
        if line[0] == LINK_LINE:
            detail, _, line = line[1:].partition(DETAIL_END)
            block = blocks[int(detail)]
            if LINK_LINE + line in template:
                continue
            if role := roles.get(block.place):
                in_content = first < at < last or (at == last + 1 and number not in block.links.targets)
                if not (role is Role.MENU and in_content and _is_attribute(block)) and not _is_sentence(line, block):
                    continue
        own.append(line)
    for block in blocks:
        if not block.block.in_text and block.place not in roles:
            own += [link.label for link in block.links.links]
    return own


def _drop_unlinked_entries(
    lines: list[str], names: tuple[str, ...], blocks: list[PlacedBlock], template: set[str], roles: Mapping[str, Role]
) -> None:
    """A menu or a trail shows the page itself as plain text, which looks like content."""
    navigation = [block for block in blocks if block.place in roles]
    if not navigation:
        return
    crumbs = [block.links.links[0].label for block in navigation if roles[block.place] is Role.TRAIL]
    plain = (at for at, line in enumerate(lines) if line[0] != LINK_LINE)
    dropped = []
    for at in islice(plain, _TRAIL_WITHIN):
        line = lines[at]
        if DETAIL_END in line:
            continue
        beside_links = any(other[0] == LINK_LINE for other in lines[max(0, at - 1) : at + 2])
        before = next((line.removesuffix(name).rstrip() for name in names if line.endswith(name)), None)
        is_entry = beside_links and (before == "" or LINK_LINE + line in template)
        if is_entry or (before and before.endswith(_CRUMB_SEPARATORS) and any(crumb in before for crumb in crumbs)):
            dropped.append(at)
    for at in reversed(dropped):
        del lines[at]


def _is_attribute(block: PlacedBlock) -> bool:
    """An author or a brand is linked from many pages, yet says something about each."""
    targets = block.links.targets
    return len(targets) <= 2 and 0 not in targets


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


def _link_labels(site: Site) -> list[tuple[str, ...]]:
    labels: list[list[str]] = [[] for _ in site.pages]
    for label, pages in site.layout.label_targets.items():
        if len(pages) <= _MOST_PAGES_FOR_A_LABEL:
            for page in pages:
                labels[page].append(label)
    return [tuple(names[:_MOST_LINK_LABELS]) for names in labels]
