"""A page as search sees it: its own content, without the navigation around it."""

from msgspec import Struct


class Section(Struct, frozen=True, array_like=True, gc=False):
    heading: str  # empty before the first heading
    anchor: str  # the fragment that leads to the heading, if it has one
    text: str  # a line for each paragraph, list item or cell; other white space is as in the source


class Document(Struct, gc=False):
    url: str
    title: str  # without the site's name
    language: str  # as declared; often empty
    description: str  # empty where many pages share it
    sections: tuple[Section, ...]
    terms: tuple[tuple[str, str], ...]  # what the page defines (`dt`, a row's first cell), each with its fragment
    link_labels: tuple[str, ...]  # what other pages call it in their links, each wording once
    unquoted: str = ""  # words to find it by that no snippet shows: `alt` texts, keywords, its URL's
    nosnippet: bool = False
