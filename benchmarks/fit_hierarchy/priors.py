"""Weights by reasoning alone. Fitting starts from these, is pulled toward them, and keeps their signs.

Witnesses overlap, so free fitting would neglect the very one that a new site depends on. Each weight adds to the
logarithm of the odds: of a reading's edges being right, or of a parent being the right one. A bias, and a weight of 0,
may take either sign.
"""

from cala_core.mining.weights import Weights

_STANDING: dict[str, float] = {"bias": 0, "first impression": 1, "others agree": 2.5, "others disagree": -2.5}
_STOCK = {"same for all": -1.5, "parent links them": 1, "parent is a facet": -2}
_TRAIL = {"is certain": 3, "is named": 1.5, "names itself": 0.5, "descends": 1, "is nameless and doubtful": -2}
_BARE = {"same for all": -3, "parent links them": 1, "are site-wide": 1.5, "are records": -2}
_NESTING = {
    "are site-wide": 0,
    "parent is in menus": 0.5,
    "parent links them": 1,
    "is alone": -0.5,
}

_READINGS: dict[str, dict[str, float]] = {
    "trail": {"bias": -1.5, **_TRAIL, **_STOCK, "ends at a shell": -4},
    "section trail": {"bias": -1.5, **_TRAIL, "parent links them": 1},
    "shell trail": {"bias": -2, **_TRAIL, "parent links them": 2},
    "bare trail": {"bias": -2.5, **_TRAIL, **_BARE},
    "declared trail": {"bias": 2, **_STOCK},
    "declared top": {"bias": 0, **_BARE},
    "declared up": {"bias": 2},
    "submenu": {"bias": 1, **_NESTING},
    "contents": {"bias": -1, **_NESTING},
    "opened menu": {"bias": 1.5, "is alone": -1},
    "main menu": {
        "bias": -9,
        "reach": 2,
        "is early": 2.5,
        "size": 1,
        "leads home": 0.7,
        "is very long": -1,
        "fills its element": 0.5,
        "submenus": 0.4,
        "is named so": 1,
        "is named otherwise": -1.5,
        "are tools": -3,
        "lack words": -1,
        "are on top": 1.5,
        "have children": 1.5,
        "share of the site": 2,
    },
    "utility bar": {"bias": 1.5, "size": -0.5, "are peers": -1.5},
    "local menu": {
        "bias": -2.5,
        "is likeliest": 2,
        "titles it": 1,
        "is an entrance": 1,
        "is its first entry": -0.5,
        "lists them": 1,
        "are its peers": -1,
        "parent is site-wide": 0.5,
        "are site-wide": -1,
        "is home": -0.5,
    },
    "menu of siblings": {"bias": -0.5, "share placed": 2},
    "highlight": {"bias": 0.5, "menu varies": 1, "parent is site-wide": -0.5},
    "list": {
        "bias": -2.5,
        "follow words": -1,
        "list it in return": -2,
        "lie higher": -2,
        "lie deeper": 1,
        "are called by title": 1,
        "are listed once": 1.5,
        "link back": 0.5,
        "are its peers": -1.5,
        "are site-wide": -1,
        "list their own": -0.5,
        "hold one another": -1,
        "are tagged": -1,
        "are in narrower lists": -1.5,
        "size": 0,
        "usual size": 0.2,
        "lists in its region": 0,
        "showings": -0.5,
        "repeats items": -2,
        "are of one class": 0.5,
        "is home": -1,
        "parent is a facet": -2,
        "parent is in menus": 0.7,
        "parent is site-wide": 0.3,
    },
    "up link": {
        "bias": -4,
        "says up": 3,
        "is worded alike": 1.5,
        "goes on": 1.5,
        "rises": 1,
        "parent links them": 2,
        "is on few pages": -1,
        "has few targets": -0.5,
        "parent is a facet": -2,
        "parent is in menus": 0.5,
    },
    "chain": {"bias": 1},
    "folder": {
        "bias": -0.5,
        "is direct": 1.5,
        "skips a folder": 0.5,
        "is at the top": -1,
        "parent is a facet": -2,
        "size": 0,
    },
    "lone link": {"bias": -1, "is a file": 1.5, "from home": 0, "from below": 0.5},
    "peers": {"bias": -2, "share placed": 3},
}

_WITNESSES = {
    "declared": 5,
    "trail": 7,
    "up link": 4,
    "client menu": 5,
    "server menu": 5,
    "main menu": 5,
    "local menu": 4,
    "site-wide link": 2.5,
    "active item": 3,
    "nested list": 4,
    "list page": 4,
    "sequence": 3,
    "folder": 3,
    "link": 2,
    "peer": 3,
}

_PLAUSIBILITY = {
    "bias": -1.5,
    "is home": 0,
    "is in another language": -4,
    "is a catch-all": -2.5,
    "is a facet": -1.5,
    "is in a cloud": -1,
    "is less prominent": -1,
    "is a shell": -1,
    "lies deeper": -0.5,
    "has its title": -1,
    "has its peers": 1,
    "is like their parents": 1,
    "is of a childless kind": -1,
    "has no place": -0.5,
    "lies below it": -2,
    "skips a level": -2.5,
    "lies above a rival": -0.5,
    "holds more than a rival": -1,
}

PRIORS = Weights(_READINGS, dict.fromkeys(_READINGS, _STANDING), _WITNESSES | _PLAUSIBILITY)
