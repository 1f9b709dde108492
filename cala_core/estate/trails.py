"""The steps by which a host's trails come in from outside.

on physics.uni.org/research:
    <a href="//uni.org/">Home</a> › <a href="//uni.org/depts">Departments</a> › <a href="/">Physics</a> › Research
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from cala_core.estate.ties import MinedHost, Tie
from cala_core.mining.detectors.trail_candidates import MOST_ENTRIES, TELLING_NAME
from cala_core.model.page import PROSE, Given, Link
from cala_core.site.template import ELSEWHERE, HEADING, PlacedBlock, Role


def trail_ties(host: MinedHost) -> list[Tie]:
    """Each has the merit of the number of pages that show it."""
    ties = Counter(tie for page, witness, steps in _trails(host) for tie in _entrances(host, page, witness, steps))
    return [replace(tie, merit=(-pages,)) for tie, pages in ties.items()]


def _trails(host: MinedHost) -> Iterator[tuple[int, str, list[Link]]]:
    for number, page in enumerate(host.site.pages):
        for urls in filter(None, (page.declared_trail, [url for name, url in page.relations if name == "up"])):
            yield number, "declared", [Link(url, "") for url in urls]
    for showings in _leading_outside(host).values():
        if _is_trail(host, showings):
            yield from ((number, "trail", _steps(host, number, block)) for number, block in showings)


def _leading_outside(host: MinedHost) -> dict[str, list[tuple[int, PlacedBlock]]]:
    """By region: the short blocks that link to another host, each with a page that shows it."""
    possible = {
        links
        for links in host.site.template.link_sets
        if len(links.targets) <= MOST_ENTRIES
        and ELSEWHERE in links.targets
        and not any(link.lead == PROSE for link in links.links)
    }
    showings = defaultdict(list)
    for number, blocks in enumerate(host.site.template.blocks if possible else ()):
        for block in blocks:
            if block.links in possible and not Given.NOT_NAVIGATION.marks(block.region):
                showings[block.region].append((number, block))
    return showings


def _is_trail(host: MinedHost, showings: list[tuple[int, PlacedBlock]]) -> bool:
    """Mining misses one that has few steps on its own host. It begins outside, and ends at each page or its parent."""
    first = showings[0][1]
    if host.roles.get(first.region) is Role.TRAIL or TELLING_NAME.search(first.block.path + first.block.styles[0]):
        return True
    if len({block.links for _, block in showings}) == 1:
        return False

    def fits(number: int, block: PlacedBlock) -> bool:
        node, steps = host.tree.nodes[host.site.pages[number].url], _steps(host, number, block)
        end, parent = host.site.number(steps[-1].url), host.tree.parent_page(node)
        ends_here = end is not None and host.site.pages[end].url in (node.key, parent and parent.key)
        return ends_here and block.links.targets[0] == ELSEWHERE

    return 2 * sum(fits(*showing) for showing in showings) > len(showings)


def _steps(host: MinedHost, number: int, block: PlacedBlock) -> list[Link]:
    """A trail often shows the page itself as plain text."""
    steps, last = [link for link in block.links.links if link.url], block.links.links[-1]
    page, label = host.site.pages[number], last.label.casefold()
    names_itself = block.links.targets[-1] == HEADING and label in f"{page.title} {page.heading}".casefold()
    return [*steps, Link(page.url, last.label)] if names_itself else steps


def _entrances(host: MinedHost, number: int, witness: str, steps: list[Link]) -> Iterator[Tie]:
    pages = host.site.pages
    steps = [*steps, Link(pages[number].url, "")]
    targets = [host.site.number(step.url) for step in steps]
    for at in range(1, targets.index(number) + 1):
        if targets[at - 1] is None and (child := targets[at]) is not None:
            above = steps[at - 2].url if at > 1 else ""
            yield Tie(pages[child].url, steps[at - 1].url, witness, steps[at].label, above=above)
