"""What can be told of a URL's host."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from cala_core.urls import without_www

NOT_PUBLIC = "it is on another host that is not public"


def is_loopback(url: str) -> bool:
    name = _name(url)
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or is_below_localhost(url)


def is_below_localhost(url: str) -> bool:
    """Such a name means this machine (RFC 6761). Browsers know that, and not every system's resolver does."""
    return _name(url).endswith(".localhost")


def is_same_site(url: str, other: str) -> bool:
    """Whether the hosts differ at most in scheme, port and a leading `www.`."""
    same_name = without_www(_name(url)) == without_www(_name(other))
    return same_name or (is_loopback(url) and is_loopback(other))


def is_public(url: str) -> bool:
    """Whether the host is on the open internet, so that asking it reaches nothing behind our firewall."""
    return bool(public_addresses(url))


def public_addresses(url: str) -> list[str]:
    """The host's addresses; none if it is unknown, or if any of them is private."""
    if is_loopback(url):
        return []
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(_name(url), None, type=socket.SOCK_STREAM)]
        return addresses if all(map(_is_global, addresses)) else []
    except (OSError, ValueError):
        return []


def _is_global(address: str) -> bool:
    return ip_address(address).is_global


def _name(url: str) -> str:
    return urlsplit(url).hostname or ""
