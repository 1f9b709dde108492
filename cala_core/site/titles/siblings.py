"""Makes the titles of siblings differ, once the tree says which pages are siblings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy
from cala_core.site.titles.site_name import SiteName, letters


def tell_apart(pages: Sequence[Page], name: SiteName, labels: Mapping[int, list[str]], tree: Hierarchy) -> None:
    """Siblings of one title take the first longer wording that differs for all of them.

    That is their whole `title`, their `h1`, the label of a link, or the title together with their menu entry.
    """
    namesakes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, page in enumerate(pages):
        node = tree.nodes[page.url]
        if node.parent and "title" not in page.selected:
            namesakes[node.parent, letters(node.title)].append(number)
    for (_, shared), numbers in namesakes.items():
        if len(numbers) == 1:
            continue
        nodes = [tree.nodes[pages[number].url] for number in numbers]
        wordings = (
            [name.without(pages[number].title) for number in numbers],
            [pages[number].heading for number in numbers],
            [max(labels.get(number, ()), key=len, default="") for number in numbers],
            [f"{node.title} – {node.label}" if node.label else node.title for node in nodes],
        )
        for titles in wordings:
            distinct = set(map(letters, titles))
            if len(distinct) == len(numbers) and all(shared in title for title in distinct):
                for node, title in zip(nodes, titles, strict=True):
                    node.title = title
                break
