"""Every field of a page, declared once. Both back ends, the filters, hits and the export follow from this."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct, field, structs, to_builtins

FILTERED = "filtered"  # the back ends index its exact value, to narrow and count by

Values = dict[str, str | list[str]]  # a list where a selector found several


class PageFields(Struct, kw_only=True, gc=False):
    """Set on a page's node in the tree, and shown in its hit, its line of the export and its document in a cluster."""

    subsite: Annotated[str, FILTERED] = ""  # key of the root of its sub-site or edition; else of the home page
    language: Annotated[str, FILTERED] = ""
    url_class: Annotated[str | None, FILTERED] = None
    date: str | None = None  # of its publication or its event, in ISO 8601; sorted and narrowed by "date_key"
    kind: Annotated[str | None, FILTERED] = None  # what people would call such a page: "News"
    image: str | None = None  # the URL of its own picture
    fields: Annotated[Values, FILTERED] = {}  # other values, by name
    file_type: str | None = None  # of a document: "PDF"
    file_size: int | None = None  # in bytes


@Mapping.register
class PageRow(PageFields, kw_only=True):
    """Also a mapping with the keys and values of its JSON, so that `pandas.DataFrame` takes a list of them."""

    url_class: str | None = field(name="class", default=None)

    def keys(self) -> tuple[str, ...]:
        return self.__struct_encode_fields__

    def __getitem__(self, key: str) -> Any:
        names = dict(zip(self.keys(), self.__struct_fields__, strict=True))
        return to_builtins(getattr(self, names[key]))

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())


# Searched: words separated by ASCII white space, scored by BM25, with positions. "text" holds every word of the page.
TextField = Literal["text", "title", "opening", "headings", "terms", "labels", "symbols", "names"]
TEXT_FIELDS: tuple[TextField, ...] = get_args(TextField)
UNSCORED: tuple[TextField, ...] = ("symbols", "names")  # only asked for single words

# Page ids: its own, its parent's, those of the sections that it is in, the topmost of those but for the home page, and
# the one that it shares with its editions. Then the `sort_key` of its date.
IdField = Literal["id", "parent_id", "section_ids", "top_section", "original", "date_key"]
ID_FIELDS: tuple[IdField, ...] = get_args(IdField)

PUBLIC_NAMES = {declared.name: declared.encode_name for declared in structs.fields(PageRow)}
FILTERS = tuple(declared.name for declared in structs.fields(PageFields) if FILTERED in get_args(declared.type))
KEYWORDS = ("site", *FILTERS)
POSITIONS = 2**31  # in tree order. With the days, that fills the 53 bits that engines' ranges hold exactly.


def sort_key(day: str | None, position: int = POSITIONS - 1) -> int:
    """Greater for a later day, and on one day for a page that is earlier in its site. Without a position, the least."""
    return (date.fromisoformat(day).toordinal() if day else 0) * POSITIONS + POSITIONS - 1 - position


def keywords_of(value: str | Values | None) -> list[str]:
    """What a filtered field is indexed as. Values by name are each one keyword, such as "level=Master"."""
    if not isinstance(value, dict):
        return [value] if value else []
    return [
        f"{name}={text}" for name, texts in value.items() for text in ([texts] if isinstance(texts, str) else texts)
    ]


def field_values(page: PageFields) -> dict[str, Any]:
    return {name: getattr(page, name) for name in PUBLIC_NAMES}
