"""Benchmarks. They measure speed and memory, which tests never do."""

import os

# The peers search by words alone. Set it to "on" to time search by meaning too.
os.environ.setdefault("CALA_SEMANTIC", "off")
