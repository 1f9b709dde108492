"""Talking to Elasticsearch or OpenSearch. Both the cluster back end and augmenting are built on this."""

from indexer.elastic.access import Cluster

__all__ = ["Cluster"]
