"""The two clients behind one call. All that differs between Elasticsearch and OpenSearch is in this file."""

from collections.abc import Mapping
from typing import Any, Protocol

import msgspec
import urllib3

from indexer.elastic.access import Cluster
from indexer.elastic.failures import ClusterError, refusal, silence

_CONNECTIONS = 16
_GREETING_SECONDS = 10
_OLDEST_ELASTICSEARCH = 8


class Client(Protocol):
    highlight_limit: str  # the name of the option that stops highlighting a long text from failing

    def send(
        self, method: str, path: str, parameters: Mapping[str, str], body: bytes | None, media_type: str, timeout: float
    ) -> Any:
        """Try once. Return the decoded answer, or raise `ClusterError`."""


def connect(cluster: Cluster) -> Client:
    """Ask the server what it is: each client refuses the other's, and each is slow to import."""
    try:
        with urllib3.PoolManager(ssl_context=cluster.tls(), retries=False, timeout=_GREETING_SECONDS) as pool:
            response = pool.request("GET", f"{cluster.url}/", headers=cluster.headers, redirect=False)
    except urllib3.exceptions.HTTPError as error:
        raise silence(cluster.url, error) from None
    if response.status in (401, 429) or response.status >= 500:
        raise refusal(cluster.url, response.status, None)
    try:
        greeting = msgspec.json.decode(response.data, type=_Greeting)
    except msgspec.DecodeError:
        greeting = _Greeting()
    if response.headers.get("x-elastic-product") == "Elasticsearch":
        major = greeting.version.number.partition(".")[0]
        if not major.isdecimal() or int(major) >= _OLDEST_ELASTICSEARCH:
            return _Elasticsearch(cluster)
    elif "OpenSearch" in greeting.tagline or response.status == 403:  # a role for a few indices may not ask this
        return _OpenSearch(cluster)
    raise ClusterError(f"{cluster.url} is neither Elasticsearch {_OLDEST_ELASTICSEARCH} or later nor OpenSearch.")


class _Version(msgspec.Struct, frozen=True):
    number: str = ""


class _Greeting(msgspec.Struct):
    version: _Version = _Version()
    tagline: str = ""


def _compatible(media_type: str) -> str:
    """Left alone, the client asks for the API of its own major version, which an older server refuses."""
    return f"{media_type.replace('/', '/vnd.elasticsearch+')}; compatible-with={_OLDEST_ELASTICSEARCH}"


class _Elasticsearch:
    highlight_limit = "max_analyzed_offset"

    def __init__(self, cluster: Cluster) -> None:
        from elasticsearch import Elasticsearch

        tls: dict[str, Any] = {"ssl_context": context} if (context := cluster.tls()) else {}
        self._url = cluster.url
        self._client = Elasticsearch(
            cluster.url, headers=cluster.headers, max_retries=0, connections_per_node=_CONNECTIONS, **tls
        )

    def send(
        self, method: str, path: str, parameters: Mapping[str, str], body: bytes | None, media_type: str, timeout: float
    ) -> Any:
        from elasticsearch import ApiError, TransportError

        headers = {"accept": _compatible("application/json")}
        headers |= {"content-type": _compatible(media_type)} if body else {}
        client = self._client.options(request_timeout=timeout)
        try:
            return client.perform_request(method, path, params=parameters, headers=headers, body=body).body
        except ApiError as error:
            raise refusal(self._url, error.status_code, error.body) from None
        except TransportError as error:
            raise silence(self._url, error) from None


class _OpenSearch:
    highlight_limit = "max_analyzer_offset"

    def __init__(self, cluster: Cluster) -> None:
        try:
            from opensearchpy import OpenSearch
        except ImportError as error:
            cure = "pip install 'cala-search[opensearch]'"
            raise ClusterError(f"{cluster.url} is OpenSearch, which needs its own client: {cure}.") from error
        self._url = cluster.url
        self._client = OpenSearch(
            cluster.url, headers=cluster.headers, max_retries=0, pool_maxsize=_CONNECTIONS, ssl_context=cluster.tls()
        )

    def send(
        self, method: str, path: str, parameters: Mapping[str, str], body: bytes | None, media_type: str, timeout: float
    ) -> Any:
        from opensearchpy import OpenSearchException, TransportError

        try:
            return self._client.transport.perform_request(
                method, path, dict(parameters), body, timeout, headers={"content-type": media_type}
            )
        except OpenSearchException as error:
            if isinstance(error, TransportError) and isinstance(error.status_code, int):
                raise refusal(self._url, error.status_code, error.info) from None
            raise silence(self._url, error) from None
