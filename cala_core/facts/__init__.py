"""What a result tells about a page besides its words: its title, date, kind, picture and fields."""

from collections import Counter

from cala_core.facts.dates import page_dates
from cala_core.facts.kinds import page_kinds
from cala_core.facts.pictures import page_images
from cala_core.facts.values import page_values
from cala_core.model.tree import Hierarchy
from cala_core.patterns.classes import UrlClasses
from cala_core.search.text import languages
from cala_core.search.text.analysis import encode, fold
from cala_core.site import Site
from cala_core.site.titles.siblings import tell_apart
from cala_core.site.titles.site_name import is_home_word

_SAMPLE = 20  # pages whose language is detected, since many sites declare none, or their theme's


def add_facts(site: Site, tree: Hierarchy, classes: UrlClasses) -> None:
    """Sets them on the nodes of the site's pages, which have their URL classes already."""
    _set_titles(site, tree)
    spoken = _languages(site)
    dates, images = page_dates(site, tree, spoken), page_images(site.pages)
    kinds, values = page_kinds(site, tree, classes, dates, spoken), page_values(site, dates)
    for page in site.pages:
        node = tree.nodes[page.url]
        node.date = dates[page.url].isoformat() if page.url in dates else None
        node.image, node.kind, node.fields = images.get(page.url), kinds.get(page.url), values[page.url]
        node.file_type, node.file_size = page.file_type or None, page.file_size or None


def _set_titles(site: Site, tree: Hierarchy) -> None:
    """A list's later pages keep their "page 2"."""
    for page, headline in zip(site.pages, site.headlines, strict=True):
        node = tree.nodes[page.url]
        if not node.continues or "title" in page.selected:
            node.title = headline
    tell_apart(site.pages, site.name, site.labels, tree)
    home = tree.nodes[tree.home]
    if not is_home_word(home.title):  # every trail begins with it, and its headline may be a slogan
        home.label = str(site.name) if site.name.is_stated else home.label
    _drop_poor_labels(tree)


def _drop_poor_labels(tree: Hierarchy) -> None:
    """One that siblings share, such as "Overview" or "Sale", names none of them, nor a page with another title."""
    bearers = Counter((node.parent, node.name) for node in tree.nodes.values() if node.parent)
    generic = {name for (_, name), count in bearers.items() if count > 1}
    for node in tree.nodes.values():
        label = node.label
        is_shared = node.parent and label in generic and (bearers[node.parent, label] > 1 or label not in node.title)
        if is_shared or label == node.title or label.endswith(("…", "...")):
            node.label = ""


def _languages(site: Site) -> list[str]:
    """The commonest first."""
    sample = site.pages[:: max(1, len(site.pages) // _SAMPLE)]
    detected = Counter(languages.detect(fold(encode(page.text[len(page.text) // 3 :][:3000]))) for page in sample)
    declared = Counter(page.language for page in site.pages)
    return [language for language, _ in (*declared.most_common(), *detected.most_common()) if language]
