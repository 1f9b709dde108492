"""Benchmarks. They measure speed and memory, which tests never do."""
