"""Makes the titles of siblings differ, once the tree says which pages are siblings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy
from cala_core.site.titles.site_name import SiteName, letters


def tell_apart(pages: Sequence[Page], name: SiteName, labels: Mapping[int, list[str]], tree: Hierarchy) -> None:
    """Siblings of one title take their whole `title`, their `h1` or a link's label, if that differs for all of them."""
    namesakes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, page in enumerate(pages):
        node = tree.nodes[page.url]
        if node.parent and "title" not in page.selected:
            namesakes[node.parent, letters(node.title)].append(number)
    for (_, shared), numbers in namesakes.items():
        if len(numbers) == 1:
            continue
        wordings = (
            [name.without(pages[number].title) for number in numbers],
            [pages[number].heading for number in numbers],
            [max(labels.get(number, ()), key=len, default="") for number in numbers],
        )
        for titles in wordings:
            distinct = set(map(letters, titles))
            if len(distinct) == len(numbers) and all(shared in title for title in distinct):
                for number, title in zip(numbers, titles, strict=True):
                    tree.nodes[pages[number].url].title = title
                break
