"""Recognise a log's format from a sample of its lines."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from indexer.logs.formats.columns import guess_format
from indexer.logs.formats.format_strings import layouts_of
from indexer.logs.formats.haproxy import haproxy_layout
from indexer.logs.formats.keyed import json_layout, json_object
from indexer.logs.formats.layout import Layout, literal

_STAMP = r"\d{4}-\d\d-\d\dT\S+"
_SYSLOG = rf"(?:<\d+>)?(?:[A-Z][a-z]{{2}} +\d+ [\d:.]+|{_STAMP}) (?:\S+ )?[\w./@-]+(?:\[\d+\])?: "
_PREFIXES = (
    ("syslog", _SYSLOG),
    ("syslog", r"<\d+>1 \S+ \S+ \S+ \S+ \S+ (?:-|(?:\[[^\]]*\])+) "),
    ("a container's log", rf"{_STAMP} std(?:out|err) [FP] "),
    ("Docker Compose", r"(?:\x1b\[[\d;]*m)?[\w.@-]+ +\|(?:\x1b\[0m)? (?:\x1b\[0m)?"),
    ("Docker", rf"{_STAMP}Z "),
)
# Caddy's console format has the time and the level before its JSON, between tabs.
_CONSOLE, _CONSOLE_AS_JSON = r'^(\d[^\t"]*)\t[^{]*\t\{', r'{"ts":"\1",'
_ENVELOPES = (("Docker", "log"), ("the journal", "MESSAGE"), ("JSON", "message"))
_DEEPEST_WRAPPING = 3


def recognise(lines: Sequence[str], at_least: int = 1, given: tuple[Layout, ...] = ()) -> tuple[Layout, ...]:
    """The layouts to try in turn on such lines; none unless `at_least` lines share a format.

    Where the server's format is `given`, only what is wrapped around it is left to find.
    """
    return _recognise(lines, at_least, given, _DEEPEST_WRAPPING)


def _recognise(lines: Sequence[str], at_least: int, given: tuple[Layout, ...], depth: int) -> tuple[Layout, ...]:
    for wrapper, sql, inner in _unwrappings(lines) if depth else ():
        if len(inner) > len(lines) / 2 and (layouts := _recognise(inner, at_least, given, depth - 1)):
            return tuple(
                replace(layout, name=f"{layout.name}, inside {wrapper}", unwrap=(sql, *layout.unwrap))
                for layout in layouts
            )
    if given:
        return given
    for layout_of in (json_layout, haproxy_layout):
        if (found := layout_of(lines)) and found[1] >= at_least:
            return (found[0],)
    if (guess := guess_format(lines)) and guess[1] >= at_least:
        return layouts_of(guess[0])
    return ()


def _unwrappings(lines: Sequence[str]) -> Iterator[tuple[str, str, list[str]]]:
    """For each kind of wrapper: its name, the SQL that removes it, and what it holds in those lines that have it."""
    for name, prefix in _PREFIXES:
        inner = [line[found.end() :] for line in lines if (found := re.match(prefix, line))]
        yield name, f"regexp_replace(line, {literal('^' + prefix)}, '')", inner
    inner = [re.sub(_CONSOLE, _CONSOLE_AS_JSON, line) for line in lines if re.match(_CONSOLE, line)]
    yield "Caddy's console format", f"regexp_replace(line, {literal(_CONSOLE)}, {literal(_CONSOLE_AS_JSON)})", inner
    records = [record for line in lines if (record := json_object(line))]
    for name, key in _ENVELOPES:
        inner = [record[key].rstrip("\r\n") for record in records if isinstance(record.get(key), str)]
        yield name, f"rtrim(try(json_extract_string(line, '$.{key}')), '\r\n')", inner
