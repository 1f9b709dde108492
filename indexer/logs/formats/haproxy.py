"""HAProxy's HTTP log. Nothing but their values says which request headers the owner has it capture.

192.0.2.1:33317 [07/Apr/2025:10:00:00.655] in web/a 1/0/3/6/9 200 512 - - ---- 1/1/1/1/0 0/0 {…|…} "GET / HTTP/1.1"
"""

import re
from collections.abc import Sequence
from itertools import zip_longest

from indexer.logs.formats.columns import header_role
from indexer.logs.formats.layout import Layout, fields_of

_LINE = re.compile(r'\S+:\d+ \[\d\d/\w{3}/[\d:.]+\] \S+ \S+ [-+\d/]+ -?\d+ [^{"]*(?:\{([^}]*)\} )?[^"]*"')


def haproxy_layout(lines: Sequence[str]) -> tuple[Layout, int] | None:
    """Return the layout of the lines that describe requests, and how many of them do."""
    captures = [(found[1] or "").split("|") for line in lines if (found := _LINE.match(line))]
    if not captures:
        return None
    word = "split_part(parts[1], ' ', {})".format
    roles = {
        "endpoint": word(1),
        "time": f"trim({word(2)}, '[]')",
        "status": f"replace({word(6)}, '-1', '499')",  # the client left before the answer
        "request": "parts[2]",
    }
    for number, values in enumerate(zip_longest(*captures, fillvalue=""), 1):
        if role := header_role(values):
            roles.setdefault(role, f"split_part(split_part(split_part(parts[1], '{{', 2), '}}', 1), '|', {number})")
    cut = "string_split(line, '\"')"
    return Layout("HAProxy", cut, "len(parts) > 1", fields_of(roles), "%d/%b/%Y:%H:%M:%S.%g"), len(captures)
