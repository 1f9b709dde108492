"""Reads the XML parts of an office document. Names are matched in any namespace, since each version has its own."""

import re
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

SPACES = ("{*}tab", "{*}br", "{*}cr", "{*}s", "{*}line-break")
UNPUBLISHED = ("{*}annotation", "{*}tracked-changes", "{*}notes", "{*}Fallback")  # the last repeats a text box
FALSE = ("0", "false", "off")


def elements(archive: ZipFile, part: str, *names: str) -> Iterator[Element]:
    """Each comes when it closes, and is emptied after its turn."""
    if part in archive.namelist():
        with archive.open(part) as stream:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
                if next(element.iterancestors(*UNPUBLISHED), None) is None:
                    yield element
                element.clear(keep_tail=True)


def numbered(archive: ZipFile, pattern: re.Pattern[str]) -> list[str]:
    """The parts that match, by the number that the pattern captures."""
    matches = filter(None, map(pattern.fullmatch, archive.namelist()))
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def text_of_runs(element: Element) -> str:
    return "".join(each.text or " " for each in element.iter("{*}t", *SPACES))
