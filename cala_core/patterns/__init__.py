"""URL classes: what kind of page a URL names, known without fetching it (after Hernández's CALA)."""
