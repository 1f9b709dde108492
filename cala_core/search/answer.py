"""A search from request to results, and the same knowledge of the site for another engine's results."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from msgspec import structs

from cala_core.search import arrangement, links
from cala_core.search.catalog import Catalog, crumb
from cala_core.search.query import Bool, Is, Within
from cala_core.search.request import BadRequest, SearchRequest
from cala_core.search.results import Hit, PageLink, Placement, Results
from cala_core.search.retrieval import Retrieval
from cala_core.search.scope import Scope
from cala_core.search.settings import SearchSettings
from cala_core.search.snippets import Highlighter
from cala_core.search.spelling import as_written

_SAFE_IN_FRAGMENT = "!$&'()*+,;=:@/?%"


def search(catalog: Catalog, request: SearchRequest, settings: SearchSettings, sites: Iterable[str]) -> Results:
    # Undecodable bytes in a command line arrive as lone surrogates, which JSON cannot hold.
    request = structs.replace(request, query=request.query.encode(errors="replace").decode())
    scope = Scope(catalog, request, sites)
    if request.section and _is_unlisted(catalog, scope, request.section):
        raise BadRequest(f"There is no section {request.section!r} in the index.")  # its trail would name it
    retrieval = Retrieval(catalog, scope, request, settings)
    refs = retrieval.ranked[request.offset : request.offset + request.limit]
    cards, trails, texts = catalog.cards(refs), catalog.trails(refs), catalog.texts(refs)

    mode, shown = request.links or settings.links, settings.links_shown
    with_children = mode in ("auto", "children", "both")
    parents = [ref for ref, card in zip(refs, cards, strict=True) if card.children and with_children]
    matching: dict[str, set[int]] = {}
    for site, number in retrieval.matching_children(parents):
        matching.setdefault(site, set()).add(number)
    top = links.learnt_links(catalog, refs, shown) if mode in ("auto", "top", "both") else [[] for _ in refs]
    if mode in ("top", "both"):
        top = [learnt or links.top_links(catalog, ref, shown) for ref, learnt in zip(refs, top, strict=True)]

    highlighters = {spoken: Highlighter(retrieval.meaning, spoken) for spoken in {card.written_in for card in cards}}
    hits = []
    for position, (ref, card, trail, text) in enumerate(zip(refs, cards, trails, texts, strict=True)):
        site, node, highlighter = ref[0], card.node, highlighters[card.written_in]
        children = links.child_links(card, matching.get(site, ()), shown) if with_children else []
        snippet = highlighter.snippet(text, node.title, {link.title for link in top[position] or children})
        target = f"{node.key}#{quote(snippet.anchor, _SAFE_IN_FRAGMENT)}" if snippet.anchor else None
        copies = catalog.cards([(site, number) for number in card.copies if number != card.number])
        hits.append(
            Hit(
                url=node.key,
                title=node.title,
                site=site,
                ancestors=list(map(crumb, trail)),
                children=children,
                child_count=len(card.children),
                url_class=node.url_class,
                snippet=snippet.text,
                highlights=snippet.highlights,
                title_highlights=highlighter.highlights(node.title),
                heading=PageLink(target, snippet.heading) if target else None,
                top_links=top[position],
                language=card.language,
                edition=card.edition,
                copies=[PageLink(copy.node.key, copy.edition or copy.language or copy.node.name) for copy in copies],
                missing=highlighter.missing(text) if request.offset + position >= retrieval.complete else [],
                pinned=ref in retrieval.pinned,
            )
        )

    total, complete, facets = retrieval.count()
    paths = [(ref[0], [*trail, card]) for ref, card, trail in zip(refs, cards, trails, strict=True)]
    return Results(
        query=request.query,
        corrected=_correction(request.query, retrieval.meaning.text, hits),
        total=total,
        complete=complete,
        offset=request.offset,
        limit=request.limit,
        hits=hits,
        groups=arrangement.groups(paths),
        tree=arrangement.tree(paths) if request.tree else [],
        section=scope.trail,
        facets=facets,
    )


def _is_unlisted(catalog: Catalog, scope: Scope, section: str) -> bool:
    """Whether neither it nor anything below it can be found, as with a `noindex` draft."""
    ref = catalog.find([section], scope.keys)[section]
    [card] = catalog.cards([ref])
    if card.node.url and card.node.indexed:
        return False
    return not catalog.snapshot.tally(Bool((Is("site", ref[0]), Within("number", card.number, card.stop)))).pages


def _correction(typed: str, searched: str, hits: Sequence[Hit]) -> str | None:
    if searched == typed:
        return None
    texts = [(hit.title, hit.title_highlights) for hit in hits] + [(hit.snippet, hit.highlights) for hit in hits]
    return as_written(searched, typed, (text[start:end] for text, spans in texts for start, end in spans))


def locate(
    catalog: Catalog, urls: Sequence[str], settings: SearchSettings, sites: Iterable[str]
) -> list[Placement | None]:
    found = catalog.find(urls, sites)
    refs = list(found.values())
    placements = {
        url: Placement(
            url=card.node.key,
            title=card.node.title,
            site=site,
            ancestors=list(map(crumb, trail)),
            children=links.child_links(card, (), settings.links_shown),
            child_count=len(card.children),
            url_class=card.node.url_class,
        )
        for url, (site, _), card, trail in zip(found, refs, catalog.cards(refs), catalog.trails(refs), strict=True)
        if card.node.url
    }
    return [placements.get(url) for url in urls]
