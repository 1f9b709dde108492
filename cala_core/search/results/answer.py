"""A search from request to results, and the same knowledge of the site for another engine's results."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

from cala_core.search.catalog import Catalog
from cala_core.search.query.filters import Filters
from cala_core.search.query.request import SearchRequest
from cala_core.search.query.retrieval import Retrieval
from cala_core.search.results import Hit, PageLink, Placement, Results, links, promoted
from cala_core.search.results.hits import page_of_results, placed
from cala_core.search.results.snippets import Highlighter
from cala_core.search.settings import SearchSettings
from cala_core.search.text.spelling import as_written
from cala_core.urls import with_fragment


def search(
    catalog: Catalog, request: SearchRequest, settings: SearchSettings, sites: Iterable[str], today: date
) -> Results:
    filters = Filters(catalog, request, sites, settings.filters)
    retrieval = Retrieval(catalog, filters, request, settings, today)
    ranked = promoted.among(retrieval.ranked, {} if request.is_narrowed else retrieval.promoted)
    listed = ranked[request.offset : request.offset + request.limit]
    refs = [target for target in listed if not isinstance(target, str)]
    records = catalog.with_joined_children(refs, filters.visible)
    trails, texts = catalog.trails(refs), catalog.texts(refs)

    mode, shown = request.links or settings.links, settings.links_shown
    with_children = mode in ("auto", "children", "both")
    parents = [ref for ref, record in zip(refs, records, strict=True) if record.children and with_children]
    matching: dict[str, dict[int, int]] = {}
    for rank, (site, page_id) in enumerate(retrieval.matching_children(parents)):
        matching.setdefault(site, {})[page_id] = rank
    top = links.learnt_links(catalog, refs, shown) if mode in ("auto", "top", "both") else [[] for _ in refs]
    if mode in ("top", "both"):
        top = [learnt or links.top_links(catalog, ref, shown) for ref, learnt in zip(refs, top, strict=True)]
    if settings.child_links and mode not in ("none", "both"):
        top = [own or other for own, other in zip(links.chosen_links(catalog, refs, settings), top, strict=True)]

    paths = [(ref[0], [*trail, record]) for ref, record, trail in zip(refs, records, trails, strict=True)]
    highlighters = {spoken: Highlighter(retrieval.meaning, spoken) for spoken in {r.written_in for r in records}}
    hits, incomplete = [], retrieval.incomplete(refs)
    # A page that is near in meaning needs no excuse for the words that it lacks, and shows the passage that is nearest.
    passages = retrieval.neighbours.passages([ref for ref in refs if ref in incomplete]) if retrieval.neighbours else {}
    for position, (ref, record, text) in enumerate(zip(refs, records, texts, strict=True)):
        site, node, highlighter = ref[0], record.node, highlighters[record.written_in]
        ranks = matching.get(site, {})
        if record.has_dated_children and highlighter.is_about(node.title):  # "news" asks for the newest
            ranks = {page_id: order for order, (page_id, _, _) in enumerate(record.children) if page_id in ranks}
        children = links.child_links(record, ranks, shown) if with_children else []
        linked = {link.title for link in top[position] or children}
        snippet = highlighter.snippet(text, node.title, linked, passages.get(ref))
        target = with_fragment(node.key, snippet.anchor) if snippet.anchor else None
        copies = catalog.nodes([(site, page_id) for page_id in record.copies if page_id != record.id])
        copies = [copy for copy in copies if copy.edition != record.edition]
        hits.append(
            placed(
                Hit,
                paths[position],
                children,
                snippet=snippet.text,
                highlights=snippet.highlights,
                title_highlights=highlighter.highlights(node.title),
                heading=PageLink(target, snippet.heading or snippet.anchor.replace("=", " ")) if target else None,
                top_links=top[position],
                edition=record.edition,
                copies=[
                    PageLink(copy.node.key, copy.edition or copy.node.language or copy.node.name) for copy in copies
                ],
                missing=highlighter.missing(text) if ref in incomplete and ref not in passages else [],
                pinned=ref in retrieval.pinned,
            )
        )

    total, complete, facets = retrieval.count()
    total, complete = (count + len(ranked) - len(retrieval.ranked) for count in (total, complete))
    corrected = _correction(request.query, retrieval.meaning.text, hits)
    promoted.show(listed, retrieval.promoted, paths, hits)
    about = {"corrected": corrected, "suggestion": retrieval.meaning.suggestion, "total": total, "complete": complete}
    return page_of_results(request, paths, hits, section=filters.trail, facets=facets, **about)


def _correction(typed: str, searched: str, hits: Sequence[Hit]) -> str | None:
    if searched == typed:
        return None
    texts = [(hit.title, hit.title_highlights) for hit in hits] + [(hit.snippet, hit.highlights) for hit in hits]
    return as_written(searched, typed, (text[start:end] for text, spans in texts for start, end in spans))


def locate(
    catalog: Catalog, urls: Sequence[str], settings: SearchSettings, sites: Collection[str]
) -> list[Placement | None]:
    found = catalog.find(urls, sites)
    refs = list(found.values())
    records = catalog.with_joined_children(refs, sites)
    placements = {
        url: placed(Placement, (site, [*trail, record]), links.child_links(record, {}, settings.links_shown))
        for url, (site, _), record, trail in zip(found, refs, records, catalog.trails(refs), strict=True)
        if record.node.url
    }
    return [placements.get(url) for url in urls]
