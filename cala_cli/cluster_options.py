"""The options that name a cluster, and those that describe someone else's index."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from indexer.backends import Backend
    from indexer.backends.cluster import ClusterBackend

Command = Callable[..., None]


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
            from indexer.backends.cluster import ClusterBackend
            from indexer.cluster import Cluster

            cluster = Cluster(to, api_key=to_api_key, auth=to_auth, ca=to_ca and Path(to_ca))
            return command(to=ClusterBackend(cluster, index), **others)

        return with_cluster

    return decorate


def backends_for(to: "ClusterBackend | None") -> "dict[str, Backend]":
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
