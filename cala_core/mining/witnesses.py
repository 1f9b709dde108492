"""The witnesses by name: what each says about a page and its parent, and how much that counts."""

from typing import NamedTuple


class Witness(NamedTuple):
    weight: float
    presumed: float  # how often a source of this kind is right before the others have had their say
    sentence: str
    skips_levels: bool = False  # what it names may be a higher ancestor


WITNESSES = {
    "pin": Witness(1000, 1, "The site's owner put it there."),
    "declared": Witness(4, 0.9, "The page's own markup (a BreadcrumbList or rel=up) names this parent."),
    "trail": Witness(6, 0.9, "A breadcrumb trail leads to it through this parent."),
    "up link": Witness(4, 0.85, "The link that leads up from the site's pages leads here from this one.", True),
    "client menu": Witness(4.5, 0.9, "A menu shows it nested below this parent."),
    "server menu": Witness(3, 0.85, "It appears in a menu once this parent is opened."),
    "main menu": Witness(4, 0.9, "It is on the first level of the main menu."),
    "local menu": Witness(2.5, 0.8, "It is in a menu that belongs to this parent's section."),
    "site-wide link": Witness(0.8, 0.7, "Every page of this parent's site links to it, as a footer does.", True),
    "active item": Witness(0.9, 0.7, "A menu marks this parent as active while the page is shown.", True),
    "nested list": Witness(2.5, 0.8, "A table of contents or a site map lists it below this parent."),
    "list page": Witness(3.5, 0.7, "This parent lists it.", True),
    "sequence": Witness(1, 0.8, "Its neighbours in the previous/next order stand there too."),
    "folder": Witness(
        1, 0.5, "Its URL lies in this parent's folder, and the site's folders follow its navigation.", True
    ),
    "link": Witness(0.45, 0.85, "This parent is the only page nearer the home page that links to it.", True),
}
SENTENCES = {name: witness.sentence for name, witness in WITNESSES.items()}
