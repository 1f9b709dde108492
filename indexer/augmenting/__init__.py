"""Giving someone else's search the structure of its site: in its documents, on its hits, or as our search page."""
