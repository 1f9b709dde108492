"""Work out the format string of text lines from what their columns hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus

from msgspec import Struct

_LOCAL_TIME = r"\d\d/[A-Za-z]{3}/\d{4}:[\d:.]+ [+-]\d{4}"
_IP = r"(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*(?<!^\d\d:\d\d:\d\d))"
_SPACED = rf'{_LOCAL_TIME}|[^\s"]+(?:(?<=,) [^\s"]+)*'
_TOKENS = {
    separator: re.compile(
        rf'([a-z_]{{1,20}}=)?(?:(")((?:[^"\\]|\\.)*)"|(\[)([^\]]*)\]|({bare}))(?:{re.escape(separator)}|$)'
    )
    for separator, bare in {" ": _SPACED, "\t": r'[^\t"]*', "|": r'[^|"]*'}.items()
}

_is_address = re.compile(rf"{_IP}(?:, ?\S+)*|unix:").fullmatch
_is_endpoint = re.compile(r"[\d.]{7,15}:\d+|\[?[\da-f:]+\]?:\d+").fullmatch
_is_url = re.compile(r"[a-z][a-z+.-]*://.*").fullmatch
_is_agent = re.compile(r"(?![A-Z]+ /|HTTP/|\w+://|/).*[A-Za-z]/\d.*").fullmatch
_is_host = re.compile(r"(?:(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+|localhost)(?::\d+)?", re.IGNORECASE).fullmatch
_is_purpose = re.compile(r"prefetch(?:;.*)?").fullmatch
_STATUSES = {str(status.value) for status in HTTPStatus} | {"444", "460", "499"}

# An Application Load Balancer logs its target's address and a redirect's URL, which look like a client and a referrer.
_BALANCER_KINDS = {"http", "https", "h2", "grpcs", "ws", "wss"}
_BALANCER = {1: "time_iso8601", 3: "endpoint", 8: "status", 12: "request", 13: "http_user_agent"}

Test = Callable[[str], object]


class _Column(Struct, eq=False):
    key: str  # `rt=` in `rt=0.017`
    opener: str  # a quote, a bracket or nothing
    values: list[str]  # without the dashes that stand for "absent"
    variable: str = "_"

    def holds(self, test: Test) -> bool:
        return sum(bool(test(value)) for value in self.values) > len(self.values) / 2

    def template(self) -> str:
        return f"{self.key}{self.opener}${self.variable}{self.opener.replace('[', ']')}"


def guess_format(lines: Sequence[str]) -> tuple[str, int] | None:
    """Return an nginx format string for the commonest kind of request line, and how many lines are of that kind."""
    for separator, token in _TOKENS.items():
        outlines = defaultdict(list)
        for line in lines:
            if tokens := _tokens(line.rstrip(), token):
                outlines[tuple(token[:2] for token in tokens)].append([token[2] for token in tokens])
        for outline, rows in sorted(outlines.items(), key=lambda item: -len(item[1])):
            columns = [
                _Column(key, opener, [row[index] for row in rows if row[index] not in ("", "-")])
                for index, (key, opener) in enumerate(outline)
            ]
            if _name_balancer_columns(columns) or _name_columns(columns, spaced=separator == " "):
                return separator.join(column.template() for column in columns), len(rows)
    return None


def header_role(values: Sequence[str]) -> str | None:
    """Which request header has these values, if it is one that the study needs."""
    column = _Column("", "", [value for value in values if value not in ("", "-")])
    tests = {
        "referrer": _is_url,
        "agent": _is_agent,
        "forwarded": _is_address,
        "host": _is_host,
        "purpose": _is_purpose,
    }
    return next((role for role, test in tests.items() if column.holds(test)), None)


def _tokens(line: str, token: re.Pattern[str]) -> list[tuple[str, str, str]] | None:
    tokens, position = [], 0
    while position < len(line):
        if not (found := token.match(line, position)):
            return None
        tokens.append((found[1] or "", found[2] or found[4] or "", found[3] or found[5] or found[6] or ""))
        position = found.end()
    return tokens


def _name_balancer_columns(columns: list[_Column]) -> bool:
    if len(columns) <= max(_BALANCER) or not columns[0].holds(_BALANCER_KINDS.__contains__):
        return False
    if not (columns[3].holds(_is_endpoint) and columns[12].opener):
        return False
    for index, variable in _BALANCER.items():
        columns[index].variable = variable
    return True


def _name_columns(columns: list[_Column], spaced: bool) -> bool:
    def name(variable: str, test: Test | str, among: Sequence[_Column] = columns) -> int | None:
        """Give `variable` to the first nameless column that passes, and return its position counting from 1."""
        check = re.compile(test).fullmatch if isinstance(test, str) else test
        found = next((column for column in among if column.variable == "_" and column.holds(check)), None)
        if found is None:
            return None
        found.variable = variable
        return columns.index(found) + 1

    time = (
        name("time_local", _LOCAL_TIME)
        or name("time_iso8601", r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d.*")
        or (name("date", r"\d{4}-\d\d-\d\d") and name("time", r"\d\d:\d\d:\d\d\S*"))
        or name("msec", r"1\d{9}(?:\.\d+|\d{3}|\d{6})?")
    )
    request = name("request", r"[A-Z]+ (?:/|https?://).*") or (
        name("request_method", "GET|POST|HEAD") and name("request_uri", r"/\S*")
    )
    if not time or not request:
        return False
    status = name("status", _STATUSES.__contains__, columns[request:] + columns[:request])
    # In the common format, two columns of identity stand between the client, which may be a name, and the time.
    before_time = columns[max(time - 4, 0) : time - 1] if time >= 4 and columns[time - 1].opener == "[" else []
    client = (
        name("remote_addr", _is_address, columns[:request])
        or name("remote_addr", _is_endpoint, columns[:request])
        or name("remote_addr", r"\S+", before_time[:1])
        or name("remote_addr", _is_address)
    )
    if not status or not client:
        return False
    texts = [column for column in columns if column.opener == '"' or not spaced]
    for column, variable in _combined_columns(columns[status + 1 : status + 4]):
        column.variable = variable
    named = {column.variable for column in columns}
    if "http_referer" not in named:
        name("http_referer", _is_url)
    if "http_user_agent" not in named:
        name("http_user_agent", _is_agent, texts)
    if "http_x_forwarded_for" not in named:
        name("http_x_forwarded_for", _is_address, [c for c in columns if c in texts or len(set(c.values)) > 1])
    name("http_sec_purpose", _is_purpose)
    name("host", _is_host, [column for column in columns if column not in before_time[1:]])
    return True


def _combined_columns(after_size: list[_Column]) -> Iterator[tuple[_Column, str]]:
    """The referrer, agent and forwarded client in their usual places, where they may be empty in every sampled line."""
    usual = {"http_referer": _is_url, "http_user_agent": _is_agent, "http_x_forwarded_for": _is_address}
    for column, (variable, test) in zip(after_size, usual.items(), strict=False):
        others = [other for other in (*usual.values(), _is_host) if other is not test]
        if column.opener != '"' or column.key or column.variable != "_":
            return
        if not column.holds(test) and (any(map(column.holds, others)) or (test is _is_address and column.values)):
            return
        yield column, variable
