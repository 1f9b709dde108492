"""A visitor's query for someone else's index, within what the mapping of its fields allows."""

from collections.abc import Sequence

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.search.query import syntax
from indexer.elastic.connection import Json
from indexer.elastic.mappings import SEMANTIC_TEXT, flattened

_USUAL_TEXT_FIELDS = ("body", "content", "body_content", "text", "post_content")
_LONGEST_QUERY = 200  # characters; each may become two clauses for each field, and a server allows 1,024
_TITLE_WEIGHT = 3
_WITHOUT_POSITIONS = ("docs", "freqs")


class _Field(Struct, frozen=True):
    name: str
    weight: int
    analysers: frozenset[str | None]  # of queries, in each index of an alias
    with_positions: str | None  # itself, or else a sub-field that can match a phrase


class ForeignQueries:
    """`mappings` are those of the indices at `address`. Without a name for `text`, it takes a usual one."""

    def __init__(self, address: str, mappings: Sequence[Json], title: str, text: str | None) -> None:
        indices = list(map(flattened, mappings))
        known = {name: field.get("type") for fields in indices for name, field in fields.items()}
        usual = sorted(filter(known.__contains__, _USUAL_TEXT_FIELDS), key=lambda name: known[name] == SEMANTIC_TEXT)
        self.title, self.text = title, text or (usual or _USUAL_TEXT_FIELDS)[0]
        for option, name in (("--title-field", self.title), ("--text-field", self.text)):
            if name not in known:
                fault = f"{address} has no field {name!r}; choose one"
            elif known[name] == SEMANTIC_TEXT:
                fault = f"The field {name!r} of {address} is {SEMANTIC_TEXT}, which matches no words; choose another"
            else:
                continue
            texts = ", ".join(sorted(name for name, kind in known.items() if kind == "text")) or "none"
            raise CalaError(f"{fault} with {option}. Its text fields are: {texts}.")
        self._fields = [_field(self.title, _TITLE_WEIGHT, indices), _field(self.text, 1, indices)]

    def query(self, typed: str) -> Json:
        """What a visitor types reaches the engine only as words to match."""
        pieces = _pieces(typed)
        wanted = [piece for piece in pieces if not piece.negated]
        words = [piece.text for piece in wanted if not piece.quoted]
        phrases = [self._phrase(piece.text, stop_words="all") for piece in wanted if piece.quoted]
        in_a_row = [field for field in self._fields if field.with_positions and len(words) > 1]
        return {
            "bool": {
                # A stop word matches every document, so the first clause asks for one word that is none.
                "must": [self.any_word(typed), *phrases],
                "filter": self._all_of(words) if words else [],
                "should": [_in_a_row(field, " ".join(words), "none") for field in in_a_row],
                "must_not": [self._phrase(piece.text, stop_words="none") for piece in pieces if piece.negated],
            }
        }

    def any_word(self, typed: str) -> Json:
        """Also what to highlight by: beside a phrase that a text lacks, a server may mark none of its words."""
        return self._across(" ".join(piece.text for piece in _pieces(typed) if not piece.negated), "or")

    def _all_of(self, words: Sequence[str]) -> list[Json]:
        """`cross_fields` keeps synonyms of several words, but joins only fields that have the same analyser."""
        title, text = self._fields
        if title.analysers == text.analysers:
            return [self._across(" ".join(words), "and", zero_terms_query="all")]
        return [_best([_every_word(field, word, "all") for field in self._fields]) for word in words]

    def _across(self, text: str, operator: str, **options: str) -> Json:
        fields = [f"{field.name}^{field.weight}" for field in self._fields]
        has_positions = all(field.with_positions == field.name for field in self._fields)
        matching = {"query": text, "type": "cross_fields", "fields": fields, "operator": operator, **options}
        return {"multi_match": matching | {"auto_generate_synonyms_phrase_query": has_positions}}

    def _phrase(self, text: str, stop_words: str) -> Json:
        """Where a field has no positions, the words may stand in any order."""
        return _best(
            [(_in_a_row if field.with_positions else _every_word)(field, text, stop_words) for field in self._fields]
        )


def _pieces(typed: str) -> list[syntax.QueryPart]:
    return syntax.pieces(typed[:_LONGEST_QUERY].encode(errors="replace").decode())


def _field(name: str, weight: int, indices: Sequence[dict[str, Json]]) -> _Field:
    having = [fields for fields in indices if name in fields]
    sub_fields = [f"{name}.{sub}" for sub, own in having[0][name].get("fields", {}).items() if own["type"] == "text"]

    def has_positions(candidate: str) -> bool:
        return all(
            candidate in fields and fields[candidate].get("index_options") not in _WITHOUT_POSITIONS
            for fields in having
        )

    analysers = (fields[name].get("search_analyzer", fields[name].get("analyzer")) for fields in having)
    return _Field(name, weight, frozenset(analysers), next(filter(has_positions, [name, *sub_fields]), None))


def _in_a_row(field: _Field, text: str, stop_words: str) -> Json:
    """`stop_words` is what a text of nothing else matches: "all" or "none"."""
    options = {"query": text, "zero_terms_query": stop_words, "boost": field.weight}
    return {"match_phrase": {field.with_positions: options}}


def _every_word(field: _Field, text: str, stop_words: str) -> Json:
    options = {"query": text, "zero_terms_query": stop_words, "boost": field.weight, "operator": "and"}
    return {"match": {field.name: options | {"auto_generate_synonyms_phrase_query": False}}}


def _best(queries: list[Json]) -> Json:
    return {"dis_max": {"queries": queries}}
