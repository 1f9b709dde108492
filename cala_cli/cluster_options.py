"""The options that name a cluster, and those that describe someone else's index."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cala_core.errors import CalaError
from indexer.augmenting.documents import Addressing, parse_url_map
from indexer.config import Config

if TYPE_CHECKING:
    from indexer.backends.elastic import ClusterBackend
    from indexer.searcher import Searcher

Command = Callable[..., None]
OpenSearcher = Callable[[Path, Config], "Searcher"]


def _url_map(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    try:
        return parse_url_map(values)
    except CalaError as error:
        raise click.BadParameter(str(error)) from error


url_field_option = click.option(
    "--url-field", metavar="NAME", default="url", show_default=True, help="Where a foreign document has its URL."
)
url_map_option = click.option(
    "--map",
    "url_map",
    metavar="FROM=TO",
    multiple=True,
    callback=_url_map,
    help="Read a foreign URL that begins with FROM as beginning with TO.",
)


def cluster_options(
    purpose: str, *, required: bool = False, index: str | None = "cala"
) -> Callable[[Command], Command]:
    """Add `--to` and its companions. The command gets one argument for them all: `to`, a `ClusterBackend` or None."""
    index_default: dict[str, Any] = {"default": index, "show_default": True} if index else {"required": True}

    def decorate(command: Command) -> Command:
        @click.option("--to", metavar="URL", required=required, help=purpose)
        @click.option("--index", metavar="NAME", help="The index or alias in that cluster.", **index_default)
        @click.option("--to-api-key", metavar="KEY", help="Its API key.  [default: $CALA_TO_API_KEY]")
        @click.option("--to-auth", metavar="USER:PASSWORD", help="Its basic authentication.  [default: $CALA_TO_AUTH]")
        @click.option("--to-ca", metavar="FILE", help="Its private CA's certificate.  [default: $CALA_TO_CA]")
        @wraps(command)
        def with_cluster(
            to: str | None, index: str, to_api_key: str | None, to_auth: str | None, to_ca: str | None, **others: Any
        ) -> None:
            if to is None:
                refuse_given("needs --to.", "index", "to_api_key", "to_auth", "to_ca")
                return command(to=None, **others)
            from indexer.backends.elastic import ClusterBackend  # a command without --to starts faster without them
            from indexer.elastic import Cluster

            cluster = Cluster(to, api_key=to_api_key, auth=to_auth, ca=to_ca)
            return command(to=ClusterBackend(cluster, index), **others)

        return with_cluster

    return decorate


def searcher_options(command: Command) -> Command:
    """Add the options that choose what is searched. The command gets `open_searcher(data, config)` for them all."""

    @cluster_options("Search this Elasticsearch or OpenSearch: an index of ours, or someone else's.")
    @url_field_option
    @click.option("--title-field", metavar="NAME", default="title", show_default=True, help="Where it has its title.")
    @click.option("--text-field", metavar="NAME", help="Where it has its text.  [default: body or content]")
    @url_map_option
    @wraps(command)
    def with_searcher(
        to: "ClusterBackend | None",
        url_field: str,
        title_field: str,
        text_field: str | None,
        url_map: dict[str, str],
        **others: Any,
    ) -> None:
        context = click.get_current_context()

        def open_searcher(data: Path, config: "Config") -> "Searcher":
            """A server calls this in each of its workers, so each call has its own connections."""
            from indexer.searcher import Searcher  # only for commands that search

            backend = copy(to)
            if backend and backend.is_foreign():
                from indexer.augmenting.searching import ForeignFields, ForeignSearcher

                fields = ForeignFields(Addressing(url_field, url_map), title_field, text_field)
                return ForeignSearcher(backend.connection, backend.index, fields, data, config)
            searcher = Searcher(backend, config, data) if backend else Searcher.open(data, config)
            searcher.sites()  # a missing index is the likelier mistake
            with context.scope(cleanup=False):
                options = ("url_field", "title_field", "text_field", "url_map")
                refuse_given("is for --to with someone else's index.", *options)
            return searcher

        command(open_searcher=open_searcher, **others)

    return with_searcher


def backends_for(to: "ClusterBackend | None") -> "dict[str, ClusterBackend]":
    """The `clusters` to publish to. Fails at once if this one would refuse."""
    if to is None:
        return {}
    to.check()
    return {to.address: to}


def refuse_given(complaint: str, *names: str) -> None:
    """An option that would have no effect is a mistake."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} {complaint}")
