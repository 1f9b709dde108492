"""All that is derived from a site's pages: its tree, its URL classes, and each page's facts and own content."""

from collections.abc import Iterator, Mapping
from itertools import chain

from msgspec.structs import replace

from cala_core.estate.hosts import split_by_host
from cala_core.estate.joining import join_hosts
from cala_core.estate.profiles import apply_profiles, name_of, unused_profiles
from cala_core.estate.ties import MinedHost
from cala_core.extract.selectors import ContentSelectors
from cala_core.facts import add_facts
from cala_core.mining import mine
from cala_core.model.mined_site import MinedSite
from cala_core.overrides.applying import ShownDocuments, overrule
from cala_core.overrides.unmet import NO_SUCH_READING, NO_SUCH_SITE, NO_SUCH_URL, Unmet
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.evidence import gather, host_of
from cala_core.patterns.learning import learn_classes
from cala_core.site import Site
from cala_core.site.content import Documents
from cala_core.site.template import Role
from cala_core.urls import host_key
from indexer.pipeline.version import SiteVersion


def mine_site(site: Site, version: SiteVersion, known_roles: Mapping[str, Mapping[str, str]] = {}) -> MinedSite:
    """A sample of a site is given the `known_roles` of the whole, which it may be too small to show."""
    key, decisions = version.record.key, version.decisions
    verdicts = decisions.overrides.readings.get(key, {})
    hosts: list[MinedHost] = []
    classes, readings = [], set()
    for part in split_by_host(site):
        classes.append(_classes_of(part, version, is_first=not hosts))
        structure = mine(part, verdicts, Classifier(classes[-1]))
        add_facts(part, structure.tree, classes[-1])
        known = {region: Role[name] for region, name in known_roles.get(host_key(structure.tree.home), {}).items()}
        hosts.append(MinedHost(part, structure.tree, structure.roles | known))
        readings |= structure.readings
    tree = join_hosts(site, hosts)
    homes = {host_key(host.tree.home): host.tree.home for host in hosts[1:]}
    homes[key] = tree.home
    apply_profiles(tree, homes, decisions.profiles)
    tree = overrule(tree, decisions.overrides, decisions.imported, decisions.parents_elsewhere)

    unused = [set(_unused_patterns(host.site, own)) for host, own in zip(hosts, classes, strict=True)]
    unmet = [Unmet("readings", name, NO_SUCH_READING) for name in verdicts if name not in readings]
    unmet += (Unmet("classes", pattern, NO_SUCH_URL) for pattern in sorted(set.intersection(*unused)))
    unmet += (Unmet("estate", address, NO_SUCH_SITE) for address in unused_profiles(tree, homes, decisions.profiles))
    return MinedSite(
        key,
        tree,
        site.link_graph,
        replace(classes[0], further_hosts=tuple(classes[1:])),
        ShownDocuments([Documents(host.site, host.roles) for host in hosts], tree),
        version.is_private,
        name_of(key, decisions.profiles) or decisions.content.site_name or str(hosts[0].site.name),
        _unmatched(site, decisions.content),
        tuple(unmet),
        roles={host_key(host.tree.home): {at: role.name for at, role in host.roles.items()} for host in hosts},
    )


def _classes_of(host: Site, version: SiteVersion, *, is_first: bool) -> UrlClasses:
    """Those that are given, if any are for this host."""
    if version.classes:
        given = UrlClasses.from_json(version.classes)
        further = (one for one in given.further_hosts if one.host == host_of(host.pages[0].url))
        if own := replace(given, further_hosts=()) if is_first else next(further, None):
            return own
    return learn_classes(host, version.decisions.classes)


def _unused_patterns(site: Site, classes: UrlClasses) -> Iterator[str]:
    """The owner's that match neither a page nor a URL that one links to."""

    def linked() -> Iterator[str]:
        yield from (seen.url for seen in gather(site))

    for pattern in (pattern for entry in classes.classes if entry.named_by_owner for pattern in entry.patterns):
        matches = Classifier(replace(classes, classes=(UrlClass(pattern, (pattern,)),), preferred=()))
        if not any(map(matches, chain(site.link_graph.urls, linked()))):
            yield pattern


def _unmatched(site: Site, selectors: ContentSelectors) -> tuple[str, ...]:
    return tuple(
        f'{meaning} = "{selector}"'
        for meaning, selector in selectors.given.items()
        if not any(meaning.marks(block.path) for page in site.pages for block in page.blocks)
    )
