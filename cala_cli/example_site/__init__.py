"""The web site of an invented town, for `cala demo` and for tests.

Its URLs tell a page's kind but not its place, and its markup declares nothing: the tree shows only in the navigation.
"""

from cala_cli.example_site.app import pages, serving, write
from cala_cli.example_site.content import true_tree

__all__ = ["pages", "serving", "true_tree", "write"]
