"""Words: analysis, languages, and the vocabulary of the indexed sites."""
