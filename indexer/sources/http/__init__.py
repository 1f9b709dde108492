"""Polite requests, bounded in time and size."""
