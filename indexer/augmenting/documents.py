"""Someone else's documents: where their URLs are, and the one object that we add to them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from cala_core.errors import CalaError
from cala_core.model.place import Place
from cala_core.search.query.request import BadRequest
from cala_core.urls import normalize

FIELD = "cala"
FORMAT = 1

PERMISSION_FIELDS = ("role", "doc_id", "_allow_access_control", "post_status", "post_password")

_RULE = re.compile(r"(.+?)=(https?://.+)")
_FESS_GUESTS = ("Rguest", "1guest")  # the role and the user
_WORDPRESS_PUBLIC = ("publish", "inherit")  # the second is an attachment's


class Addition(Place):
    """A `Place` as it is stored in a foreign document."""

    private: bool = False  # visitors must not find it
    format: int = FORMAT

    @classmethod
    def private_mark(cls, url: str) -> "Addition":
        """For a private document that is no known page. It has no site and no place."""
        return cls(url, "", "", None, 0, [], [], 0, None, private=True)


def addition_in(source: Mapping[str, Any]) -> Addition | None:
    """None if the document has none, or something else under that name."""
    found = source.get(FIELD)
    if not isinstance(found, dict) or not isinstance(found.get("format"), int):
        return None
    if found["format"] > FORMAT:
        raise CalaError("This index was augmented by a newer cala; upgrade to use it.")
    try:
        return msgspec.convert(found, Addition)
    except msgspec.ValidationError:
        return None


def is_restricted(source: Mapping[str, Any]) -> bool:
    """Whether its own permissions, as Fess, ElasticPress or Elastic's connectors write them, keep visitors out."""
    if source.get("_allow_access_control") is not None:
        return True
    if source.get("post_password") or source.get("post_status", "publish") not in _WORDPRESS_PUBLIC:
        return True
    roles = source.get("role") if "doc_id" in source else None  # without Fess's id, it may be a person's job
    return bool(roles) and not any(role in _FESS_GUESTS for role in (roles if isinstance(roles, list) else [roles]))


class Addressing(msgspec.Struct, frozen=True):
    """`url_map` replaces the beginning of a URL; the longest that fits counts."""

    field: str = "url"
    url_map: Mapping[str, str] = {}

    def written(self, hit: Mapping[str, Any]) -> str | None:
        """The URL as an Elasticsearch hit, a plain record or a Typesense hit has it."""
        places = (hit.get("_source"), hit.get("fields"), hit, hit.get("document"))
        return next(filter(None, (text_at(place, self.field) for place in places)), None)

    def meant(self, written: str) -> str | None:
        """None unless it is, or is mapped to, a web page's."""
        url = written.strip()
        if start := max((start for start in self.url_map if _begins(url, start)), key=len, default=None):
            target = self.url_map[start]
            if start.endswith("/") or target.endswith("/"):  # either may be written with or without it
                start, target = start.removesuffix("/"), target.removesuffix("/")
            url = target + url[len(start) :]
        return normalize(url) if url.isprintable() else None

    def readings(self, hit: Mapping[str, Any]) -> list[str]:
        """The URL that is meant, then the one that is written. Empty unless the first is a web page's."""
        written = self.written(hit) or ""
        meant = self.meant(written)
        return list(dict.fromkeys(filter(None, (meant, Addressing().meant(written))))) if meant else []


def parse_url_map(rules: Iterable[str]) -> dict[str, str]:
    matches = [_RULE.fullmatch(rule) for rule in rules]
    if not all(matches):
        raise BadRequest("A map is FROM=TO, where TO is a URL, as in http://staging:8080=https://example.org.")
    return {match[1]: match[2] for match in matches if match}


def text_at(value: Any, path: str) -> str | None:
    """The first text in a field, such as `page.url`, whose name may be nested or dotted and whose value a list."""
    if isinstance(value, list):
        return next(filter(None, (text_at(item, path) for item in value if not isinstance(item, list))), None)
    if not path:
        return value if isinstance(value, str) else None
    if not isinstance(value, Mapping):
        return None
    parts = path.split(".")
    steps = ((".".join(parts[:count]), ".".join(parts[count:])) for count in range(len(parts), 0, -1))
    return next(filter(None, (text_at(value[name], rest) for name, rest in steps if name in value)), None)


def _begins(url: str, start: str) -> bool:
    """`http://a` does not begin `http://ab/` or `http://a:8080/`."""
    return url.startswith(start) and (start.endswith(("/", "=")) or url[len(start) :][:1] in ("", "/", "?", "#"))
