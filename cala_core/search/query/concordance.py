"""What some sites' pages have beyond single words, which the lexicon knows: phrases, exact spellings and acronyms."""

import re
from collections.abc import Sequence

from cala_core.search.catalog import Catalog, Ref
from cala_core.search.query.clauses import Bool, Fixed, Query, Words
from cala_core.search.text import acronyms, names
from cala_core.search.text.analysis import Phrase, encode

_PAGES_READ = 5


class Concordance:
    """`filters` leave the sites."""

    def __init__(self, catalog: Catalog, filters: Sequence[Query]) -> None:
        self._catalog = catalog
        self._filters = filters

    def finds(self, query: Query) -> bool:
        return bool(self._best(Fixed(query), 1))

    def holds(self, phrase: Phrase) -> bool:
        return self.finds(Words("text", phrase))

    def pages_with(self, phrase: Phrase) -> int:
        return self._catalog.snapshot.count(Fixed(Bool((Words("text", phrase), *self._filters)))).pages

    def writes(self, literal: str, phrases: Sequence[Phrase], *, in_any_case: bool) -> bool:
        """Whether one of the best pages that hold all these phrases has `literal` letter for letter."""
        in_a_row = Words("text", tuple(word for phrase in phrases[-2:] for word in phrase), 10)
        found = self._best(Bool(tuple(Words("text", phrase) for phrase in phrases), (in_a_row,)), _PAGES_READ)
        wanted = re.escape(encode(literal).lower() if in_any_case else encode(literal))
        pattern = re.compile(rb"%b(?<![\w-]%b)(?!\w)" % (wanted, wanted))
        return any(pattern.search(text.raw.lower() if in_any_case else text.raw) for text in self._catalog.texts(found))

    def spelled_out(self, acronym: str) -> list[Phrase]:
        """What it stands for in the pages' titles."""
        found = self._catalog.nodes(self._best(Words("names", (names.acronym(acronym),)), _PAGES_READ))
        phrases = (acronyms.of_title(record.node.title).get(acronym) for record in found)
        return list(dict.fromkeys(filter(None, phrases)))

    def _best(self, query: Query, limit: int) -> list[Ref]:
        return [(match.site, match.id) for match in self._catalog.snapshot.top(Bool((query, *self._filters)), limit)]
