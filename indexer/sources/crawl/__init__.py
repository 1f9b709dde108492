"""A site over HTTP: which URLs to ask for, and what to make of their answers."""
