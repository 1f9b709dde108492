"""From fetched bytes to pages, in a pool of worker processes."""
