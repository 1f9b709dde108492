"""Programs that declare themselves in their user agent."""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct, json

from indexer.logs.database import Database
from indexer.logs.formats.layout import literal

_OWN_WORD = r"(?:[A-Za-z][\w-]*)?(?i:bot|crawl|spider|slurp|scraper|fetcher)[A-Za-z-]*"
_UNLISTED = (
    r"Chrome Privacy Preserving Prefetch Proxy|kube-probe|ELB-HealthChecker|GoogleHC|Envoy/HC|^Java/|^Ruby|^cala\b"
)
_FEED_READER = (
    r"[\w-]*(?:(?i:feed)|RSS)[\w-]*|Liferea|Reeder|NetNewsWire|Akregator|SimplePie|Apple-PubSub|[Nn]ewsb(?:oat|euter)"
)
_WITH_HOME_PAGE = r"^(?:Mozilla/.*compatible; )?([A-Za-z][\w.-]*).*[(;+] ?https?://"  # a browser gives none
_BROWSERS = r"(?i)cubot|abbott"  # a make of telephone, and the like


class _Listed(Struct):
    pattern: str


def remove_bots(db: Database) -> dict[str, int]:
    """Take the requests of declared bots out of the page views, and count them by name, busiest first."""
    declared = "|".join([_OWN_WORD, _UNLISTED, *_listed_patterns(), _FEED_READER])
    name = f"""coalesce(
        nullif(regexp_extract(regexp_replace(agent, '{_BROWSERS}', '', 'g'), {literal(declared)}), ''),
        regexp_extract(agent, '{_WITH_HOME_PAGE}', 1))"""
    # The names are stored before they are filtered, or else DuckDB would match each request and not each agent.
    db.run(
        f"""CREATE TABLE agents AS
        SELECT *, {name} AS name
        FROM (SELECT agent, count(*) AS requests FROM requests WHERE fate = 'page' GROUP BY agent);
        DELETE FROM requests WHERE agent IN (SELECT agent FROM agents WHERE name <> '')"""
    )
    names: Counter[str] = Counter()
    for name, requests in db.rows(
        "SELECT name, sum(requests) FROM agents WHERE name <> '' GROUP BY name ORDER BY name"
    ):
        names[name.partition("(")[0].strip(" /;-")[:40].replace("Mozilla", "unnamed")] += requests
    return dict(names.most_common())


def _listed_patterns() -> list[str]:
    """Importing the package would read its list in the locale's encoding, which fails unless that is UTF-8."""
    package = find_spec("crawleruseragents")
    assert package and package.origin
    listed = Path(package.origin).with_name("crawler-user-agents.json").read_bytes()
    return [bot.pattern for bot in json.decode(listed, type=list[_Listed])]
