"""What can be told of a URL's host."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    name = _name(url)
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.rpartition(".")[2] == "localhost"


def is_same_site(url: str, other: str) -> bool:
    """Whether the hosts differ at most in scheme, port and a leading `www.`."""
    same_name = _name(url).removeprefix("www.") == _name(other).removeprefix("www.")
    return same_name or (is_loopback(url) and is_loopback(other))


def is_public(url: str) -> bool:
    """Whether the host is on the open internet, so that asking it reaches nothing behind our firewall."""
    try:
        return all(ip_address(found[4][0]).is_global for found in socket.getaddrinfo(_name(url), None))
    except (OSError, ValueError):
        return False


def _name(url: str) -> str:
    return urlsplit(url).hostname or ""
