"""Searching, as far as no engine is concerned: analysis, queries, ranking, snippets and the shape of results."""
