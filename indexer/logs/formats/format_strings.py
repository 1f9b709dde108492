"""Layouts from Apache's `LogFormat` and nginx's `log_format` strings."""

import re
import shlex
from contextlib import suppress

from cala_core.errors import CalaError
from indexer.logs.formats.layout import Layout, by_role, fields_of, literal, missing_roles, role_of

_COMMON = '%h %l %u %t "%r" %>s %b'
_COMBINED = _COMMON + ' "%{Referer}i" "%{User-Agent}i"'
_NAMED = {"common": _COMMON, "combined": _COMBINED, "vhost_combined": "%v:%p " + _COMBINED}

_DIRECTIVE = re.compile(r"%(?:[<>!\d,]*)(?:\{([^}]*)\})?[<>]?(\^\w\w|[a-zA-Z%])")
_DIRECTIVES = {
    "a": "client_ip",
    "h": "remote_addr",
    "m": "request_method",
    "p": "server_port",
    "q": "query_string",
    "r": "request",
    "s": "status",
    "U": "uri",
    "v": "server_name",
    "V": "host",
}
# Apache writes fractions of a second with a directive of their own, which cuts a time into several.
_TIME_GOES_ON = re.compile(r"(%\{[^}]*%[^}]*)\}t([ .,]?)%\{(?:begin:|end:)?(%[^}]*|[mu]sec_frac)\}t")
_STRFTIME = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%e": "%d", "msec_frac": "%g", "usec_frac": "%f"}
_VARIABLE = re.compile(r"\$\{?((?<=\{)\w+(?=\})|\w+)\}?")

_QUOTED = r'(?:[^"\\]|\\.)*'
_ADDRESSES = r'[^\s"]*?(?:, [^\s"]+)*'
# By variable or by role. Any other unquoted value ends at the first place where the rest of the line fits.
_UNQUOTED = {
    "time_local": r"\d\d/\w{3}/[\d:.]+ [+-]\d{4}",
    "agent": ".*?",
    "host": r'[^\s"]*?',
    "status": r"\d{3}",
    "address": _ADDRESSES,
    "forwarded": _ADDRESSES,
    "target": r'[^\s"]+?',
}


def layouts_of(format_string: str) -> tuple[Layout, ...]:
    """A quick layout for the ordinary lines, where the format allows one, and then a thorough one for the rest."""
    template, time_format = _template(format_string)
    variables = by_role({name: name for name in _VARIABLE.findall(template)})
    if missing := missing_roles(variables):
        raise CalaError(f"The log format {format_string!r} has no {' and no '.join(missing)}.")
    if unknown := re.search("%[^aAbBdfgHIjmMpSyYzZ]", time_format or ""):
        raise CalaError(f"The time in the log format has {unknown[0]}, which cannot be read.")
    name = f"the format {format_string}"
    quick = None if time_format else _by_splitting(name, template, variables)
    thorough = _by_matching(name, template, variables, time_format)
    return (quick, thorough) if quick else (thorough,)


def _template(format_string: str) -> tuple[str, str | None]:
    """Return the format in nginx's notation, and the strftime format of its time if it has one."""
    text = _NAMED.get(format_string.lower(), format_string.strip())
    with suppress(ValueError):  # a whole line of the server's configuration will do
        match shlex.split(text.rstrip(";")):
            case ["LogFormat", text, *_]:
                pass
            case ["log_format", _, *pieces]:
                text = "".join(piece for piece in pieces if not piece.startswith("escape="))
    text = text.replace('\\"', '"').replace("\\t", "\t").replace("$is_args", "")
    while _TIME_GOES_ON.search(text):
        text = _TIME_GOES_ON.sub(r"\1\2\3}t", text)
    time_formats: list[str] = []

    def translate(directive: re.Match[str]) -> str:
        argument, letter = (directive[1] or "").removeprefix("begin:").removeprefix("end:"), directive[2]
        if letter == "t" and "%" in argument and not time_formats:
            time_formats.append(re.sub("|".join(_STRFTIME), lambda found: _STRFTIME[found[0]], argument))
            return "${time}"
        if letter == "t":
            return "${msec}" if argument in ("sec", "msec", "usec") else "${_}" if argument else "[${time_local}]"
        name = "http_" + re.sub(r"\W", "_", argument.lower()) if letter == "i" else _DIRECTIVES.get(letter, "_")
        return "%" if letter == "%" else f"${{{name}}}"

    if not _VARIABLE.search(text):
        text = _DIRECTIVE.sub(translate, text)
    return text, next(iter(time_formats), None)


def _by_splitting(name: str, template: str, variables: dict[str, str]) -> Layout | None:
    """Cut at quotes and then at spaces, which is many times as fast as a regular expression."""
    segments = template.split('"')
    columns: dict[str, str] = {}
    for number, segment in enumerate(segments, 1):
        part = f"parts[{number}]"
        if number % 2:
            columns = _words(segment, part) | columns
        elif whole := _VARIABLE.fullmatch(segment):
            columns.setdefault(whole[1], part)
    if not columns.keys() >= set(variables.values()):
        return None
    fits = f"len(parts) = {len(segments)}"
    return Layout(name, "string_split(line, '\"')", fits, fields_of(by_role(columns)))


def _words(segment: str, part: str) -> dict[str, str]:
    """The variables of an unquoted stretch that can be found by counting spaces or brackets."""
    columns = {}
    position = brackets = 0
    for word in segment.split(" "):
        position += 1
        brackets += word.count("[")
        match _VARIABLE.split(word):
            case ["[", variable, "]"]:
                columns[variable] = f"split_part(split_part({part}, '[', {brackets + 1}), ']', 1)"
                position += variable == "time_local"
            case [_, variable, *_] if variable == "time_local" or role_of(variable) in ("agent", "request"):
                break  # it holds spaces
            case ["", variable, ""] | ["", variable, ":", "server_port", ""]:
                columns[variable] = f"split_part({part}, ' ', {position})"
            case [key, variable, ""]:
                columns[variable] = f"substr(split_part({part}, ' ', {position}), {len(key) + 1})"
    return columns


def _by_matching(name: str, template: str, variables: dict[str, str], time_format: str | None) -> Layout:
    pieces = _VARIABLE.split(template)
    wanted = {variable: role for role, variable in variables.items()}
    pattern, roles = _escape(pieces[0]), []
    for before, variable, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        role = wanted.pop(variable, None)
        if before.endswith('"') and after.startswith('"'):
            value = f'{_QUOTED}"?{_QUOTED}' if role == "agent" else _QUOTED  # some servers leave its quote unescaped
        elif variable == "time" and time_format:
            value = r"\S+?" + r" +\S+?" * time_format.count(" ")
        elif role == "query" and not before:
            value = r'(?:\?[^\s"]*?)?'
        else:
            value = _UNQUOTED.get(variable) or _UNQUOTED.get(role or "", '[^"]*?')
        pattern += (f"({value})" if role else f"(?:{value})") + _escape(after)
        roles += [role] if role else []
    whole = literal(rf"^{pattern}\s*$")
    fields = fields_of({role: f'parts."{role}"' for role in roles})
    return Layout(name, f"regexp_extract(line, {whole}, {roles})", "parts.status <> ''", fields, time_format)


def _escape(text: str) -> str:
    return re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", text)
