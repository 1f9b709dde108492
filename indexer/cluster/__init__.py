"""Talking to Elasticsearch or OpenSearch. Both the cluster back end and augmenting are built on this."""

from indexer.cluster.access import Cluster

__all__ = ["Cluster"]
