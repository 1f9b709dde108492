"""`[estate]` in `cala.toml`: what the owner calls each site or host, and how much its pages count in a search."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy
from cala_core.urls import folder_keys, normalize, page_key


class Profile(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str = ""
    weight: Annotated[float, Meta(ge=0.01, le=100)] | None = None


def by_key(written: Mapping[str, Profile]) -> dict[str, Profile]:
    """The owner may write an address with or without its scheme, `www.` or a last slash."""
    profiles = {}
    for address, profile in written.items():
        if "*" in address or not (url := normalize(address if "://" in address else f"https://{address}")):
            raise CalaError(f"[estate] takes the address of a site or a host, such as example.org, not {address!r}.")
        profiles[page_key(url).rstrip("/")] = profile
    return profiles


def name_of(key: str, profiles: Mapping[str, Profile]) -> str:
    return profiles.get(key.rstrip("/"), Profile()).name


def apply_profiles(tree: Hierarchy, homes: Mapping[str, str], profiles: Mapping[str, Profile]) -> None:
    """`homes` are the home pages of the site and its further hosts, by their keys. The innermost weight counts."""
    for key, home in homes.items():
        if name := name_of(key, profiles):
            node = tree.nodes[home]
            node.label, node.elsewhere = name, node.elsewhere and node.elsewhere._replace(label="")
    weights = {key: profile.weight for key, profile in profiles.items() if profile.weight}
    for node in tree.nodes.values() if weights else ():
        node.weight = next((weights[key] for key in reversed(folder_keys(node.key)) if key in weights), 1.0)


def unused_profiles(tree: Hierarchy, homes: Iterable[str], profiles: Mapping[str, Profile]) -> list[str]:
    """The addresses that name none of the keys in `homes`, and weight no page."""
    named = {key.rstrip("/") for key in homes}
    others = [address for address in profiles if address not in named]
    folders = {folder for key in tree.nodes for folder in folder_keys(key)} if others else set()
    return [address for address in others if not (profiles[address].weight and address in folders)]
