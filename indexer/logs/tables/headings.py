"""What people and analytics tools call the columns of a table of page views."""

import re
from collections.abc import Iterable

# Lower case without punctuation, best first.
_NAMES = {
    "visitor": "userpseudoid visitorid visitor idvisitor clientid anonymousid distinctid domainuserid deviceid cid"
    " userid user sessionid session visitid idvisit visit gasessionid ip ipaddress clientip cip remoteaddr",
    "time": "eventtimestamp timestamp datetime dateandtime eventtime viewedat visitedat createdat servertime"
    " derivedtstamp collectortstamp ts time",
    "date": "date day eventdate",
    "url": "pagelocation pageurl url currenturl fullurl href pagepathquerystring pagepathandscreenclass pagepath"
    " requesturi uri urlpath pathname path page location",
    "referrer": "pagereferrer referrer referer referrerurl refererurl referringurl httpreferer previouspage",
    "agent": "useragent httpuseragent",
    "event": "eventname event",
    "method": "method requestmethod",
    "status": "statuscode httpstatus status",
    "total": "views pageviews screenpageviews uniquepageviews hits nbhits visits nbvisits sessions visitors users"
    " activeusers totalusers eventcount clicks count",
}
_NEEDED = {"visitor": "a visitor or session", "time": "a time", "url": "a URL"}


def by_role(columns: Iterable[str]) -> dict[str, list[str]]:
    """Each role's columns, best first. `Time (UTC)` is a time, and a date alone may hold one."""
    known = {re.sub(r"\(.*\)|[^a-z0-9]", "", column.lower()): column for column in columns}
    roles = {role: [known[name] for name in names.split() if name in known] for role, names in _NAMES.items()}
    if not roles["time"]:
        roles["time"], roles["date"] = roles["date"], []
    return {role: found for role, found in roles.items() if found}


def missing(columns: Iterable[str]) -> list[str]:
    roles = by_role(columns)
    return [role for role in _NEEDED if role not in roles]


def why_unfit(columns: Iterable[str]) -> str | None:
    """To follow the name of a file. None unless its columns look like traffic."""
    roles, lacking = by_role(columns := list(columns)), missing(columns)
    if lacking and "total" in roles and ("url" in roles or "time" in roles or "Label" in map(str.title, columns)):
        return totals(roles["total"][0])
    if len(lacking) != 1:
        return None
    example = {"visitor": "visitor_id", "time": "timestamp", "url": "url"}[lacking[0]]
    return f"has no column for {_NEEDED[lacking[0]]}. If one of its columns is that, name it {example}."


def totals(column: str) -> str:
    return (
        f"holds totals ({column}), which do not say where a visitor went next. The study needs a row for each page "
        "view, with a visitor or session, a time and a URL: Google Analytics gives those in its BigQuery export, and "
        "Matomo in its visit log."
    )
