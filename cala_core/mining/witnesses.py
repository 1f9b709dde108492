"""The witnesses by name, each with what it says about a page and its parent."""

SENTENCES = {
    "pin": "The site's owner put it there.",
    "declared": "The page's own markup (a BreadcrumbList or rel=up) names this parent.",
    "trail": "A breadcrumb trail leads to it through this parent.",
    "up link": "The link that leads up from the site's pages leads here from this one.",
    "client menu": "A menu shows it nested below this parent.",
    "server menu": "It appears in a menu once this parent is opened.",
    "main menu": "It is on the first level of the main menu.",
    "local menu": "It is in a menu that belongs to this parent's section.",
    "active item": "A menu marks this parent as active while the page is shown.",
    "nested list": "A table of contents or a site map lists it below this parent.",
    "list page": "This parent lists it.",
    "sequence": "Its neighbours in the previous/next order stand there too.",
    "folder": "Its URL lies in this parent's folder, and the site's folders follow its navigation.",
    "link": "Hardly any page but this parent links to it.",
    "sub-site": "It has a menu of its own, and the site's navigation leads to it from here.",
}
