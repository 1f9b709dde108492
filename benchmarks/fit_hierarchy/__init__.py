"""Fits the weights with which the hierarchy is inferred. See `__main__` for the command."""
