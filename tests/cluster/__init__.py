"""What the tests that need Elasticsearch or OpenSearch share."""
