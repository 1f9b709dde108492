"""Layouts of formats that name their fields: JSON lines, and W3C's extended format as IIS and CloudFront write it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.logs.formats.layout import Layout, LogFields, by_role, fields_of, literal, missing_roles

W3C_HEADER = re.compile(r"#Fields:(?<![^\r\n\ufeff]#Fields:)([^\r\n]*)")  # at a line's start, or a joined file's

# Caddy and Traefik leave out a header that the request lacks, so the sampled lines may not show it.
_HEADERS = ("Referer", "User-Agent", "X-Forwarded-For", "Sec-Purpose", "Purpose")
_UNSEEN = {
    "request.uri": {f"request.headers.{header}": f'$.request.headers."{header}"[0]' for header in _HEADERS},
    "RequestPath": {f"request_{header}": f'$."request_{header}"' for header in _HEADERS},
}


def json_object(line: str) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def json_layout(lines: Sequence[str]) -> tuple[Layout, int] | None:
    """Return the layout of the lines that describe requests, and how many of them do."""
    records = (dict(_leaves(record)) for line in lines if (record := json_object(line)))
    requests = [record for record in records if not missing_roles(by_role(record))]
    if not requests:
        return None
    paths = {name: path for record in requests for name, path in record.items()}
    for sign, unseen in _UNSEEN.items():
        paths |= unseen if sign in paths else {}
    chosen = by_role(paths)
    parts = f"try(json_extract_string(line, [{', '.join(map(literal, chosen.values()))}]))"
    fields = fields_of({role: f"parts[{number}]" for number, role in enumerate(chosen, 1)})
    fields = _from_cloudfront(fields) if "x-edge-location" in paths else fields
    return Layout("JSON lines", parts, "parts IS NOT NULL", fields), len(requests)


def w3c_layout(file_name: str, header: str) -> Layout:
    """`header` is what follows `#Fields:`."""
    names = header.split()
    roles = by_role({name: f"parts[{number}]" for number, name in enumerate(names, 1)})
    if missing := missing_roles(roles):
        raise CalaError(f"The #Fields of {file_name} have no {' and no '.join(missing)}.")
    parts = "string_split(rtrim(line), CASE WHEN contains(line, '\t') THEN '\t' ELSE ' ' END)"
    fields = fields_of(roles)
    if "x-edge-location" in names:
        return Layout("CloudFront", parts, f"len(parts) = {len(names)}", _from_cloudfront(fields))
    fields = replace(
        fields, agent=f"replace({fields.agent}, '+', ' ')", forwarded=f"replace({fields.forwarded}, '+', '')"
    )
    return Layout("W3C extended", parts, f"len(parts) = {len(names)}", fields)


def _from_cloudfront(fields: LogFields) -> LogFields:
    """CloudFront percent-encodes every value once more."""
    encoded = {name: getattr(fields, name) for name in ("request", "referrer", "agent", "forwarded")}
    return replace(fields, **{name: f"coalesce(try(url_decode({sql})), {sql})" for name, sql in encoded.items()})


def _leaves(record: dict[str, Any], names: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each value's dotted name and JSON path. Of a list, as Caddy writes headers, the first item counts."""
    for key, value in record.items():
        if not re.fullmatch(r"[\w@.()-]+", key):
            continue
        if isinstance(value, dict):
            yield from _leaves(value, (*names, key)) if len(names) < 4 else ()
        else:
            path = "".join(f'."{name}"' for name in (*names, key))
            yield ".".join((*names, key)), f"${path}[0]" if isinstance(value, list) else f"${path}"
