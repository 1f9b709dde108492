"""The witnesses by name: what each says about a page and its parent."""

WITNESSES = {
    "pin": "The site's owner chose or confirmed this place.",
    "declared": "The page's own markup (a BreadcrumbList or rel=up) names this parent.",
    "trail": "A breadcrumb trail leads to it through this parent.",
    "up link": "The link that leads up from the site's pages leads here from this one.",
    "client menu": "A menu shows it nested below this parent.",
    "server menu": "It appears in a menu once this parent is opened.",
    "main menu": "It is on the first level of the main menu.",
    "local menu": "It is in a menu that belongs to this parent's section.",
    "site-wide link": "Every page of this parent's site links to it, as a footer does.",
    "active item": "A menu marks this parent as active while the page is shown.",
    "nested list": "A table of contents or a site map lists it below this parent.",
    "list page": "This parent lists it.",
    "sequence": "Its neighbours in the previous/next order stand there too.",
    "folder": "Its URL lies in this parent's folder, and the site's folders follow its navigation.",
    "link": "This parent is the only page nearer the home page that links to it.",
    "peer": "Most pages of its kind stand below this parent.",
}
# These only repeat what the others saw, so they confirm nothing.
ECHOES = frozenset({"sequence", "link", "peer"})
