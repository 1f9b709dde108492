"""Ranks labelled queries with cala and with Meilisearch, on the same pages and text.

python -m benchmarks.relevance FOLDER...

The figure is the mean reciprocal rank of the first right page among ten. Meilisearch runs with its default ranking, and
again with cala's function words as its stop words. With CALA_SEMANTIC=on, cala also searches by meaning.

A FOLDER is a workspace with one site (`cala index SITE --data FOLDER`) and a file `labels.json`:

\b
    {"queries": [{"q": "opening hours", "pages": ["/visit/", "/contact"]}, ...]}
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from urllib.parse import urljoin

import click
import msgspec

from benchmarks.meilisearch import running_meilisearch
from cala_core.search.query.request import SearchRequest
from cala_core.search.semantic import SemanticSettings
from cala_core.search.text.languages import function_words
from indexer.config import Config
from indexer.embedding import is_on
from indexer.searcher import Searcher

Ranker = Callable[[str], list[str]]  # from a query to the URLs of its first ten hits


class LabelledQuery(msgspec.Struct):
    q: str
    pages: list[str]  # all that are right, by URL or path


class Labels(msgspec.Struct):
    queries: list[LabelledQuery]


def rankers(folder: Path) -> Iterator[tuple[str, Ranker]]:
    """Each works until the next is asked for."""
    by_words = Searcher.open(folder, Config({"semantic": {"enabled": False}}))
    [site] = by_words.sites().values()
    yield "cala", partial(_urls, by_words)
    if site.model and is_on(SemanticSettings()):
        yield "cala with meaning", partial(_urls, Searcher.open(folder))
    stop_words = sorted(function_words(site.written_in, ()))
    for name, ignored in ("Meilisearch", []), ("Meilisearch with stop words", stop_words):
        with running_meilisearch() as server:
            server.load(by_words, ignored)
            yield name, server.urls


def right_pages(folder: Path) -> list[tuple[str, set[str]]]:
    """Each query, with its right pages under the URLs that hits have."""
    searcher = Searcher.open(folder)
    [site] = searcher.sites().values()
    labels = msgspec.json.decode((folder / "labels.json").read_bytes(), type=Labels)
    places = ((one.q, searcher.locate([urljoin(site.home, page) for page in one.pages])) for one in labels.queries)
    found = [(query, {place.url for place in right if place}) for query, right in places]
    if not any(right for _, right in found):
        raise click.ClickException(f"The labels in {folder} name no page of {site.home}.")
    return found


def reciprocal_rank(urls: Sequence[str], right: set[str]) -> float:
    return next((1 / rank for rank, url in enumerate(urls, 1) if url in right), 0)


def _urls(searcher: Searcher, query: str) -> list[str]:
    return [hit.url for hit in searcher.search(SearchRequest(query=query)).hits]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    scores: dict[str, list[float]] = {}
    for folder in folders:
        queries = right_pages(folder)
        click.echo(f"{folder.name}, {len(queries)} queries")
        for name, ranked in rankers(folder):
            score = mean(reciprocal_rank(ranked(query), right) for query, right in queries)
            scores.setdefault(name, []).append(score)
            click.echo(f"  {name:<30}{score:.3f}")
    click.echo("The mean over sites")
    for name, of_sites in scores.items():
        click.echo(f"  {name:<30}{mean(of_sites):.3f} on {len(of_sites)}")


if __name__ == "__main__":
    main()
