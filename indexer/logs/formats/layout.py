"""A log format as SQL, and the names that servers give to the fields that the study needs."""

import re
from collections.abc import Mapping

from msgspec import Struct

# Lower case without punctuation, best first. They cover nginx's variables, W3C fields and common JSON keys.
_NAMES = {
    "time": "timeiso8601 timelocal msec startutc edgestarttimestamp ts timestamp timestampms starttime time datetime",
    "date": "date",
    "status": "status scstatus downstreamstatus edgeresponsestatus statuscode responsestatus responsecode httpstatus",
    "request": "request requestline",
    "method": "requestmethod csmethod clientrequestmethod httpmethod method verb",
    "target": "requesturi clientrequesturi requestpath csuristem csuri requesturl uri urloriginal url path"
    " clientrequestpath documenturi",
    "query": "csuriquery args querystring query requestquery",
    "address": "clientip remoteaddr cip clienthost remoteip remoteaddress clientaddr sourceip ip client remotehost",
    "endpoint": "endpoint",  # address:port, with no brackets around an IPv6 address
    "forwarded": "httpxforwardedfor xforwardedfor csxforwardedfor requestxforwardedfor proxyaddxforwardedfor xff"
    " forwardedfor httpcfconnectingip cfconnectingip trueclientip httpxrealip xrealip",
    "host": "xhostheader httphost requesthost clientrequesthost cshost vhost host servername domain",
    "referrer": "httpreferer httpreferrer csreferer csreferrer requestreferer clientrequestreferer referer referrer",
    "agent": "httpuseragent csuseragent requestuseragent clientrequestuseragent useragentoriginal useragent agent ua",
    "purpose": "httpsecpurpose requestsecpurpose cssecpurpose secpurpose",
    "old_purpose": "httppurpose requestpurpose purpose httpxmoz xmoz xpurpose",
}
_MEANINGS = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}


class LogFields(Struct, frozen=True):
    """SQL expressions over `parts`. A field that the format lacks is NULL."""

    time: str
    status: str
    request: str  # "GET /path?query", with or without the protocol
    address: str
    forwarded: str = "NULL"
    host: str = "NULL"
    referrer: str = "NULL"
    agent: str = "NULL"
    aside: str = "NULL"  # the fate of a request that looks like a page view and is none


class Layout(Struct, frozen=True):
    name: str  # for people
    parts: str  # SQL that cuts `line` into a list or a struct
    fits: str  # SQL over `parts`: whether the line has this layout's outline
    fields: LogFields
    time_format: str | None = None  # for strptime, where the time is in none of the usual notations
    unwrap: tuple[str, ...] = ()  # SQL over `line` for each wrapper around the server's line, outermost first
    is_timed: bool = False  # the time is in microseconds already


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def role_of(name: str) -> str | None:
    return _meaning(name)[0]


def by_role(columns: Mapping[str, str]) -> dict[str, str]:
    """Of a format's columns by name, keep the best for each role."""
    worst_first = sorted(columns, key=lambda name: -_meaning(name)[1])
    names = {role: name for name in worst_first if (role := role_of(name))}
    # A date completes only the `time` beside it: not a `timestamp`, and not as the `Date` header of a response.
    if names.get("date", "").lower().removesuffix("date") + "time" != names.get("time", "").lower():
        names.pop("date", None)
    return {role: columns[name] for role, name in names.items()}


def missing_roles(roles: Mapping[str, str]) -> list[str]:
    needed = {
        "time": {"time"},
        "request": {"request", "target"},
        "status": {"status"},
        "client address": {"address", "endpoint", "forwarded"},
    }
    return [what for what, any_of in needed.items() if any_of.isdisjoint(roles)]


def fields_of(roles: Mapping[str, str]) -> LogFields:
    """Compose the fields from the SQL for each role. There must be no `missing_roles`."""
    endpoint = "endpoint" in roles and rf"regexp_replace({roles['endpoint']}, ':\d+$', '')"
    purposes = ", ".join(roles[role] for role in ("purpose", "old_purpose") if role in roles)
    return LogFields(
        time=f"{roles['date']} || ' ' || {roles['time']}" if "date" in roles else roles["time"],
        status=roles["status"],
        request=_request(roles),
        address=roles.get("address") or endpoint or roles["forwarded"],
        aside=f"CASE WHEN contains(concat({purposes}), 'prefetch') THEN 'prefetch' END" if purposes else "NULL",
        **{role: roles[role] for role in ("forwarded", "host", "referrer", "agent") if role in roles},
    )


def _request(roles: Mapping[str, str]) -> str:
    if "request" in roles and "method" not in roles:
        return roles["request"]
    target = roles.get("request") or roles["target"]
    line = f"{roles.get('method', literal('GET'))} || ' ' || {target}"
    if query := roles.get("query"):
        line += f"""|| CASE WHEN {query} NOT IN ('', '-') AND NOT contains({target}, '?')
            THEN '?' || ltrim({query}, '?') ELSE '' END"""
    # Beside a method, what is called the request may be the whole request line or only its target.
    return (
        f"CASE WHEN regexp_matches({target}, '^[A-Z]+ ') THEN {target} ELSE {line} END" if "request" in roles else line
    )


def _meaning(name: str) -> tuple[str | None, int]:
    """A nested key such as `request.headers.Referer` may be known by its last part alone."""
    whole, last = (re.sub("[^a-z0-9]", "", part.lower()) for part in (name, name.rpartition(".")[2]))
    role, rank = _MEANINGS.get(last, (None, 0))
    return _MEANINGS.get(whole, (role, rank + len(_MEANINGS)))
