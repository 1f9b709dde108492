"""The failure that a user can act on."""


class CalaError(Exception):
    """Carries one sentence that names the cause and, where there is one, the cure. Shown without a traceback."""
