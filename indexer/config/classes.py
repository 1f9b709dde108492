"""cala.toml's [classes]: the classes that a site's owner names, each with its patterns."""

from cala_core.errors import CalaError
from cala_core.patterns import syntax
from indexer.config import Config


def load_own_classes(config: Config) -> dict[str, list[str]]:
    """Return the patterns of each class, spelt as learnt patterns are."""
    own: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for name, written in config.table("classes", dict[str, str | list[str]]).items():
        try:
            if not name.strip() or not name.isprintable():
                raise CalaError(f"{name!r} cannot be the name of a class.")
            if not written:
                raise CalaError(f"{name!r} has no pattern.")
            for pattern in [written] if isinstance(written, str) else written:
                syntax.check(pattern)
                pattern = syntax.compose(*syntax.parts(pattern))
                if owners.setdefault(pattern, name) != name:
                    raise CalaError(f"The pattern {pattern!r} is in both {owners[pattern]!r} and {name!r}.")
                own.setdefault(name, []).append(pattern)
        except CalaError as error:
            raise CalaError(f"{config.path}, table [classes]: {error}") from error
    return own
