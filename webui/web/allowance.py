"""A limit on how often one client is heard, so that a script cannot swamp the counts."""

import time
from collections import Counter
from ipaddress import ip_address, ip_network

from flask import request

_BUCKETS = 1 << 16  # clients are known only by their bucket, which bounds the memory and keeps no address
_NETWORK_BITS = {4: 32, 6: 64}  # by IP version; one subscriber has all the addresses of a /64


class HourlyAllowance:
    """Each process keeps its own."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._hour = 0.0
        self._used: Counter[int] = Counter()

    def use(self) -> int:
        """Count the current request, and return how many its client has made this hour."""
        if (hour := time.time() // 3600) != self._hour:
            self._hour, self._used = hour, Counter()
        bucket = hash(_client()) % _BUCKETS
        self._used[bucket] += 1
        return self._used[bucket]


def _client() -> str:
    """A peer on a private network is taken for a proxy, and only the address that it has added is believed."""
    try:
        address = ip_address(request.remote_addr or "127.0.0.1")  # a Unix socket has none
        if not address.is_global and request.access_route:
            address = ip_address(request.access_route[-1])
    except ValueError:
        return ""
    return str(ip_network((address, _NETWORK_BITS[address.version]), strict=False))
