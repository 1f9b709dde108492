"""Every field of a page, declared once. Both back ends, the filters, hits and the export follow from this."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct, field, structs, to_builtins

FILTERED = "filtered"  # the back ends index its exact value, to narrow and count by


class PageFields(Struct, kw_only=True, gc=False):
    """Set on a page's node in the tree, and shown in its hit, its line of the export and its document in a cluster."""

    subsite: Annotated[str, FILTERED] = ""  # key of the root of its sub-site or edition; else of the home page
    language: Annotated[str, FILTERED] = ""
    url_class: Annotated[str | None, FILTERED] = None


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

# Page ids: its own, its parent's, those of the sections that it is in, and the one that it shares with its editions.
IdField = Literal["id", "parent_id", "section_ids", "original"]
ID_FIELDS: tuple[IdField, ...] = get_args(IdField)

PUBLIC_NAMES = {declared.name: declared.encode_name for declared in structs.fields(PageRow)}
FILTERS = tuple(declared.name for declared in structs.fields(PageFields) if FILTERED in get_args(declared.type))
KEYWORDS = ("site", *FILTERS)


def field_values(page: PageFields) -> dict[str, Any]:
    return {name: getattr(page, name) for name in PUBLIC_NAMES}
