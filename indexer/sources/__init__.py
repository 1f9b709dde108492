"""Where pages come from: a crawl, a folder or a WARC file."""
